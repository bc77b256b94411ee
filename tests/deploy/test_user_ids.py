"""`deploy --exact-user-ids`."""

import json

import pytest

from cbtool.deploy import deploy
from tests.support.chat import column, insert, new_chat

IDS = ("kirk", "kırk", "KIRK", "kirk ", "aB3dE", "Ab3De")


@pytest.fixture
def kirk(db, provider):
    yield new_chat(db, provider).but(user="kirk")
    deploy(db, {"exact_user_ids": False})


def test_exact_ids_keep_users_apart_in_their_history_in_the_log_and_in_erasure(kirk, db, cbtool):
    assert cbtool("deploy", "--exact-user-ids").exit_code == 0  # With nobody stored, it does not ask.
    assert "Nothing changed" in cbtool("deploy").stdout
    assert "compared exactly" in cbtool("status").stdout

    for user in IDS:
        kirk.but(user=user).say(f"I am {user}.")
        db.function("cb_logger.failure", "number", p_source="test", p_message="Oh.", p_backtrace=None, p_user_id=user)
    db.call("cb_memory.forget_user", p_user_id="kırk")
    db.commit()

    left = [user for user in IDS if user != "kırk"]
    assert [kirk.but(user=user).transcript()[::2] for user in left] == [[f"I am {user}."] for user in left]
    assert kirk.but(user="kırk").transcript() == kirk.but(user=" ").transcript() == []
    for table in ("cb_log", "cb_call_log", "cb_traces"):
        assert set(column(db, f"select user_id from {table} where user_id is not null")) == set(left)

    back = cbtool("deploy", "--no-exact-user-ids")
    assert back.exit_code == 1 and "4 users" in back.stderr
    assert "Nothing changed" in cbtool("deploy", "--exact-user-ids").stdout


def test_no_exact_id_names_the_user_of_an_evaluation(kirk, db, provider):
    deploy(db, {"exact_user_ids": True})
    kirk.set(long_term_memory="Y")
    note = {"path": "diet.md", "content": "Quince allergy", "name": "Quinces", "note_type": "user"}
    insert(db, "cb_notes", chatbot_id=kirk.bot, user_id=" evaluation", **note)
    case = json.dumps({"name": "one", "messages": "What can I eat?", "user": "kirk", "contains": "e"})
    db.call("cb_evaluation.save_case", p_chatbot_id=kirk.bot, p_case=case)

    run_id = db.function("cb_evaluation.start_run", "number", p_chatbot_id=kirk.bot, p_model_id=kirk.model)
    db.function("cb_evaluation.run_next", p_run_id=run_id)

    assert "memory_view" in provider.last.tools and b"uince" not in provider.last.raw
    kirk.but(user=" evaluation").say("What can I eat?")
    assert b"uince" in provider.last.raw


def test_it_asks_first_where_users_are_stored_and_loses_nothing(kirk, cbtool):
    kirk.say("Hello.")
    hello = kirk.transcript()

    assert "record setting exact user ids" in cbtool("deploy", "--exact-user-ids", "--dry-run").stdout
    refused = cbtool("deploy", "--exact-user-ids", input="n\n")
    assert refused.exit_code == 1 and "1 user" in refused.stderr and "ANA, not ana" in refused.stderr
    assert kirk.but(user="kırk").transcript() == hello

    assert cbtool("deploy", "--exact-user-ids", "--yes").exit_code == 0
    assert [kirk.but(user=user).transcript() for user in ("kirk", "kırk", "KIRK")] == [[], [], hello]

    assert cbtool("deploy", "--no-exact-user-ids").exit_code == 0
    assert kirk.transcript() == hello
