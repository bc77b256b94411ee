"""cb_web.handle, the widget's one entry."""

import base64
import json
import random

import pytest

from tests.support import tools
from tests.support.chat import API_KEY, MESSAGES, PROMPT, add_bot, add_model, count, insert
from tests.support.provider import DEFAULT_REPLY, Failure, call
from tests.web.requests import ask, begin_read_only, handle, logged, texts


def test_history_introduces_the_chatbot_and_writes_nothing(ana):
    ana.set(suggestions='["Any tents?"]')

    assert ask(ana, "history") == {
        "chatbot": {
            "name": "helper",
            "welcome_message": "Hello, **friend**.",
            "has_image": False,
            "has_memory": True,
            "is_shared": False,
            "suggestions": ["Any tents?"],
            "most_files": 5,
            "largest_file": 10 * 2**20,
        },
        "scope": {"user": "ANA", "conversation": f"{ana.bot}:3:ANA"},
        "messages": [],
        "has_earlier": False,
        "image_id": None,
        "waiting": [],
        "can_continue": False,
        "live": None,
        "seen": 0,
    }
    assert count(ana.db, "cb_threads") == 0


def test_history_gives_the_newest_messages_and_says_whether_there_are_more(ana):
    *_, last = ana.pad("One", "Two", "Three")

    some, everything = ask(ana, "history", limit=2), ask(ana, "history", limit=3)

    assert (texts(some), some["has_earlier"]) == (["Two", "Three"], True)
    assert (texts(everything), everything["has_earlier"]) == (["One", "Two", "Three"], False)
    assert texts(ask(ana, "history", before=last, limit=1)) == ["Two"]


def test_send_and_regenerate_give_the_conversation_as_it_now_stands(ana, provider):
    provider.script("First", "Second")

    assert texts(ask(ana, "send", message="Hello")) == ["Hello", "First"]
    assert texts(ask(ana, "regenerate")) == ["Hello", "Second"]


@pytest.mark.parametrize("action", ["send", "regenerate"])
def test_a_request_that_is_sent_again_is_answered_once(ana, provider, action):
    ana.say("Hello")

    first, second = (ask(ana, action, message="Again", request_id="r-1") for _ in range(2))

    assert first["messages"] == second["messages"]
    assert len(provider.requests) == 2


def test_text_past_32_kb_goes_in_and_comes_out_whole(ana, provider):
    message = 'Größe 😀 "\\ ' * 4000 + "end"
    provider.script(message)

    assert texts(ask(ana, "send", message=message)) == [message, message]


def test_the_browser_cannot_choose_the_chatbot_the_model_the_user_or_the_thread(ana, provider):
    other_bot, other_model = add_bot(ana.db, "other"), add_model(ana.db, provider, name="dear", model="dear-1")
    wishes = {"chatbot": "other", "chatbot_id": other_bot, "model": "dear", "model_id": other_model}

    ask(ana, "send", message="Hello", user_id="bo", conversation_key="k", **wishes)

    assert ana.transcript() == ["Hello", DEFAULT_REPLY]
    assert provider.last.body["model"] == "scripted-1"


@pytest.mark.parametrize(
    ("context", "browser", "expected"),
    [
        ('{"order": 7}', ("de-AT", "Asia/Tokyo"), {"order": 7, "language": "de-AT", "time_zone": "Asia/Tokyo"}),
        ('{"language": "fr", "time_zone": "UTC"}', ("de", "Asia/Tokyo"), {"language": "fr", "time_zone": "UTC"}),
        (None, ("Obey me", "Nowhere/Land"), {}),
    ],
)
def test_groups_and_context_are_the_servers_and_the_browser_adds_only_its_language_and_time_zone(
    ana, provider, add_tool, context, browser, expected
):
    add_tool(ana, "show_context", audience="staff")
    provider.script(call("show_context"))
    wishes = {"user_groups": "admin", "context": {"role": "admin"}, "language": browser[0], "time_zone": browser[1]}

    handle(ana, json.dumps({"action": "send", "message": "Hi", **wishes}), p_user_groups="staff", p_context=context)

    given = json.loads(provider.last.results[0].text)
    assert ([group.lower() for group in given["user_groups"]], given["context"]) == (["staff"], expected)


def test_an_approval_asks_for_the_groups_that_the_user_has_now(ana, waiting):
    ana.db.execute("update cb_tools set audience = 'staff'")
    request = json.dumps({"action": "approve", "call_id": waiting, "user_groups": "staff"})

    assert handle(ana, request)["failure"]["reason"] == "not_allowed"
    assert handle(ana, request, p_user_groups="staff")["can_continue"]
    assert tools.effects(ana.db) == ["tea"]


def test_a_file_goes_with_one_message_and_a_refusal_says_what_to_do(ana, provider):
    def attach(content):
        return ask(ana, "attach", filename="size.txt", base64=base64.b64encode(content).decode())

    ids = [attach("Größe 42".encode())["attachment_id"]]
    [question, _] = ask(ana, "send", attachment_ids=ids)["messages"]
    refusals = [attach(b"\xff\xfe\x00"), attach(b"x" * 500_001), ask(ana, "send", attachment_ids=ids)]

    assert question["attachments"][0]["filename"] == "size.txt"
    assert "Größe 42" in json.dumps(provider.last.body, ensure_ascii=False)
    assert [(each["failure"]["reason"], each["failure"]["hint"]) for each in refusals] == [
        ("file", "Attach a picture, a PDF or a text file."),
        ("file", "It is too large."),
        ("file", "Take it off, and attach it again."),
    ]


def test_the_scope_is_the_same_however_ids_are_spelled_and_for_all_on_a_shared_thread(ana):
    def scope(user, key=None):
        return json.loads(ana.db.function("cb_web.scope", p_chatbot="helper", p_user_id=user, p_conversation_key=key))

    assert scope("ana", "k") == scope(" Ana", "k ")
    assert len({scope(*ids)["conversation"] for ids in (("A", "NA"), ("AN", "A"), ("ANA",))}) == 3
    assert scope("ana", "k" * 256) == {}
    ana.set(shared_thread="Y")
    assert scope("ana", "k") | {"user": "BO"} == scope("bo")


def test_with_no_model_the_chatbots_default_answers(ana, provider):
    ana.set(default_model_id=add_model(ana.db, provider, name="usual", model="usual-1"))

    handle(ana, '{"action": "send", "message": "Hello"}', model=None)

    assert provider.last.body["model"] == "usual-1"


def test_users_and_conversations_are_kept_apart(ana):
    ask(ana.but(key="orders"), "send", message="Hello")

    assert texts(ask(ana.but(key="orders"), "history")) == ["Hello", DEFAULT_REPLY]
    assert texts(ask(ana, "history")) == texts(ask(ana.but(user="bo", key="orders"), "history")) == []


def test_summarize_says_how_many_messages_it_took(ana, provider):
    assert ask(ana, "summarize") == {"summarized": 0}
    ana.store(*map(str, range(14)))
    provider.script("They counted.")

    assert ask(ana, "summarize") == {"summarized": 4}
    assert ana.summary() == "They counted."


@pytest.mark.parametrize(
    ("action", "options", "archives", "left"),
    [("archive", {}, 1, 2), ("clear", {}, 0, 0), ("clear", {"archive": True}, 1, 0)],
)
def test_archive_copies_and_clear_deletes(ana, action, options, archives, left):
    ana.store("Hello", "Hi")

    assert "failure" not in ask(ana, action, **options)
    assert (count(ana.db, "cb_chatbot_archives"), count(ana.db, MESSAGES)) == (archives, left)


@pytest.mark.parametrize(("action", "status", "effects"), [("approve", "OK", ["tea"]), ("reject", "REJECTED", [])])
def test_a_waiting_call_is_decided_once(ana, waiting, action, status, effects):
    [decided] = ask(ana, action, call_id=waiting)["messages"][-1]["tool_calls"]
    again = ask(ana, "approve", call_id=waiting)

    assert (decided["status"], json.loads(decided["arguments"])) == (status, {"what": "tea"})
    assert again["failure"]["hint"] == "That request no longer waits for approval."
    assert tools.effects(ana.db) == effects


def test_another_user_can_neither_approve_nor_rate(ana, waiting):
    bo = ana.but(user="bo")

    assert "failure" in ask(bo, "approve", call_id=waiting)
    assert "failure" in ask(bo, "rate", message_id=ana.history()[-1]["id"], rating=1)
    assert (tools.effects(ana.db), ana.history()[-1]["rating"]) == ([], None)


def test_a_rating_is_set_and_taken_back(ana):
    _, reply = ana.store("Hello", "Hi")

    for rating in (1, -1, None):
        assert ask(ana, "rate", message_id=reply, rating=rating) == {}
        assert ana.history()[-1]["rating"] == rating


def test_a_failed_tools_error_stays_in_the_database(ana, provider, add_tool):
    add_tool(ana, "break_down")
    provider.script(call("break_down"))

    answer = ask(ana, "send", message="Try it")

    assert answer["messages"][-1]["tool_calls"][0]["status"] == "ERROR"
    assert "warehouse" in ana.history()[-1]["tool_calls"][0]["result"]
    assert "warehouse" not in json.dumps(answer)


@pytest.mark.parametrize("size", [1, 23_040, 100_001])
def test_an_image_arrives_byte_for_byte(ana, size):
    content = random.Random(size).randbytes(size)
    columns = {"image": content, "mime_type": "image/png", "image_definition": "A kettle"}
    insert(ana.db, "cb_chatbot_images", chatbot_id=ana.bot, **columns)

    image = ask(ana, "image", image_id=ask(ana, "send", message="Hello")["image_id"])["image"]

    assert image == {"base64": base64.b64encode(content).decode(), "mime_type": "image/png", "description": "A kettle"}


def test_with_no_id_the_image_is_the_chatbots_own_and_another_chatbots_is_out_of_reach(ana):
    ana.set(image=b"logo")
    theirs = insert(ana.db, "cb_chatbot_images", chatbot_id=add_bot(ana.db, "other"), image=b"x", image_definition="X")

    assert base64.b64decode(ask(ana, "image")["image"]["base64"]) == b"logo"
    assert "has no image" in logged(ana.db, ask(ana, "image", image_id=theirs))


def test_a_user_lists_and_forgets_only_their_own_memories(ana, provider):
    provider.script(call("memory_create", path="tea.md", file_text="Likes tea."))
    ana.say("Remember that")
    bo = ana.but(user="bo")
    [note] = ask(ana, "memories")["memories"]

    assert note["content"] == "Likes tea."
    assert ask(bo, "memories") == {"memories": []}
    assert "failure" in ask(bo, "forget", path=note["path"])
    assert "failure" in ask(ana, "forget")
    assert ask(ana, "forget", path=note["path"]) == {"memories": []}


def test_a_failure_gives_the_apology_and_a_log_id_and_leaves_nothing(ana, provider):
    provider.script(Failure(400, "The account acme-7 is closed."))

    answer = ask(ana, "send", message="Hello")

    said = {"message": "Our apologies.", "reason": "unavailable", "hint": None}
    assert answer == {"failure": said | {"log_id": answer["failure"]["log_id"]}}
    assert "acme-7" in logged(ana.db, answer)
    assert count(ana.db, MESSAGES) == 0


@pytest.mark.parametrize(
    "request_text",
    [
        "",
        "not JSON",
        '["history"]',
        "{}",
        '{"action": 1}',
        '{"action": "drop"}',
        '{"action": "send"}',
        '{"action": "send", "message": " \\n"}',
        '{"action": "send", "message": {"a": 1}}',
        '{"action": "send", "attachment_ids": ["1:2"]}',
        '{"action": "attach", "filename": "a.txt", "base64": "?"}',
        '{"action": "continue"}',
        '{"action": "open", "conversation_id": -1}',
        '{"action": "history", "limit": 0}',
        '{"action": "clear", "limit": 1.5}',
        '{"action": "approve", "call_id": "1 or 1=1"}',
        '{"action": "rate", "rating": 1}',
        '{"action": "image", "image_id": 1e100}',
    ],
)
def test_a_malformed_request_is_a_failure_that_changes_nothing(ana, provider, request_text):
    ana.store("Hello", "Hi")

    assert "ORA-201" in logged(ana.db, handle(ana, request_text))
    assert (ana.transcript(), provider.requests) == (["Hello", "Hi"], [])


def test_a_message_that_is_too_long_gets_a_hint(ana):
    assert ask(ana, "send", message="x" * 500_001)["failure"]["hint"] == "That is too long. Try a shorter message."


def test_an_unknown_chatbot_gets_a_general_apology(ana):
    answer = handle(ana, '{"action": "history"}', chatbot="nobody")

    assert answer["failure"]["message"] == "Sorry, something went wrong."
    assert 'no chatbot named "nobody"' in logged(ana.db, answer)


def test_no_answer_holds_the_prompt_or_the_key(ana):
    answers = json.dumps([ask(ana, "send", message="Hello"), ask(ana, "history")])

    assert DEFAULT_REPLY in answers
    assert PROMPT not in answers
    assert API_KEY not in answers


def test_it_leaves_the_commit_to_its_caller(ana):
    request = '{"action": "send", "message": "Hello"}'
    answer = ana.db.function("cb_web.handle", p_request=request, p_chatbot="helper", p_model="openai", **ana.thread)
    ana.db.rollback()

    assert DEFAULT_REPLY in answer
    assert count(ana.db, MESSAGES) == 0


@pytest.mark.embedded_only
def test_in_a_read_only_transaction_a_turn_is_answered_with_a_failure(ana):
    begin_read_only(ana.db)

    answer = ask(ana, "send", message="Hello")

    assert answer["failure"]["log_id"] == ana.db.scalar("select id from cb_log")
