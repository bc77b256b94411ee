"""cb_rest, which decides what the two routes answer under ORDS and `cbtool serve` alike."""

import json

import pytest

from tests.support.chat import MESSAGES, column, count
from tests.support.provider import DEFAULT_REPLY, Failure, Gate, Raw, Reply
from tests.web.requests import begin_read_only


def route(chat, name, text, **arguments):
    arguments = {"p_text": text, "p_chatbot": "helper", "p_user_id": chat.user, **arguments}
    response = json.loads(chat.db.function(f"cb_rest.{name}", **arguments))
    chat.db.commit()
    return response


def say(chat, text, **arguments):
    return route(chat, "chat", text, **{"p_model": "openai", **arguments})


def post(chat, text, **arguments):
    return route(chat, "knowledge", text, **arguments)


def titles(db):
    return column(db, "select title from cb_documents order by id")


def test_chat_takes_a_turn_on_the_named_conversation(ana):
    assert say(ana, "Hello", p_conversation_key="k") == {"status": 200, "body": DEFAULT_REPLY}
    assert (ana.but(key="k").transcript(), ana.transcript()) == (["Hello", DEFAULT_REPLY], [])


@pytest.mark.parametrize("send", [say, post])
@pytest.mark.parametrize("text", ["", " \r\n\t"])
def test_blank_text_is_refused_and_answers_nothing_again(ana, provider, send, text):
    ana.store("Hello", "Hi")

    assert send(ana, text) == {"status": 400, "body": "The request body is blank; send the text as text/plain."}
    assert (provider.requests, titles(ana.db)) == ([], [])


@pytest.mark.parametrize(("send", "limit"), [(say, 10_000), (post, 50_000)])
def test_the_limit_counts_characters_not_bytes(ana, send, limit):
    text = "é".ljust(limit - 1) + "é"

    assert send(ana, text)["status"] == 200
    assert send(ana, text + "!") == {
        "status": 413,
        "body": f"The text has {limit + 1} characters; send at most {limit}.",
    }


@pytest.mark.parametrize("send", [say, post])
def test_a_request_with_no_user_does_not_reach_the_shared_thread(ana, send):
    assert send(ana.but(user=None), "Hello")["status"] == 401
    assert (count(ana.db, MESSAGES), titles(ana.db)) == (0, [])


@pytest.mark.parametrize("parameter", ["p_conversation_key", "p_request_id"])
def test_an_overlong_header_is_refused(ana, parameter):
    assert say(ana, "Hello", **{parameter: "k" * 255})["status"] == 200
    assert say(ana, "Hello", **{parameter: "k" * 256})["status"] == 400


@pytest.mark.parametrize("answer", [Failure(401, "Key acme-7 is revoked."), Raw("<html>"), Reply("")])
def test_a_providers_failure_is_a_502_with_the_apology(ana, provider, answer):
    provider.default = answer

    response = say(ana, "Hello")

    assert (response["status"], response["body"]) == (502, f"Our apologies. (log {response['log_id']})")
    assert count(ana.db, "cb_log", "id = :id and source = 'cb_rest'", id=response["log_id"]) == 1
    assert count(ana.db, MESSAGES) == 0


def test_a_provider_that_does_not_answer_in_time_is_a_504(ana, provider):
    ana.set_model(timeout_seconds=1)
    provider.default = Reply("Late", gate=Gate())

    assert say(ana, "Hello")["status"] == 504


def test_a_spent_budget_is_a_429(ana):
    ana.set(daily_token_budget=1)

    assert [say(ana, "Hello")["status"] for _ in range(2)] == [200, 429]


@pytest.mark.parametrize(("send", "wrong"), [(say, "p_model"), (say, "p_chatbot"), (post, "p_chatbot")])
def test_a_wrong_setting_is_a_500_that_does_not_name_it(ana, send, wrong):
    response = send(ana, "Hello", **{wrong: "nobody"})

    assert response["status"] == 500
    assert "nobody" not in response["body"]
    assert "nobody" in ana.db.scalar("select message from cb_log where id = :id", id=response["log_id"])


def test_each_post_is_a_new_document_that_a_search_finds(ana):
    text = "\n# Opening hours\r\nWe close at six."

    assert post(ana, text) == {"status": 200, "body": 'Added the document "Opening hours (post 1)".'}
    post(ana, text)

    assert titles(ana.db) == ["Opening hours (post 1)", "Opening hours (post 2)"]
    assert "We close at six." in ana.search_knowledge("When do you close?")[0]["text"]


def test_a_post_never_replaces_a_document_of_its_title(ana):
    ana.add_document("Hours (post 1)", "Mine")

    post(ana, "Hours")

    assert column(ana.db, "select content from cb_documents order by id") == ["Mine", "Hours"]


@pytest.mark.parametrize(("text", "title"), [("###", "Untitled"), ("語" * 3000, "語" * 60)], ids=["marks", "long"])
def test_any_first_line_makes_a_title(ana, text, title):
    post(ana, text)

    assert titles(ana.db) == [f"{title} (post 1)"]


@pytest.mark.embedded_only
@pytest.mark.parametrize("send", [say, post])
def test_a_read_only_transaction_is_a_500(ana, send):
    begin_read_only(ana.db)

    assert send(ana, "Hello")["status"] == 500
