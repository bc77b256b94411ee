"""A live turn, as another connection sees and stops it."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.support import errors
from tests.support.chat import count
from tests.support.errors import refused
from tests.support.provider import Call, Drop, Gate, Raw, Reply, Usage
from tests.support.replies import PATIENCE_SECONDS
from tests.support.tools import effects

LIVE = {"p_live": True, "p_request_id": "r1"}
WORDS = "Grüße 日本語 three four five."


@pytest.fixture
def under_way(open_connection, provider):
    @contextmanager
    def start(chat):
        with open_connection() as other, ThreadPoolExecutor(1) as pool:
            try:
                yield pool.submit(chat.but(db=other).say, "Go", **LIVE)
            finally:
                provider.open_gates()

    return start


def progress(chat):
    found = chat.db.function("cb_conversation.turn_progress", p_chatbot_id=chat.bot, **chat.thread)
    chat.db.rollback()
    return found and json.loads(found)


def wait_for(chat, text):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not ((seen := progress(chat)) and (seen.get("text") or "").startswith(text)):
        assert time.monotonic() < deadline, seen
        time.sleep(0.02)
    return seen


def fall_quiet(db):
    db.execute("update cb_live_turns set updated = updated - interval '5' second")
    db.commit()


def stop(chat, request_id="r1"):
    chat.db.call("cb_conversation.stop_turn", p_chatbot_id=chat.bot, p_request_id=request_id, **chat.thread)
    chat.db.rollback()


def test_words_show_as_they_come_through_a_tool_round_and_only_to_their_caller(chat, provider, add_tool, under_way):
    add_tool(chat, "order_item")
    gate = Gate()
    provider.script(
        Reply("One moment.", calls=[Call("order_item", {"what": "a big tent"})], thinking="Let me see"),
        Reply(WORDS, pause=gate, usage=Usage(321, 12, cached=21)),
    )
    with under_way(chat) as turn:
        seen = wait_for(chat, "One moment.\n\nGrüße 日本語")
        assert (seen["state"], seen["question"], "three" in seen["text"]) == ("WRITING", "Go", False)
        assert progress(chat.but(user="bo")) is None
        gate.open()
        assert turn.result()["reply"] == f"One moment.\n\n{WORDS}"
    assert progress(chat) is None
    assert effects(chat.db) == ["a big tent"]
    assert count(chat.db, "cb_call_log", "input_tokens = 321 and output_tokens = 12 and cached_tokens = 21") == 1


def test_stop_keeps_the_words_so_far_and_what_tools_did(chat, provider, add_tool, under_way):
    add_tool(chat, "order_item")
    provider.script(Reply(calls=[Call("order_item", {"what": "tent"})]), Reply(WORDS, pause=Gate()))
    with under_way(chat) as turn:
        wait_for(chat, "Grüße 日本語")
        stop(chat, "another request")
        stop(chat.but(user="bo"))
        assert not progress(chat)["is_stopping"]
        stop(chat)
        result = turn.result()
    assert (result["reply"], result["outcome"], len(result["tool_calls"])) == ("Grüße 日本語", "STOPPED", 1)
    assert effects(chat.db) == ["tent"]


def test_a_stream_that_breaks_is_tried_again_and_never_stored(chat, provider):
    chat.set_model(max_attempts=2)
    provider.script(Drop(midway=True), WORDS, Drop(midway=True), Drop(midway=True))
    assert chat.say("Go", **LIVE)["reply"] == WORDS
    with refused(errors.PROVIDER_FAILED, "broke off"):
        chat.say("Again", p_live=True, p_request_id="r2")
    assert (chat.transcript(), count(chat.db, "cb_live_turns")) == (["Go", WORDS], 0)


@pytest.mark.parametrize(("finish", "outcome"), [("length", "TRUNCATED"), ("refusal", "REFUSED")])
def test_a_stream_says_how_it_ended(chat, provider, finish, outcome):
    provider.script(Reply(WORDS, finish=finish))
    assert chat.say("Go", **LIVE)["outcome"] == outcome


@pytest.mark.parametrize(
    ("pieces", "calls"),
    [
        ([("1", "echo", '{"text":'), ("2", None, ' "a"}')], [("echo", {"text": "a"})]),
        ([(None, "echo", '{"text": "a"}'), (None, "order_item", "")], [("echo", {"text": "a"}), ("order_item", {})]),
    ],
)
def test_a_calls_pieces_are_told_apart_by_name_where_ids_are_no_guide(ana, provider, add_tool, pieces, calls):
    add_tool(ana, "echo")
    add_tool(ana, "order_item")
    deltas = [
        {"tool_calls": [{"index": 0, "id": id, "function": {"name": name, "arguments": text}}]}
        for id, name, text in pieces
    ]
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": "tool_calls"}]
    provider.script(Raw("".join(f"data: {json.dumps({'choices': [each]})}\n\n" for each in choices)), "Done.")

    made = ana.say("Go", **LIVE)["tool_calls"]

    assert [(call["name"], call["arguments"] or {}) for call in made] == calls


def test_a_stream_is_asked_for_only_in_a_live_turn_and_a_whole_answer_will_do(chat, provider):
    provider.default = Reply(WORDS, whole=True)
    assert chat.say("One", **LIVE)["reply"] == WORDS
    chat.say("Two")
    chat.set_model(stream="N")
    chat.say("Three", p_live=True, p_request_id="r2")
    assert [request.body.get("stream") for request in provider.requests] == [True, None, None]


def test_reasoning_is_held_back_while_it_streams(ana, provider, under_way):
    provider.script(Reply("<think> secret plan </think> Yes, indeed.", pause=Gate(), pause_after=5))
    with under_way(ana):
        assert wait_for(ana, "Yes")["text"] == "Yes,"


def test_a_second_live_turn_in_the_conversation_is_refused_at_once(ana, provider, under_way):
    provider.script(Reply(WORDS, pause=Gate()))
    with under_way(ana):
        wait_for(ana, "Grüße")
        fall_quiet(ana.db)
        assert progress(ana)["request_id"] == "r1"
        with refused(errors.BUSY):
            ana.say("Me too", p_live=True, p_request_id="r2")


@pytest.mark.parametrize("user", ["ana", None])
def test_a_first_turn_holds_its_conversation_only_until_its_caller_rolls_it_back(ana, connect, user):
    first, second = ana.but(user=user, db=connect()), ana.but(user=user)
    first.turn("Go", **LIVE)
    with refused(errors.BUSY):
        second.say("Me too", p_live=True, p_request_id="r2")

    first.db.rollback()
    fall_quiet(ana.db)

    assert progress(second) is None
    assert second.say("Me too", p_live=True, p_request_id="r2")["outcome"] == "OK"
    assert count(ana.db, "cb_live_turns") == 0


def test_a_rolled_back_first_turn_does_not_look_alive_while_its_user_talks_elsewhere(ana, connect):
    elsewhere = ana.but(db=connect())
    elsewhere.turn("Go", **LIVE)
    elsewhere.db.rollback()
    elsewhere.but(key="other").turn("Go", p_live=True, p_request_id="r2")

    assert ana.say("Again", p_live=True, p_request_id="r3")["outcome"] == "OK"
