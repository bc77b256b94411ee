"""How far a budget can be passed, and what a refused turn costs."""

from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest

from cbtool.errors import DatabaseError
from tests.support.asking import ask
from tests.support.chat import add_model, column, count
from tests.support.errors import BUDGET_EXCEEDED, BUSY, refused
from tests.support.provider import Call, Gate, Reply, Usage
from tests.support.replies import PATIENCE_SECONDS

# With these prices a token costs 1, so both limits leave room for two calls that each set 1,000 aside, and a third.
LIMITS = [{"daily_token_budget": 2900}, {"monthly_cost_limit": 2900}]
PRICES = {"price_input": 10**6, "price_output": 10**6}


def outcome(chat):
    try:
        return chat.say("Hello")["outcome"]
    except DatabaseError as error:
        return error.code


@pytest.mark.parametrize("limit", LIMITS, ids=["daily", "monthly"])
def test_parallel_conversations_start_only_while_the_budget_lasts_and_each_gets_one_call_past_it(
    db, provider, connect, ana, add_tool, limit
):
    add_tool(ana, "echo")
    ana.set_model(**PRICES)
    ana.set(**limit)
    gate = Gate()
    provider.default = Reply("Looking.", calls=[Call("echo")], usage=Usage(3000, 0), gate=gate)
    chats = [ana.but(db=connect(), key=str(number)) for number in range(6)]

    with ThreadPoolExecutor(len(chats)) as pool:
        turns = [pool.submit(outcome, chat) for chat in chats]
        try:
            at_once = [turn.result() for turn in islice(as_completed(turns, PATIENCE_SECONDS), 3)]
        finally:
            gate.open()

    assert at_once == [BUDGET_EXCEEDED] * 3
    assert [turn.result() for turn in turns].count("TOOL_LIMIT") == 3
    assert column(db, "select input_tokens from cb_call_log") == [3000] * 6
    assert count(db, "cb_tool_calls", "status = 'OK'") == 3


def test_a_turn_keeps_its_tool_rounds_while_the_budget_lasts(provider, ana, add_tool):
    add_tool(ana, "echo")
    ana.set(daily_token_budget=300)
    provider.default = Reply("Looking.", calls=[Call("echo")], usage=Usage(100, 0))

    turn = ana.say("Hello")

    assert (turn["outcome"], len(turn["tool_calls"]), len(provider.requests)) == ("TOOL_LIMIT", 3, 4)
    assert "Answer the user now" in provider.last.text


@pytest.fixture
def no_log_connection(db, embedded_server):
    """Those that are open stay, and the database takes no more."""
    db.execute("select dblink_disconnect(name) from unnest(dblink_get_connections()) name")
    db.commit()
    with embedded_server.connect("postgres") as admin:
        admin.connection.execute("alter database cbtool allow_connections false")
        yield
        admin.connection.execute("alter database cbtool allow_connections true")


@pytest.mark.embedded_only
def test_with_no_connection_for_the_log_a_budget_allows_no_call_and_other_chatbots_go_on(
    provider, ana, no_log_connection
):
    ana.store("Hello", "Hi")
    ana.set_model(**PRICES)
    for limit in LIMITS:
        ana.set(**limit)
        for spend in (ana.regenerate, ana.summarize, lambda: ask(ana)):
            with refused(BUSY, "budget"):
                spend()
        ana.set(**dict.fromkeys(limit))

    assert provider.requests == []
    assert ana.say("Hello again")["outcome"] == "OK"


def test_little_is_kept_of_a_turn_that_is_over_budget(db, ana):
    ana.set(daily_token_budget=0, prompt="Be kind. " * 1000)

    with refused(BUDGET_EXCEEDED):
        ana.say("Answer me. " * 10_000, p_live=True, p_request_id="r1")

    assert len(repr(db.query("select * from cb_traces"))) < 2000
    assert (count(db, "cb_traces"), count(db, "cb_live_turns"), count(db, "cb_call_log")) == (1, 0, 0)


def log_calls(chat, when, calls=100, status="OK", prices="null, null, null, null"):
    """Each takes 10 tokens in, of which 3 are cached and 2 written, and gives 1 out."""
    chat.db.execute(
        f"""insert into cb_call_log (purpose, chatbot_id, model_id, user_id, status, attempts, duration_ms, created,
                   input_tokens, cached_tokens, cache_write_tokens, output_tokens,
                   price_input, price_output, price_cached, price_cache_write)
            select 'TURN', :bot, :model, 'BO', :status, 1, 1, :created, 10, 3, 2, 1, {prices}
              from generate_series(1, {calls})""",
        bot=chat.bot,
        model=chat.model,
        status=status,
        created=when,
    )
    chat.db.commit()


@pytest.fixture
def ago(db):
    """Gives the moment so many minutes ago. The month began a day ago, whenever the test runs."""
    now = datetime.now(UTC)
    real = db.scalar("select pg_get_functiondef('cb_month_cost.month_start'::regproc)")
    db.connection.execute(
        f"""create or replace function cb_month_cost.month_start() returns timestamptz language sql
            return '{now - timedelta(days=1)}'::timestamptz"""
    )
    db.commit()
    yield lambda minutes: now - timedelta(minutes=minutes)
    db.rollback()
    db.connection.execute(real)
    db.commit()


def month_cost(chat):
    """After a turn, which is refused and so adds no call."""
    with refused(BUDGET_EXCEEDED):
        chat.say("Hello")
    return chat.db.function("cb_month_cost.so_far", "number", p_chatbot_id=chat.bot)


def totalled(db):
    return db.scalar("select coalesce(sum(output_tokens), 0) from cb_call_totals")


@pytest.mark.embedded_only
def test_the_months_totals_cost_what_their_calls_do_at_the_prices_of_then_or_else_of_now(db, provider, ana, ago):
    log_calls(ana, ago(2000))  # Last month.
    log_calls(ana, ago(600))
    log_calls(ana, ago(500), prices="2e6, 4e6, null, null")
    log_calls(ana, ago(400), prices="2e6, 4e6, 1e6, 3e6")
    log_calls(ana.but(model=add_model(db, provider, name="free")), ago(300))
    ana.set_model(**PRICES)
    ana.set(monthly_cost_limit=5800)

    assert (month_cost(ana), totalled(db)) == (1100 + 2400 + 2300, 400)

    ana.set_model(price_cached=5 * 10**6, price_cache_write=7 * 10**6)
    db.call("cb_memory.forget_user", p_user_id="bo")
    db.function("cb_admin.purge_logs", p_older_than_days=0)
    db.commit()
    assert month_cost(ana) == 3500 + 2400 + 2300 == db.scalar("select sum(cost) from cb_priced_calls")

    ana.set(monthly_cost_limit=None)
    db.function("cb_admin.purge_logs", p_older_than_days=0)
    ana.set(monthly_cost_limit=0)
    assert month_cost(ana) == 0


@pytest.mark.embedded_only
def test_totals_leave_out_what_may_still_change_and_last_months_and_wait_for_no_purge(db, connect, ana, ago):
    ana.set_model(**PRICES)
    ana.set(monthly_cost_limit=0)
    log_calls(ana, ago(600))
    assert (month_cost(ana), totalled(db)) == (1100, 100)

    db.execute("update cb_call_totals set counted_until = :last_month", last_month=ago(2000))
    log_calls(ana, ago(500), calls=1, status="RUNNING")  # It was killed.
    log_calls(ana, ago(30), calls=1, status="RUNNING")
    log_calls(ana, ago(20))
    log_calls(ana, ago(-10))
    purging = connect()
    purging.function("cb_admin.purge_logs", p_older_than_days=30)
    assert month_cost(ana) == 302 * 11
    purging.commit()
    assert totalled(db) == 101

    db.execute("delete from cb_call_log where created = :started", started=ago(30))
    db.commit()
    assert (month_cost(ana), totalled(db), count(db, "cb_call_totals")) == (301 * 11, 201, 1)
