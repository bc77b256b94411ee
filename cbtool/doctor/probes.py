"""Tries each platform function on a deployed database, of either kind, and says how to mend what fails."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, cast

from cbtool.db.base import Database
from cbtool.db.oracle import OracleDatabase
from cbtool.deploy import ensure_deployed
from cbtool.deploy.status import status
from cbtool.doctor.embedding import try_embedding
from cbtool.doctor.rehearsal import rehearse
from cbtool.errors import CbtoolError
from cbtool.oracle import grants, server
from cbtool.oracle.grants import Endpoint
from cbtool.oracle.options import OracleOptions

APEX_DAILY_REQUESTS = 1000  # Unless an administrator has raised it.

_LONG_TEXT = ('Zoë said "日本語" \\ 😀\n' * 2500)[:40_000]
_HTTP_SECONDS = 10
# PL/SQL's JSON types cannot be bound, so these two are written for each database.
_POST = {
    "oracle": "declare l_response cb_http.t_response; l_result json_object_t := json_object_t(); begin"
    " l_response := cb_http.post(:url, json_object_t.parse(:headers), to_clob('{}'), :seconds, null, LISTENER);"
    " l_result.put('status', l_response.status); l_result.put('error', l_response.reason);"
    " :result := l_result.to_clob; end;",
    "postgres": "select jsonb_build_object('status', status, 'error', reason)"
    " from cb_http.post(:url, :headers, '{}', :seconds, null)",
}
_LISTENER = "cb_listener_t(0, 'OPENAI', null, null, null, 0, null)"
_THROUGH_JSON = {
    "oracle": "declare l_object json_object_t := json_object_t(); begin cb_json.put_text(l_object, 'text', :text);"
    " :result := cb_json.text_of(cb_json.parse_object(l_object.to_clob), 'text'); end;",
    "postgres": "select cb_json.text_of(cb_json.parse_object(jsonb_build_object('text', :text)::text), 'text')",
}
_RAISE_QUOTA = """begin
   apex_instance_admin.set_parameter('MAX_WEBSERVICE_REQUESTS', '100000');
   commit;
end;
/"""


@dataclass(frozen=True)
class Finding:
    state: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""  # Statements for a DBA.


def examine(db: Database, endpoints: Sequence[Endpoint] = ()) -> Iterator[tuple[str, Finding]]:
    """Each check's name and finding, as it is made. It sends no key, and leaves no row behind."""
    if isinstance(db, OracleDatabase):
        problems = server.problems(db)
        yield from (("server", Finding("failed", problem.text, problem.fix)) for problem in problems)
        if not problems:
            yield "server", Finding("ok", f"Oracle {db.connection.version}, with all that a deploy needs.")
        yield "character set", _attempt(partial(_character_set, db))
    try:
        ensure_deployed(db)
    except CbtoolError as error:
        yield "install", Finding("failed", str(error))
        return
    for name, probe in _Probes(db).all(endpoints):
        yield name, _attempt(probe)
        db.rollback()


def _attempt(probe: Callable[[], Finding]) -> Finding:
    try:
        return probe()
    except CbtoolError as error:
        return Finding("failed", str(error))


def _character_set(db: Database) -> Finding:
    name = db.scalar("select value from nls_database_parameters where parameter = 'NLS_CHARACTERSET'")
    return Finding("ok", f"{name}.") if name == "AL32UTF8" else Finding("warning", f"{name} cannot hold all text.")


class _Probes:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.status = status(db)
        self.options = OracleOptions().changed(self.status.options)

    def all(self, endpoints: Sequence[Endpoint]) -> Iterator[tuple[str, Callable[[], Finding]]]:
        yield "install", self.install
        yield "embedding", self.embedding
        yield "long text", self.long_text
        yield "keyword search", self.keyword_search
        yield "log", self.log
        yield "session", self.session
        yield "tools", self.tools
        yield "rehearsal", self.rehearsal
        addresses = [str(endpoint) for endpoint in endpoints]
        addresses = addresses or [row["url"] for row in self.db.query("select url from cb_ai_models order by name")]
        for address in dict.fromkeys(map(_origin, addresses)):
            yield "http", partial(self.http, address)
            if self.options.stream and self.options.apex:  # Streams then take another way, with an ACL of its own.
                yield "stream", partial(self.http, address, streams=True)
        if not addresses:
            yield "http", lambda: Finding("warning", "Not tried, for there is no model: add one, or pass --host.")
        if self.options.apex:
            yield "APEX quota", self.apex_quota

    def install(self) -> Finding:
        if self.status.up_to_date:
            return Finding("ok", f"Release {self.status.release}, {self.status.objects} objects.")
        faults = ", ".join(f"{key} is {state}" for key, state in self.status.faults.items())
        return Finding("failed", f"Run `cbtool deploy`: {faults or 'it has yet to ' + self.status.pending[0]}.")

    def embedding(self) -> Finding:
        uses_model = isinstance(self.db, OracleDatabase) and self.options.embedding == "dbms_vector"
        if uses_model and not server.has_model(cast(OracleDatabase, self.db), self.options.onnx_model):
            return Finding("failed", f"There is no model {self.options.onnx_model}: run `cbtool embed load FILE`.")
        if failure := try_embedding(self.db):
            return Finding("failed", failure)
        if missing := self.status.missing_embeddings:
            return Finding("warning", f"It works, but {missing} rows have no embedding: run `cbtool embed`.")
        return Finding("ok", "384 dimensions.")

    def long_text(self) -> Finding:
        if self._evaluate(_THROUGH_JSON, text=_LONG_TEXT) != _LONG_TEXT:
            return Finding(
                "failed", "40,000 characters with emoji came back from JSON changed; long messages will too."
            )
        return Finding("ok", "40,000 characters with emoji came back from JSON unchanged.")

    def keyword_search(self) -> Finding:
        words = "about returning 42"  # An operator's name, a word with a stem, and neither.
        self.db.function("cb_keyword_search.match_messages", p_thread_id=0, p_query=words)
        self.db.function("cb_keyword_search.match_passages", p_chatbot_id=0, p_query=words)
        if self.options.hybrid_index:
            self.db.function("cb_hybrid_index.search", p_chatbot_id=0, p_query=words)
        return Finding("ok", "The indexes answer.")

    def log(self) -> Finding:
        entry = self.db.function(
            "cb_logger.failure", "number", p_source="doctor", p_message="A test.", p_backtrace=None
        )
        self.db.rollback()
        with self.db.transaction():
            outlived = self.db.execute("delete from cb_log where id = :entry", entry=entry)
        return (
            Finding("ok", "A row outlives a rollback.") if outlived else Finding("failed", "No row could be written.")
        )

    def session(self) -> Finding:
        self.db.call("cb_platform.debug", p_message="cbtool doctor")
        self.db.call("cb_platform.sleep", p_seconds=0.01)
        user = self.db.function("cb_platform.signed_in_user", "varchar2")
        return Finding("ok", f"Debug and sleep work; {user or 'nobody'} is signed in.")

    def tools(self) -> Finding:
        stand_in = "cb_text.paragraphs"  # It has a tool's signature, and no effect.
        result = self.db.function("cb_platform.call_tool", p_function_name=stand_in, p_arguments="1", p_context="2")
        if result != "1\n\n2" or not self._is_tool(stand_in):
            return Finding("failed", "A function could not be found and called by its name.")
        registered = self.db.query(
            "select name, coalesce(wrapper_name, function_name) as function_name from cb_tools order by name"
        )
        if lost := [
            f"{row['name']} ({row['function_name']})" for row in registered if not self._is_tool(row["function_name"])
        ]:
            advice = "`cbtool tool set NAME` says what is missing, and generates a lost wrapper anew."
            return Finding("failed", f"No function for {', '.join(lost)}. {advice}")
        return Finding("ok", f"A call by name works; {len(registered)} registered.")

    def rehearsal(self) -> Finding:
        if report := rehearse(self.db, self.status):
            advice = "If no other check explains it, please send this report, which holds no secret, to the bug tracker"
            return Finding("failed", f"A turn failed. {advice}:\n{report}")
        return Finding("ok", "Whole turns ran in each wire format, with no model, and were rolled back.")

    def http(self, address: str, streams: bool = False) -> Finding:
        endpoint = Endpoint.parse(address)
        headers = json.dumps({"content-type": "application/json"})
        post = _POST | {"oracle": _POST["oracle"].replace("LISTENER", _LISTENER if streams else "null")}
        response = json.loads(self._evaluate(post, url=f"{endpoint}/", headers=headers, seconds=_HTTP_SECONDS))
        if response["status"]:  # With no key and no path, a refusal is all that can come.
            return Finding("ok", f"{endpoint} answers.")
        error = response["error"].rstrip(".")
        failed = f"{endpoint} could not be reached: {error}."
        if "ORA-24247" in error:
            owner = server.schema(cast(OracleDatabase, self.db))
            return Finding(
                "failed",
                failed,
                grants.acls(owner, [endpoint], self.options.proxy, apex=self.options.apex and not streams),
            )
        if "ORA-20001" in error:
            return Finding("failed", failed, _RAISE_QUOTA)
        if any(code in error for code in ("ORA-29024", "ORA-28759", "ORA-29106")):
            advice = "Deploy with --http-wallet system:, or with an auto-login wallet that holds its root certificate."
            return Finding("failed", f"{failed} {advice}")
        return Finding("failed", failed)

    def apex_quota(self) -> Finding:
        used = self.db.scalar("select count(*) from apex_webservice_log where request_date > sysdate - 1")
        detail = f"{used} requests in 24 hours; a workspace gets {APEX_DAILY_REQUESTS} unless that was raised."
        return Finding("ok", detail) if used < APEX_DAILY_REQUESTS * 0.8 else Finding("warning", detail, _RAISE_QUOTA)

    def _is_tool(self, function: str) -> bool:
        return bool(self.db.scalar("select cb_platform.is_tool_function(:name) from dual", name=function))

    def _evaluate(self, statements: dict[str, str], **binds: object) -> str:
        run = self.db.evaluate if isinstance(self.db, OracleDatabase) else self.db.scalar
        return str(run(statements[self.db.dialect], **binds))


def _origin(address: str) -> str:
    """An address that is not a URL stays as it is, for its probe to refuse."""
    try:
        return str(Endpoint.parse(address))
    except CbtoolError:
        return address
