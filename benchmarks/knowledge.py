"""How often a turn is given the passage that answers its question, beside LangChain and the cosine alone."""

import json
from collections.abc import Callable, Iterator
from itertools import count
from statistics import mean

from benchmarks import questions
from benchmarks.lab import Bot, Lab
from benchmarks.questions import Collection, Question, Trial
from benchmarks.results import Result
from cbtool.embedded.embedding_model import install

Passage = tuple[str, str]  # Its document's title, and its text.
_TOP = 5
_users = count()


def run(lab: Lab) -> Iterator[Result]:
    inputs = lab.inputs
    yield from _measure(lab, questions.faq(lab.size(30, 2)))
    yield from _measure(lab, questions.part_numbers(lab.size(240, 4)))
    if inputs.mtrag:
        with questions.reading(inputs.mtrag):
            collection = questions.mtrag(inputs.mtrag)
        yield from _measure(lab, collection)
    else:
        yield Result("Follow-ups (MTRAG)", "not run: pass `--mtrag FILE`")
    if not inputs.xquad:
        yield Result("Other languages (XQuAD)", "not run: pass `--xquad FILE`")
        return
    with questions.reading(inputs.xquad):
        native = [questions.xquad(inputs.xquad, language, (language,), 0.96) for language in ("de", "zh")]
        across = questions.xquad(inputs.xquad, "en", ("de", "zh"), 0.92, ", multilingual model")
    for collection in native:
        yield from _measure(lab, collection)
    if inputs.multilingual:
        yield from _measure(lab, across, install(lab.server.programs().parent, str(inputs.multilingual)))
    else:
        yield Result("Questions in another language than the text", "not run: pass `--multilingual FOLDER`")


def _measure(lab: Lab, collection: Collection, model: str | None = None) -> Iterator[Result]:
    from benchmarks.langchain_chat import langchain_search

    with lab.bot() as bot:
        if model:
            bot.db.call("cb_admin.use_embedding_model", p_name=model)
        for title, content in collection.documents.items():
            bot.db.call("cb_knowledge.add_document", p_chatbot_id=bot.id, p_title=title, p_content=content)
            bot.db.commit()
        with langchain_search(bot, collection.language, _TOP) as hybrid:
            for trial in collection.trials:
                ours = _hits(trial, lambda question: _by_turns(lab, bot, question))
                theirs = _hits(trial, lambda question: hybrid(question.text))
                cosine = _hits(trial, lambda question: _by_cosine(bot, question.text))
                yield Result(
                    f"{trial.measure}, hit@{trial.top} of {len(trial.questions)}",
                    f"{ours:.3f}",
                    f"LangChain's hybrid search: {theirs:.3f}; cosine alone: {cosine:.3f}",
                    target=f"{trial.target:g}" if trial.target else "the cosine's",
                    met=ours >= (trial.target or cosine),
                )


def _hits(trial: Trial, search: Callable[[Question], list[Passage]]) -> float:
    return mean(
        any(title in question.evidence and question.words in text for title, text in search(question)[: trial.top])
        for question in trial.questions
    )


def _by_turns(lab: Lab, bot: Bot, question: Question) -> list[Passage]:
    user = f"READER{next(_users)}"
    for asked, answered in zip(question.earlier[::2], question.earlier[1::2], strict=True):
        lab.provider.default = answered
        bot.turn(asked, user)
    turn = bot.db.function(
        "cb_conversation.take_turn",
        p_model_id=bot.model_id,
        p_chatbot_id=bot.id,
        p_user_message=question.text,
        p_user_id=user,
    )
    bot.db.commit()
    return [(source["title"], source["text"]) for source in json.loads(turn)["sources"]]


def _by_cosine(bot: Bot, text: str) -> list[Passage]:
    rows = bot.db.query(
        "select d.title, c.chunk_text from cb_document_chunks c join cb_documents d on d.id = c.document_id"
        " order by c.embedding <=> (select cb_embedding.embed(:question)) limit :top",
        question=text,
        top=_TOP,
    )
    return [(row["title"], row["chunk_text"]) for row in rows]
