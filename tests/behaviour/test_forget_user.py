import pytest

from tests.support.asking import attach
from tests.support.chat import add_bot, count
from tests.support.errors import INVALID_INPUT, PROVIDER_FAILED, refused
from tests.support.provider import Call, Failure, Reply


def forget(db, user):
    db.call("cb_memory.forget_user", p_user_id=user)


def readable(snapshot):
    return repr(snapshot(logs=True)).lower()


@pytest.fixture
def live(provider, add_tool):
    """Leaves a user's secret in every place where the product keeps something."""

    def live(chat, secret):
        chat.set(long_term_memory="Y", summary_max_length=100)
        calls = [
            Call("memory_create", {"path": f"{chat.key}.md", "file_text": secret}),
            Call("todo_write", {"todos": [{"content": secret, "activeForm": secret, "status": "pending"}]}),
        ]
        provider.script(Reply(calls=calls), secret, f"{secret} " * 30, secret, Failure(400, f"Cannot read {secret}"))
        turn = chat.say(f"My secret is {secret}", p_attachment_ids=attach(chat, f"{secret}.txt", secret.encode()))
        rating = {"p_message_id": turn["message_id"], "p_rating": -1, "p_comment": secret}
        chat.db.call("cb_conversation.rate_reply", p_chatbot_id=chat.bot, **rating, **chat.thread)
        chat.summarize()
        with refused(PROVIDER_FAILED):
            chat.say(f"Again, {secret}")
        chat.archive()
        attach(chat, f"{secret}, never sent.txt", secret.encode())
        chat.turn(f"Live, {secret}", p_live=True, p_request_id=secret)
        chat.db.rollback()  # Its live row stays, as that of a turn that was killed does.

    return live


def test_forgetting_a_user_leaves_no_word_of_theirs_and_touches_nobody_elses(db, ana, bo, live, snapshot):
    live(bo, "bosecret")
    other_bot = add_bot(db, "other", long_term_memory="Y", summary_max_length=100)
    before = snapshot(logs=True)
    zelda = ana.but(user="zelda")
    for thread in (zelda, zelda.but(key="work"), zelda.but(bot=other_bot)):
        live(thread, "marzipan")
    db.call("cb_conversation.new_conversation", p_chatbot_id=zelda.bot, **zelda.thread)
    calls = count(db, "cb_call_log")
    assert count(db, "cb_former_summaries") == count(db, "cb_attachments") / 2 == 4
    assert count(db, "cb_live_turns") == 2  # A user's next live turn sweeps their dead one.
    assert count(db, "cb_threads", "is_current = 'N'") == 1

    forget(db, "Zelda")

    assert "marzipan" not in readable(snapshot)
    assert "zelda" not in readable(snapshot)
    after = snapshot(logs=True)
    for table, rows in before.items():
        assert [row for row in rows if row not in after[table]] == []
        assert table in ("cb_call_log", "cb_log", "cb_note_locks") or len(after[table]) == len(rows)
    assert count(db, "cb_call_log") == calls


def test_a_shared_thread_loses_the_users_words_and_all_that_was_made_from_them(db, provider, ana, bo, live, snapshot):
    ana.set(shared_thread="Y")
    bo.say("Bo was here first")
    live(ana.but(user="zelda"), "marzipan")
    bo.say("Bo read all that")
    bo.archive()
    assert "marzipan" in provider.last.text

    forget(db, "zelda")

    assert "marzipan" not in readable(snapshot)
    assert "zelda" not in readable(snapshot)
    assert bo.transcript()[::2] == ["Bo was here first", "Bo read all that"]
    assert count(db, "cb_chatbot_archives", "messages like '%Bo read all that%'") == 1
    bo.say("What did I say?")
    assert provider.last.dialogue[0] == ("user", "Bo was here first")


def test_an_archive_of_a_shared_thread_is_cleaned_though_the_thread_is_gone(db, ana, bo, snapshot):
    ana.set(shared_thread="Y")
    ana.but(user="zelda").say("marzipan")
    bo.archive()
    db.execute("delete from cb_chatbots")

    forget(db, "zelda")

    assert "marzipan" not in readable(snapshot)


def test_forgetting_is_part_of_the_callers_transaction(db, ana, live, snapshot):
    live(ana, "marzipan")
    before = snapshot(logs=True)

    forget(db, "ana")
    db.rollback()

    assert snapshot(logs=True) == before


@pytest.mark.parametrize("user", [None, "  "])
def test_forgetting_nobody_is_an_error(db, ana, user):
    ana.but(user=None).say("Hello")

    with refused(INVALID_INPUT, "p_user_id"):
        forget(db, user)

    assert len(ana.but(user=None).transcript()) == 2
