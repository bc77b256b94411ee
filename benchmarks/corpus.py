"""Natural English on many subjects, taken from the docstrings of Python's library, and bulk rows made from it.

Each sentence is embedded once. A bulk row is a few sentences on one subject, and its vector is the mean of theirs.
"""

import random
import re
import sysconfig
from pathlib import Path

from cbtool.db.postgres import PostgresDatabase

_SENTENCE = re.compile(r"(?<![\w,] )[A-Z][a-z]* [a-zA-Z ,'()-]{40,200}\.")
_A_SUBJECT = 24  # Sentences taken from a module.
_A_CHUNK = 10
_CHUNKS_A_DOCUMENT = 10


class Corpus:
    def __init__(self, db: PostgresDatabase, size: int) -> None:
        self.sentences = _sentences(size)
        self.vectors = [db.function("cb_vector_engine.embed", p_text=sentence) for sentence in self.sentences]

    def text(self, seed: object, length: int) -> str:
        """Exactly this many characters on one subject, and the same for the same seed."""
        first = random.Random(str(seed)).randrange(len(self.sentences))
        following = (self.sentences[(first + step) % len(self.sentences)] for step in range(length // 40 + 1))
        return " ".join(following)[: length - 1] + "."

    def add_messages(self, db: PostgresDatabase, bot_id: int, users: list[str], each: int, common: str = "") -> None:
        """Summarized messages of two sentences, a minute apart, in sittings of 20 that are a day apart."""
        rows = self.mix(db, len(users) * each, 2, common)
        db.execute(
            f"""insert into cb_chatbot_conversations
                   (chatbot_id, user_id, role, message, message_embedding, is_summarized, created)
                select :bot, (cast(:users as text[]))[n % :count + 1], (array['user', 'assistant'])[step % 2 + 1],
                       text, vector, 'Y',
                       now() - (:each - step) / 20 * interval '1 day' + step % 20 * interval '1 minute'
                  from ({rows}) mixed, lateral (select n / :count as step) steps
                 order by n""",
            bot=bot_id,
            users=users,
            count=len(users),
            each=each,
        )
        settle(db)

    def add_chunks(self, db: PostgresDatabase, bot_id: int, count: int, common: str = "") -> None:
        """Chunks of about 800 characters. Their documents go in past the trigger that would split and embed them."""
        rows = self.mix(db, count, _A_CHUNK, common)
        db.execute(
            f"""set local session_replication_role = replica;
                insert into cb_documents (chatbot_id, title, content)
                select :bot, 'Guide ' || n, 'Stands in.' from generate_series(0, (:count - 1) / :per) n;
                set local session_replication_role = origin;
                analyze cb_documents;
                insert into cb_document_chunks
                   (document_id, chatbot_id, chunk_number, chunk_text, search_text, embedding, embedding_model)
                select d.id, :bot, n % :per + 1, text, text, vector, (select cb_embedding.model())
                  from ({rows}) mixed join cb_documents d on d.chatbot_id = :bot and d.title = 'Guide ' || n / :per""",
            bot=bot_id,
            count=count,
            per=_CHUNKS_A_DOCUMENT,
        )
        settle(db)

    def mix(self, db: PostgresDatabase, count: int, width: int, common: str = "") -> str:
        """A query for `count` rows of n, text and vector, each of `width` sentences that lie close together.

        Each word of `common` is added to a third of the texts.
        """
        words = " ".join(sorted(set(re.findall("[a-z]+", common.lower()))))
        db.execute(
            """create temporary table sentences (id int primary key, text text, vector vector storage plain)
                   on commit drop;
               insert into sentences select id - 1, text, vector
                 from unnest(cast(:texts as text[]), cast(:vectors as vector[])) with ordinality s (text, vector, id);
               analyze sentences""",
            texts=self.sentences,
            vectors=self.vectors,
        )
        return f"""select n, concat_ws(' ', text, (
                             select string_agg(word, ' ') from string_to_table('{words}', ' ') word
                              where hashtext(word || n) % 3 = 0)) as text, vector
                     from generate_series(0, {count - 1}) n, lateral (
                      select string_agg(text, ' ') as text, l2_normalize(avg(vector)) as vector from sentences
                       where id = any (array(
                          select (abs(hashint4(n) / 2) + step) % {len(self.sentences)}
                            from generate_series(1, {2 * _A_SUBJECT}) step
                           order by hashint4(n * 64 + step) limit {width}))) picked"""


def settle(db: PostgresDatabase) -> None:
    """Does now what autovacuum would do in the middle of a measurement."""
    db.commit()
    db.connection.execute("vacuum analyze")
    db.connection.execute("checkpoint")


def _sentences(size: int) -> list[str]:
    library = Path(sysconfig.get_path("stdlib"))
    found: dict[str, None] = {}
    for file in sorted(library.glob("*.py")) + sorted(library.glob("*/*.py")):
        if len(found) < size and file.parent.name not in ("test", "site-packages"):
            docstrings = " ".join(file.read_text(encoding="latin-1").split('"""')[1::2])
            found |= dict.fromkeys(_SENTENCE.findall(" ".join(docstrings.split()))[:_A_SUBJECT])
    return list(found)[:size]
