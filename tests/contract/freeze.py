"""`make release-dump`: freezes this release's public names and a small, well-used database in `releases/`.

Run it just before a release. The files of a release that is out must never change.
"""

import gzip
import subprocess
import tempfile
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import click

from cbtool import __version__
from cbtool.deploy import deploy, user_code
from cbtool.embedded.postgres import Server
from cbtool.plsql import split_units
from tests.contract.surface import surface
from tests.support.asking import PNG, attach
from tests.support.chat import insert, new_chat, update
from tests.support.console import ask, dislike
from tests.support.provider import ScriptedProvider, call

RELEASES = Path(__file__).with_name("releases")
_USERS_CODE = """
create table stock (item varchar2(20 char), units number);
insert into stock (item, units) values ('mug', 7);
create or replace function count_mugs(p_arguments in clob, p_context in clob) return clob is
   l_units number;
begin
   select s.units into l_units from stock s where s.item = 'mug';
   return l_units || ' mugs';
end count_mugs;
/
"""
_NOTE = "---\nname: Allergy\ndescription: What Ana cannot eat\ntype: user\n---\nAna is allergic to walnuts."


def use(db, provider):
    """Leaves rows in every table."""
    user_code.install(db, split_units(_USERS_CODE, "stock.sql"))
    db.call("cb_admin.use_embedding_model")
    ana = new_chat(db, provider, "ANTHROPIC", long_term_memory="Y", summary_max_length=100, image=b"logo")
    ana.set(monthly_cost_limit=100)
    ana.set_model(price_input=3, price_output=15)
    tool = insert(db, "cb_tools", name="count_mugs", description="Counts mugs.", function_name="count_mugs")
    insert(db, "cb_chatbot_tools", chatbot_id=ana.bot, tool_id=tool)
    insert(db, "cb_chatbot_images", chatbot_id=ana.bot, image=b"mug", image_definition="A blue mug")
    insert(db, "cb_documents", chatbot_id=ana.bot, title="Returns", content="Return anything within 30 days.")

    provider.script(call("memory_create", path="/memories/allergy.md", file_text=_NOTE), "Noted.")
    ana.say("I am allergic to walnuts. Grüße 😀")
    provider.script("Ana cannot eat walnuts, and said so at once. " * 3, "Ana cannot eat walnuts.")
    ana.summarize()
    for _ in range(100):  # Enough for the next turn to keep their total.
        logged = {"chatbot_id": ana.bot, "model_id": ana.model, "model_name": "anthropic", "purpose": "TURN"}
        logged |= {"attempts": 1, "duration_ms": 900}
        earlier = datetime.now(UTC) - timedelta(minutes=2)
        insert(db, "cb_call_log", **logged, status="OK", input_tokens=500, output_tokens=50, created=earlier)
    db.commit()
    provider.script(call("count_mugs"), "We have 7 blue mugs.")
    ana.say("How many mugs are left?", p_attachment_ids=attach(ana, "mug.png", PNG))
    ana.archive()
    _improve(ana, provider)
    # What a turn leaves when its connection is killed.
    live = {"chatbot_id": ana.bot, "user_id": "BO", "request_id": "1", "state": "WRITING", "text": "We have"}
    insert(db, "cb_live_turns", **live, expires=datetime(2026, 1, 1, tzinfo=UTC))

    db.execute("select set_config('cbtool.embedding_model', 'missing', true)")
    insert(db, "cb_chatbot_conversations", chatbot_id=ana.bot, role="user", message="Not embedded, and so logged.")
    update(db, "cb_ai_models", ana.model, url="https://llm.example.com/v1/messages")


def _improve(ana, provider):
    """The owner reviews a thumbs-down in the console, and runs a case."""
    provider.script("I do not know.", "Within 30 days.")
    dislike(ana.but(user="bo"), "How long may I keep a mug?", "It should know.")
    owner = partial(ask, ana, model="anthropic")
    owner("review", kind="DISLIKED")
    owner("save_case", case={"name": "Returns", "messages": ["Can I return a mug?"], "contains": "30 days"})
    owner("run_next", run_id=owner("start_run")["run_id"])


def dump():
    with tempfile.TemporaryDirectory() as home:
        server = Server(Path(home).resolve())
        try:
            server.start()
            with server.connect() as db, ScriptedProvider() as provider:
                deploy(db)
                use(db, provider)
                db.execute("update _yoyo_log set username = 'cbtool', hostname = 'localhost'")
                db.commit()
            return subprocess.run([server.programs() / "pg_dump", db.url], check=True, stdout=subprocess.PIPE).stdout
        finally:
            server.stop()


if __name__ == "__main__":
    RELEASES.mkdir(exist_ok=True)
    (RELEASES / f"{__version__}.txt").write_text("".join(f"{line}\n" for line in surface()), encoding="utf-8")
    (RELEASES / f"{__version__}.sql.gz").write_bytes(gzip.compress(dump(), mtime=0))
    click.echo(f"Froze release {__version__} in {RELEASES}.")
