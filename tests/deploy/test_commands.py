"""`deploy`, `status` and `uninstall` on the real product."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from cbtool.cli.common import print_rows
from cbtool.cli.main import main
from cbtool.db.postgres import PostgresDatabase
from cbtool.deploy import deploy
from cbtool.deploy.status import status
from cbtool.target import Target
from tests.support.chat import add_bot, new_chat

pytestmark = pytest.mark.embedded_only


def modules_imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "cbtool", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    return result.stdout, {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def test_a_second_deploy_names_its_database_and_says_that_nothing_changed(cbtool, db):
    result = cbtool("deploy")

    assert (result.exit_code, result.stderr) == (0, f"Database: {db.target}\n")
    assert result.stdout.startswith("Nothing changed")


def test_a_deploy_with_nothing_to_do_loads_no_parser_and_no_migration_tool(db):
    output, modules = modules_imported_by("deploy")

    assert "Nothing changed" in output
    assert modules & {"psycopg", "lark", "yoyo", "oracledb", "rattler", "huggingface_hub"} == {"psycopg"}


def test_help_loads_no_driver():
    output, modules = modules_imported_by("--help")

    assert "uninstall" in output
    assert modules & {"click", "psycopg", "oracledb", "jinja2", "rich"} == {"click"}


def test_a_listing_shows_lists_and_truth_values_as_words(capsys):
    print_rows([{"bots": ["shop", "hr"], "on": True}, {"bots": [], "on": False}])

    assert capsys.readouterr().out.splitlines() == ["BOTS      ON", "shop, hr  yes", "          no"]


def test_an_oracle_option_is_refused_on_the_embedded_database(cbtool):
    result = cbtool("deploy", "--hybrid-index")

    assert result.exit_code == 1
    assert "only to Oracle" in result.stderr


def test_status_counts_rows_that_have_no_embedding(cbtool, db):
    db.execute("insert into cb_chatbots (name) values ('bot')")
    db.execute(
        "insert into cb_chatbot_conversations (chatbot_id, role, message) select id, 'user', 'hi' from cb_chatbots"
    )
    db.commit()
    assert json.loads(cbtool("status", "--json").stdout)["missing_embeddings"] == 0

    db.execute("update cb_chatbot_conversations set message_embedding = null")
    db.commit()

    report = cbtool("status").stdout
    assert "Up to date" in report
    assert "Missing embeddings: 1. Run `cbtool embed`" in report


@pytest.mark.parametrize("answer", ["n\n", ""])
def test_uninstall_drops_nothing_without_a_yes(cbtool, db, answer):
    result = cbtool("uninstall", input=answer)

    assert result.exit_code == 1
    assert "cb_chatbots" in result.stderr
    assert status(db).up_to_date


def test_uninstall_with_a_yes_drops_the_whole_product(scratch_postgres, monkeypatch):
    counts = "select (select count(*) from pg_class) c, (select count(*) from pg_proc) p, count(*) t from pg_type"
    bare = scratch_postgres.query(counts)
    deploy(scratch_postgres)
    monkeypatch.setattr(Target, "connect", lambda _: PostgresDatabase(scratch_postgres.url))

    assert CliRunner().invoke(main, "uninstall", input="y\n").stdout.startswith("Dropped")

    assert scratch_postgres.query(counts) == bare
    assert "Not deployed" in CliRunner().invoke(main, "status").stdout
    assert CliRunner().invoke(main, "uninstall").stdout == "Nothing is installed.\n"


def test_a_vector_index_comes_and_goes_and_finds_only_the_chatbots_own_passages(cbtool, db, provider):
    indexes = "select count(*) from pg_indexes where indexdef like '%USING hnsw%'"
    ours = new_chat(db, provider)
    ours.add_document("Hours", "We open at nine.")
    ours.but(bot=add_bot(db, "other")).add_document("Theirs", "Doors unlock in the morning.")
    db.commit()
    try:
        assert cbtool("deploy", "--vector-index").exit_code == 0
        assert db.scalar(indexes) == 1
        db.execute("set local enable_sort = off")  # Else so few rows are compared directly.
        found = db.function("cb_knowledge.search", p_chatbot_id=ours.bot, p_query="Doors unlock in the morning.")
        assert [passage["title"] for passage in json.loads(found)] == ["Hours"]

        # Past 500 passages, the index proposes some, and the rest are sampled.
        ours.add_document("Rules", "Stands in.")
        db.execute(
            """insert into cb_document_chunks
                  (document_id, chatbot_id, chunk_number, chunk_text, search_text, embedding, embedding_model)
               select document_id, chatbot_id, n, chunk_text,
                      :common || repeat(' pad', n % 7) || repeat(' walnut', n / 590), embedding, embedding_model
                 from cb_document_chunks, generate_series(2, 600) n where chunk_text = 'Stands in.'""",
            common=(common := " ".join(f"w{n}" for n in range(55))),
        )
        # These words have more postings than are read, so that the sample must tell how their scores are spread.
        asked = {"p_chatbot_id": ours.bot, "p_query": f"walnut pad {common}"}
        sample = db.function("cb_keyword_search.sample_passages", p_chatbot_id=ours.bot, p_passages=601, p_size=200)
        exact, rough = (
            json.loads(db.function("cb_keyword_search.match_passages", **asked, p_sample=each))[:11]
            for each in (None, sample)
        )
        assert len(json.loads(sample)["ids"]) in range(145, 156)
        assert [row["id"] for row in rough] == [row["id"] for row in exact]
        assert [row["lead"] for row in rough] == pytest.approx([row["lead"] for row in exact], rel=0.15)
        assert ours.search_knowledge("When can I visit the shop?")[0]["title"] == "Hours"
        ours.add_document("Staff", "You can visit the shop at any time.", p_audience="Staff")
        for groups, title in (("Staff", "Staff"), (None, "Hours")):
            assert ours.search_knowledge("When can I visit the shop?", p_user_groups=groups)[0]["title"] == title
    finally:
        db.rollback()
        cbtool("deploy", "--no-vector-index")
    assert db.scalar(indexes) == 0
