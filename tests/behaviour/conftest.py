import pytest

from tests.support import seeded_code, tools
from tests.support.chat import SIGNATURES, new_chat

LOGS = ("cb_call_log", "cb_call_totals", "cb_log", "cb_note_locks", "cb_traces", "cb_user_locks")


@pytest.fixture
def ana(db, provider):
    return new_chat(db, provider)


@pytest.fixture
def bo(ana):
    """Another user of the same chatbot."""
    return ana.but(user="bo")


@pytest.fixture(params=SIGNATURES)
def signature(request):
    return request.param


@pytest.fixture
def chat(db, provider, signature):
    """As `ana`, once for each adapter."""
    return new_chat(db, provider, signature)


@pytest.fixture(scope="module")
def installed_tools(open_connection):
    with open_connection() as db, db.transaction():
        seeded_code.remove_all(db)  # An earlier test may have seeded the same tools.
    with tools.installed(open_connection):
        yield


@pytest.fixture
def add_tool(installed_tools, db):
    db.execute("delete from test_effects")
    db.commit()
    return tools.add_tool


@pytest.fixture
def snapshot(db, data_tables):
    """Reads every row of the product's tables, without the logs unless asked."""

    def read(logs=False):
        tables = [table for table in data_tables if logs or table not in LOGS]
        return {table: sorted(db.query(f"select * from {table}"), key=repr) for table in tables}

    return read
