"""The example helpdesk. It is seeded once, and only the last test commits."""

import json
from datetime import date, timedelta

import pytest

from cbtool.errors import DatabaseError
from cbtool.seed import seed_example, seed_file
from cbtool.seed.export import export_to
from tests.support import seeded_code
from tests.support.chat import Chat, column, count
from tests.support.console import source_checks
from tests.support.provider import call

YEAR = date.today().year + 1
MONDAY = date.fromisocalendar(YEAR, 10, 1)


def day(offset):
    return str(MONDAY + timedelta(offset))


def empty(db):
    seeded_code.remove_all(db)
    for table in ("cb_chatbots", "cb_tools", "cb_ai_models"):
        db.execute(f"delete from {table}")
    db.commit()


@pytest.fixture(scope="module")
def helpdesk(open_connection):
    with open_connection() as db:
        empty(db)
        seed_example(db, "helpdesk")
        yield db


@pytest.fixture
def ana(helpdesk, provider):
    helpdesk.execute(
        "insert into cb_ai_models (name, signature_type, url, model) values ('m', 'OPENAI_COMPATIBLE', :url, 'm')",
        url=provider.url(),
    )
    yield Chat(helpdesk, helpdesk.scalar("select id from cb_chatbots"), helpdesk.scalar("select id from cb_ai_models"))
    helpdesk.rollback()


@pytest.fixture
def tool(ana):
    def run(name, user="ana", groups=None, **arguments):
        caller = {"p_chatbot_id": ana.bot, "p_user_id": user, "p_user_groups": groups}
        return json.loads(
            ana.db.function("cb_admin.call_tool", p_name=name, p_arguments=json.dumps(arguments), **caller)
        )

    return run


def titles(chat, query, **arguments):
    return [passage["title"] for passage in chat.search_knowledge(query, **arguments)]


def test_leave_is_requested_through_the_package_once_its_user_approves(ana, provider, tool):
    provider.script(call("request_leave", first_day=day(4), last_day=day(7), note=None))

    [waiting] = ana.turn("I would like a long weekend")["tool_calls"]
    assert (waiting["confirm_text"], count(ana.db, "hr_leave_requests")) == (
        f"Request leave from {day(4)} to {day(7)}?",
        0,
    )
    ana.db.call("cb_conversation.approve_tool_call", p_chatbot_id=ana.bot, p_call_id=waiting["id"], **ana.thread)

    [row] = tool("my_leave")["rows"]
    assert (row["days"], row["kind"], row["status"]) == (2, "vacation", "requested")
    assert (tool("vacation_days_left", year=YEAR), tool("my_leave", "bo")["rows"]) == ({"result": 26}, [])
    assert sorted(provider.last.tools) == [
        "cancel_leave",
        "my_leave",
        "request_leave",
        "search_knowledge",
        "vacation_days_left",
    ]
    assert count(ana.db, "cb_tools", "wrapper_name is null") == 0


def test_the_packages_rules_hold(tool):
    half = tool("request_leave", first_day=day(0), last_day=day(0), is_half_day=True)
    assert half["days"] == 0.5
    for first, last, user, reason in [
        (day(0), day(1), "ana", "already covers"),
        (day(5), day(6), "ana", "weekend"),
        (day(7), day(60), "ana", "27.5 are left"),
        (day(2), day(1), "ana", "before the first"),
        ("2020-01-06", "2020-01-06", "ana", "in the past"),
        (day(1), day(1), "guest", "member of staff"),
    ]:
        with pytest.raises(DatabaseError, match=reason):
            tool("request_leave", user, first_day=first, last_day=last)
    with pytest.raises(DatabaseError, match="no open request"):
        tool("cancel_leave", "bo", request_id=half["request_id"])
    tool("cancel_leave", request_id=half["request_id"])
    assert tool("my_leave", status="requested")["rows"] == []


def test_half_a_day_is_written_with_its_zero(ana, tool):
    ana.db.execute("update hr_staff set vacation_days = 1")
    tool("request_leave", first_day=day(0), last_day=day(0), is_half_day=True)
    with pytest.raises(DatabaseError, match=r"takes 2 days of vacation, and 0\.5 are left"):
        tool("request_leave", first_day=day(1), last_day=day(2))


def test_only_managers_decide_and_read_about_salaries(ana, tool):
    decision = {
        "request_id": tool("request_leave", first_day=day(0), last_day=day(0))["request_id"],
        "decision": "approved",
    }

    assert [row["name"] for row in tool("team_requests", "mia", "managers")["rows"]] == ["Ana"]
    for user, groups, reason in [("mia", None, "audience"), ("bo", "managers", "waits for your decision")]:
        with pytest.raises(DatabaseError, match=reason):
            tool("decide_leave", user, groups, **decision)
    tool("decide_leave", "mia", "managers", **decision)

    assert tool("my_leave")["rows"][0]["status"] == "approved"
    assert titles(ana, "What is the budget for raises?", p_user_groups="managers")[0] == "Salary reviews"
    assert "Salary reviews" not in titles(ana, "What is the budget for raises?")


def test_the_documents_follow_the_faq_table(ana):
    def assert_in_step():
        documents = column(ana.db, "select title || content from cb_documents where source = 'hr_faq'")
        assert sorted(documents) == sorted(column(ana.db, "select question || answer from hr_faq"))

    assert_in_step()
    ana.db.execute("insert into hr_faq (question, answer) values ('Where can I park?', 'Behind the warehouse.')")
    ana.db.execute("update hr_faq set answer = 'On three days.' where question like '%home%'")
    ana.db.execute("update hr_faq set question = 'I forgot my password' where question like '%password%'")
    ana.db.execute("delete from hr_faq where question like '%expenses%'")

    assert_in_step()
    assert titles(ana, "parking for my car")[0] == "Where can I park?"


def test_a_question_in_german_finds_german_text_and_the_model_can_search_in_english(ana, provider):
    assert "sieben Wochen" in ana.turn("Wie kann ich Elternzeit beantragen?")["sources"][0]["text"]

    provider.script(call("search_knowledge", query="doctor's note when ill"), "Ab dem vierten Tag.")
    ana.but(key="krank").turn("Ab wann brauche ich ein Attest?", p_context='{"language": "de"}')
    assert "From the fourth day" in provider.last.results[0].text


def test_each_case_finds_the_source_that_it_names(ana):
    assert source_checks(ana) == ["PASSED"] * 4


def test_an_export_leaves_the_faqs_documents_to_the_sql_that_syncs_them(helpdesk, tmp_path, capsys):
    export_to(helpdesk, tmp_path / "prod.toml")
    assert 'Left out 4 documents of helpdesk from "hr_faq"' in capsys.readouterr().err

    empty(helpdesk)
    seed_file(helpdesk, tmp_path / "prod.toml")

    assert count(helpdesk, "cb_documents", "source = 'hr_faq'") == 4
    assert column(helpdesk, "select title from cb_documents where audience = 'managers'") == ["Salary reviews"]
