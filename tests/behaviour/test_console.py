"""The console's rules, through cb_console.handle."""

import json

import pytest

from tests.support.chat import API_KEY, PROMPT, add_bot, column, count
from tests.support.console import ask, attempt, dislike, document
from tests.support.errors import PROVIDER_FAILED, refused
from tests.support.provider import DEFAULT_REPLY, Failure, Reply, Usage

RETURNS = "You may return any item within 30 days."
CASE = {"name": "days", "messages": ["How long?"], "contains": ["30"]}


def topics(chat, kind="DISLIKED", **details):
    return ask(chat, "review", kind=kind, **details)["topics"]


def counts(chat, kind="DISLIKED", **details):
    return [topic["count"] for topic in topics(chat, kind, **details)]


def first_topic(chat, kind="DISLIKED"):
    topic_id = topics(chat, kind)[0]["id"]
    return ask(chat, "topic", id=topic_id) | {"id": topic_id}


def fail(chat, provider, question, reason):
    provider.script(Failure(400, reason))
    with refused(PROVIDER_FAILED):
        chat.say(question)


def reason(answer):
    return answer["failure"]["message"]


def is_conflict(answer):
    return answer["failure"]["is_conflict"]


def documents(db):
    return [tuple(row.values()) for row in db.query("select title, content, audience from cb_documents order by title")]


def test_the_overview_sums_each_day_of_its_period(ana, bo, provider):
    ana.set(monthly_cost_limit=50)
    ana.set_model(price_input=2, price_output=10)
    provider.default = Reply("Hi", usage=Usage(1000, 100))
    dislike(ana, "One")
    ana.say("Two")
    bo.rate(dislike(bo, "Three"), 1)
    fail(bo, provider, "Four", "No.")
    ana.db.execute("update cb_chatbot_conversations set duration_ms = duration_ms * 0 + 600")
    [_, old] = ana.but(user="cy").pad("Old", "Reply")
    ana.db.execute("update cb_chatbot_conversations set created = created - interval '9' day where id = :id", id=old)

    week, month = (ask(ana, "overview", days=days) for days in (7, 30))

    [day] = week["replies"]
    assert day == {"day": week["today"], "conversations": 2, "replies": 3, "up": 1, "down": 1, "reply_ms": 600}
    assert [row["failures"] for row in week["failures"]] == [1]
    assert (week["costs"][0]["cost"], week["month_cost"], week["monthly_cost_limit"]) == (0.009, 0.009, 50)
    assert (week["conversations"], month["conversations"], len(month["replies"])) == (2, 3, 2)


def test_alike_questions_are_grouped_the_commonest_first_and_a_rating_can_be_taken_back(ana, bo):
    ana.add_document("Returns", RETURNS)
    dislike(ana, "How much is express shipping?", "It never says.")
    dislike(bo, "What does express shipping cost?")
    taken_back = dislike(bo, "How many days do I have to return an item?")

    assert [(topic["count"], topic.get("comment")) for topic in topics(ana)] == [(2, "It never says."), (1, None)]
    first, _ = first_topic(ana)["items"]
    assert (first["user"], first["question"], first["reply"]) == ("ANA", "How much is express shipping?", DEFAULT_REPLY)
    [item] = ask(ana, "topic", id=topics(ana)[1]["id"])["items"]
    why = ask(ana, "explain", item_id=item["id"])
    assert ([source["text"] for source in why["sources"]], why["prompt_version"]) == ([RETURNS], 1)
    assert PROMPT in why["system"][0]["text"]
    bo.rate(taken_back, None)
    assert counts(ana) == [2]


def test_only_a_question_that_no_document_answered_lacks_a_source(ana, bo):
    ana.set(knowledge_min_similarity=0.4)
    ana.say("Are you hiring?")
    assert topics(ana, "NO_SOURCE") == [], "A chatbot with no documents is not meant to find any."
    ana.add_document("Returns", RETURNS)
    bo.say("How many days do I have to return an item?")
    bo.say("Thanks a lot!")

    assert [topic["label"] for topic in topics(ana, "NO_SOURCE")] == ["Are you hiring?"]
    listed = ana.db.query("select reply_id from cb_review_turns")
    ana.db.execute("update cb_chatbot_conversations set lacks_source = null")
    ana.db.call("cb_turn.mark_unsourced", p_first_id=0, p_last_id=10**15)
    assert ana.db.query("select reply_id from cb_review_turns") == listed, "An upgrade finds the same."


def test_failures_are_grouped_by_their_cause_and_show_no_key(ana, provider):
    fail(ana, provider, "One", "Overloaded (request 123456).")
    fail(ana, provider, "Two", "Overloaded (request 654321).")
    fail(ana, provider, "Three", f"The key {API_KEY} is wrong.")

    listed = topics(ana, "FAILED")

    assert [topic["count"] for topic in listed] == [2, 1]
    [item] = ask(ana, "topic", id=listed[1]["id"])["items"]
    assert item["question"] == "Three" and "is wrong" in item["error"]
    assert API_KEY not in json.dumps([listed, item, ask(ana, "explain", item_id=item["id"])])


def test_done_covers_only_what_was_seen_and_ignoring_also_covers_what_comes(ana, bo):
    dislike(ana, "Where is it?")
    seen = first_topic(ana)
    dislike(bo, "Where is it?")
    assert counts(ana) == [2]

    ask(ana, "mark_topic", id=seen["id"], last_id=seen["last_id"], done=True)
    assert (counts(ana), counts(ana, done=True)) == ([1], [1])
    ask(ana, "mark_topic", id=seen["id"], last_id=seen["last_id"], done=True, muted=True)
    dislike(ana, "where is it?")
    assert (counts(ana), counts(ana, done=True)) == ([], [3])


def test_erasing_a_user_reaches_their_comment_topic_and_case_and_leaves_the_others(ana, bo, provider, snapshot):
    dislike(bo, "What does express shipping cost?")
    dislike(ana, "How much is express shipping, says Quince?", "Quince is cross.")
    dislike(ana, "How much is express shipping, says Quince?")
    fail(ana, provider, "Quince again", "No.")
    topic = first_topic(ana)
    assert "Quince" in topic["label"]
    case = {"name": "Quince", "messages": topic["items"][0]["question"], "contains": "15"}
    ask(ana, "save_case", case=case, item_id=topic["items"][0]["id"])
    [entry] = ask(ana, "workbench")["cases"]
    ask(ana, "save_case", id=entry["id"], revision=entry["revision"], case=case | {"name": "Quince, renamed"})
    ask(ana, "run_next", run_id=ask(ana, "start_run")["run_id"])

    ana.db.call("cb_memory.forget_user", p_user_id="ana")

    assert "Quince" not in repr(snapshot(logs=True))
    assert [(each["label"], each["count"]) for each in topics(ana)] == [("What does express shipping cost?", 1)]


def test_a_document_is_changed_only_as_it_was_last_seen(ana):
    ask(ana, "save_document", title="Pay", content="Engineers earn 60.", audience="hr")
    seen = document(ana, "Pay")
    ask(ana, "save_document", before=seen, title="Pay", content="Engineers earn 70.", audience="")

    assert is_conflict(attempt(ana, "save_document", before=seen, title="Pay", content="Mine."))
    assert is_conflict(attempt(ana, "remove_document", before=seen))
    assert "Another document" in reason(attempt(ana, "save_document", title="Pay", content="Mine."))
    assert "no text" in reason(attempt(ana, "save_document", before=document(ana, "Pay"), title="Wages", content=" "))
    assert documents(ana.db) == [("Pay", "Engineers earn 70.", None)]
    ask(ana, "save_document", before=document(ana, "Pay"), title="Wages", content="Engineers earn 80.")
    assert documents(ana.db) == [("Wages", "Engineers earn 80.", None)]
    ask(ana, "remove_document", before=document(ana, "Wages"))
    assert documents(ana.db) == []


def test_a_file_replaces_its_earlier_self_only_when_told_to_and_stays_restricted(ana):
    def parts(*names):
        return {"filename": "faq.csv", "documents": [{"title": name, "content": f"On {name}"} for name in names]}

    ask(ana, "add_file", **parts("a", "b"), audience="hr")

    assert is_conflict(attempt(ana, "add_file", **parts("c")))
    ask(ana, "add_file", **parts("b", "c"), replace=True)
    assert documents(ana.db) == [("b", "On b", "hr"), ("c", "On c", "hr")]


def test_a_question_is_tried_as_a_member_of_groups_and_leaves_nothing(ana, provider):
    ask(ana, "save_document", title="Pay", content="The salary bands for engineers range from 60 to 90.", audience="hr")
    question = "What are the salary bands for engineers?"

    assert ask(ana, "try_question", question=question, groups="staff")["sources"] == []
    assert provider.requests == []
    tried = ask(ana, "try_question", question=question, groups="staff:HR", calls_model=True)
    assert (tried["reply"], tried["sources"][0]["title"]) == (DEFAULT_REPLY, "Pay")
    assert (count(ana.db, "cb_threads"), column(ana.db, "select purpose from cb_call_log")) == (0, ["EVAL"])


def test_a_prompt_or_case_is_changed_only_as_it_was_last_seen(ana):
    ask(ana, "publish_prompt", seen_version=1, prompt="Be brief.")
    ask(ana, "save_case", case=CASE)
    [seen] = ask(ana, "workbench")["cases"]
    key = {"id": seen["id"], "revision": seen["revision"]}
    ask(ana, "save_case", **key, case=CASE | {"contains": ["31"]})

    assert is_conflict(attempt(ana, "publish_prompt", seen_version=1, prompt="Be long."))
    assert is_conflict(attempt(ana, "publish_prompt", prompt="Be long."))
    assert is_conflict(attempt(ana, "restore_prompt", seen_version=1, version=1))
    assert is_conflict(attempt(ana, "save_case", **key, case=CASE))
    assert is_conflict(attempt(ana, "remove_case", **key))
    assert "Another case" in reason(attempt(ana, "save_case", case=CASE))
    ask(ana, "restore_prompt", seen_version=2, version=1)
    state = ask(ana, "workbench")
    assert [version["prompt"] for version in state["versions"]] == [PROMPT, "Be brief.", PROMPT]
    assert [entry["case"]["contains"] for entry in state["cases"]] == [["31"]]


def test_no_case_gets_a_user_and_none_that_has_one_is_changed(ana):
    ana.db.call("cb_evaluation.save_case", p_chatbot_id=ana.bot, p_case=json.dumps(CASE | {"user": "bo"}))
    before = ask(ana, "workbench")["cases"]
    key = {"id": before[0]["id"], "revision": before[0]["revision"]}

    assert "seed file" in reason(attempt(ana, "save_case", case=CASE | {"name": "new", "user": "bo"}))
    assert "seed file" in reason(attempt(ana, "save_case", **key, case=CASE))
    assert "seed file" in reason(attempt(ana, "remove_case", **key))
    assert "Another case" in reason(attempt(ana, "save_case", case=CASE))
    assert ask(ana, "workbench")["cases"] == before


def test_one_chatbots_console_reaches_nothing_of_anothers(ana, snapshot):
    add_bot(ana.db, "other")
    ana.add_document("Returns", RETURNS)
    dislike(ana, "Hello")
    topic = first_topic(ana)
    ask(ana, "save_case", case=CASE)
    case_id, document_id = (ana.db.scalar(f"select id from {table}") for table in ("cb_cases", "cb_documents"))
    run_id = ask(ana, "start_run")["run_id"]
    requests = {
        "topic": {"id": topic["id"]},
        "explain": {"item_id": topic["items"][0]["id"]},
        "mark_topic": {"id": topic["id"], "last_id": topic["last_id"], "done": True},
        "document": {"id": document_id},
        "remove_document": {"before": document(ana, "Returns")},
        "save_case": {"id": case_id, "revision": 1, "case": CASE},
        "run_next": {"run_id": run_id},
        "report": {"run_id": run_id},
    }
    before = snapshot()

    answers = {action: attempt(ana, action, "other", **details) for action, details in requests.items()}

    assert [action for action, answer in answers.items() if "failure" not in answer] == []
    assert snapshot() == before


@pytest.mark.parametrize(
    ("action", "details", "message"),
    [
        ("drop", {}, "one of cb_console's actions"),
        ("overview", {"days": 0}, "number of days"),
        ("documents", {"offset": -1}, "offset"),
        ("save_document", {"title": "é" * 3000, "content": "Text"}, "too long"),
        ("publish_prompt", {"seen_version": 1, "prompt": " "}, "draft is empty"),
    ],
)
def test_a_bad_request_is_told_why(ana, action, details, message):
    assert message in reason(attempt(ana, action, **details))
    assert count(ana.db, "cb_log") == 0


@pytest.mark.embedded_only
def test_a_database_error_in_a_case_or_a_tried_question_is_logged_and_not_shown(ana):
    def answer(action, **details):
        request = json.dumps({"action": action, **details})
        return json.loads(ana.db.function("cb_console.handle", p_request=request, p_chatbot="helper", p_model="openai"))

    answer("save_case", case={"name": "one", "messages": "Hello?", "contains": "Hi"})
    ana.db.execute("alter table cb_chatbot_conversations add constraint payroll_ck check (false)")

    [case] = answer("run_next", run_id=answer("start_run")["run_id"])["cases"]
    tried = answer("try_question", question="Hello?")
    ana.db.rollback()

    logged = column(ana.db, "select id from cb_log where message like '%payroll_ck%' order by id")
    assert [case["error"], tried["error"]] == [f"Something went wrong. Row {row} of cb_log says why." for row in logged]
    assert case["status"] == "ERROR"


def test_a_step_of_a_run_lists_only_the_case_that_it_played_and_counts_them_all(ana):
    for name in ("one", "two"):
        ask(ana, "save_case", case={"name": name, "messages": "Hello?", "contains": DEFAULT_REPLY})
    run_id = ask(ana, "start_run")["run_id"]

    steps = [ask(ana, "run_next", run_id=run_id) for _ in range(3)]

    assert [(step["passed"], step["waiting"]) for step in steps] == [(1, 1), (2, 0), (2, 0)]
    one, two = ask(ana, "report", run_id=run_id)["cases"]
    assert [step["cases"] for step in steps] == [[one], [two], []]
