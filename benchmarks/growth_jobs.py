"""The public calls that `growth` measures, each with what makes its job larger."""

import base64
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from benchmarks.lab import Lab
from cbtool.errors import CbtoolError
from tests.support.asking import PNG
from tests.support.chat import SIGNATURES, Chat
from tests.support.provider import Call, Reply, call
from tests.support.tools import add_tool

Action = Callable[[], object]
LIVE: dict[str, Any] = {"p_live": True, "p_request_id": "live"}


@dataclass(frozen=True)
class Scene:
    """A chatbot, a model and a user of the job's own."""

    lab: Lab
    chat: Chat
    name: str
    size: int

    def text(self, length: int, seed: object = 0) -> str:
        return self.lab.corpus.text(seed, length)

    def function(self, name: str, **arguments: object) -> Action:
        return partial(self.chat.db.function, name, p_chatbot_id=self.chat.bot, **arguments)

    def procedure(self, name: str, **arguments: object) -> Action:
        return partial(self.chat.db.call, name, p_chatbot_id=self.chat.bot, **arguments)

    def served(self, function: str, **arguments: object) -> Action:
        """cb_web and cb_rest raise nothing; but a refusal would be measured in place of the job."""

        def action() -> None:
            answer = json.loads(self.chat.db.function(function, p_chatbot=self.name, **self.user, **arguments))
            if "failure" in answer or answer.get("status", 200) >= 400:
                raise CbtoolError(f"{function} refused the job: {answer}")

        return action

    def widget(self, **request: object) -> Action:
        return self.served("cb_web.handle", p_request=json.dumps(request))

    def turn(self, *replies: Reply | str, message: str = "What now?", **arguments: object) -> Action:
        def action() -> None:
            self.lab.provider.script(*replies)
            self.chat.turn(message, **arguments)

        return action

    def tool(self, name: str = "echo", number: int = 0, schema: object = None) -> str:
        """Tools' names are unique in the database."""
        own = f"{self.name}_{number}"
        add_tool(self.chat, own, schema, function_name=f"test_tools.{name}")
        return own

    def fill(self, statement: str) -> "Scene":
        """The statement has the rows `n` to select from, one for each unit of size."""
        rows = f"generate_series(1, {self.size}) n"
        self.chat.db.execute(f"{statement} from {rows}", bot=self.chat.bot, who=self.chat.user)
        return self

    def with_messages(self, summarized: str = "N") -> "Scene":
        """Indexing the words of summarized ones takes long, so only jobs that need those ask for them."""
        self.chat.store("Hello")
        return self.fill(
            f"""insert into cb_chatbot_conversations (chatbot_id, user_id, thread_id, role, message, is_summarized)
                select :bot, :who, (select id from cb_threads where chatbot_id = :bot),
                       (array['user', 'assistant'])[n % 2 + 1], 'Where is order ' || n || ', with the boots?',
                       '{summarized}'"""
        )

    def with_notes(self) -> "Scene":
        self.chat.set(long_term_memory="Y")
        return self.fill(
            """insert into cb_notes (chatbot_id, user_id, path, content, name, note_type)
               select :bot, :who, n || '.md', repeat('A fact. ', 100), 'Fact ' || n, 'user'"""
        )

    def with_calls(self) -> "Scene":
        return self.fill(
            """insert into cb_call_log (purpose, chatbot_id, user_id, thread_id, status, attempts, duration_ms,
                                        input_tokens, output_tokens, price_input, price_output, created)
               select 'TURN', :bot, :who || n % 500, 1, 'OK', 1, 1, 100, 10, 1, 2,
                      now() - (now() - date_trunc('month', now(), 'UTC')) * random()"""
        )

    @property
    def user(self) -> dict[str, Any]:
        return {"p_user_id": self.chat.user}


@dataclass(frozen=True)
class Job:
    title: str  # With a place for the size.
    usual: int
    prepare: Callable[[Scene], Action]
    signature: str = "OPENAI"


def _many_calls(scene: Scene, **arguments: Any) -> Action:
    tool = scene.tool()
    return scene.turn(Reply(calls=[Call(tool, {"text": str(n)}) for n in range(scene.size)]), **arguments)


def _many_rounds(scene: Scene) -> Action:
    tool = scene.tool()
    scene.chat.set(max_tool_rounds=scene.size)
    return scene.turn(*(call(tool, text=scene.text(200, n)) for n in range(scene.size)))


def _many_tools(scene: Scene) -> Action:
    return scene.turn(call([scene.tool(number=n) for n in range(scene.size)][-1]))


def _long_list(scene: Scene) -> Action:
    item = {"type": "object", "properties": {"n": {"type": "integer"}}}
    tool = scene.tool(schema={"type": "object", "properties": {"items": {"type": "array", "items": item}}})
    return scene.turn(call(tool, items=[{"n": n} for n in range(scene.size)]))


def _under_a_cost_limit(scene: Scene) -> Action:
    scene.chat.set_model(price_input=1, price_output=2)
    scene.with_calls().chat.set(monthly_cost_limit=10**6, daily_token_budget=10**9)
    scene.chat.say("This has the month's calls added up, as earlier turns would have.")
    return scene.turn()


def _picture(scene: Scene) -> bytes:
    return bytes(PNG) + bytes(range(250)) * (scene.size // 250)


def _turn_with_file(scene: Scene) -> Action:
    arguments = {"p_chatbot_id": scene.chat.bot, "p_filename": "a.png", "p_content": _picture(scene), **scene.user}
    file = scene.chat.db.function("cb_conversation.add_attachment", "number", **arguments)
    return scene.turn(p_attachment_ids=str(int(file)))


def _ask(scene: Scene) -> Action:
    fields = {f"field{n}": {"type": "integer"} for n in range(scene.size)}
    schema = json.dumps({"type": "object", "properties": fields, "required": list(fields)})
    scene.lab.provider.default = json.dumps(dict.fromkeys(fields, 1))
    return scene.function("cb_agent.ask", p_model_id=scene.chat.model, p_message="Fill it in.", p_json_schema=schema)


def _summary(scene: Scene) -> Action:
    chat = scene.with_messages().chat
    return partial(chat.db.call, "cb_agent.create_summary", p_model_id=chat.model, p_bot_id=chat.bot, **scene.user)


def _archive(scene: Scene) -> Action:
    chat = scene.with_messages().chat
    return partial(chat.db.call, "cb_conversation.archive_chat", p_id_chat_bot=chat.bot, **scene.user)


def _forget(scene: Scene, shared: str = "N") -> Action:
    scene.chat.set(shared_thread=shared)
    _archive(scene)()
    return partial(scene.chat.db.call, "cb_memory.forget_user", **scene.user)


def _conversations(scene: Scene) -> Action:
    scene.fill(
        """insert into cb_chatbot_conversations (chatbot_id, user_id, conversation_key, role, message)
           select :bot, :who, 'key' || n, 'user', 'Hello'"""
    )
    return scene.function("cb_conversation.list_conversations", **scene.user)


def _document(scene: Scene, piece: Callable[[Scene, int], str]) -> Action:
    pieces: list[str] = []
    length = 0
    while length < scene.size:
        pieces.append(piece(scene, len(pieces)))
        length += len(pieces[-1])
    return scene.procedure("cb_knowledge.add_document", p_title="Guide", p_content="".join(pieces)[: scene.size])


def _sync(scene: Scene, again: bool = False) -> Action:
    documents = json.dumps([{"title": f"Page {n}", "content": scene.text(400, n)} for n in range(scene.size)])
    action = scene.procedure("cb_knowledge.sync_documents", p_source="wiki", p_documents=documents)
    if again:
        action()
    return action


def _remove_document(scene: Scene) -> Action:
    _document(scene, _SHAPES["with headings"])()
    return scene.procedure("cb_knowledge.remove_document", p_title="Guide")


def _search(scene: Scene, passages: int, length: int = 100, limit: int = 5) -> Action:
    scene.lab.corpus.add_chunks(scene.chat.db, scene.chat.bot, scene.lab.size(passages, 10))
    return scene.function("cb_knowledge.search", p_query=scene.text(length), p_limit=limit)


def _embed_all(scene: Scene) -> Action:
    db = scene.with_messages().chat.db
    db.execute("update cb_chatbot_conversations set message_embedding = null where chatbot_id = :id", id=scene.chat.bot)

    def action() -> None:
        while db.function("cb_admin.fill_embeddings", "number", p_limit=50):
            pass

    return action


def _purge(scene: Scene) -> Action:
    scene.chat.db.execute("delete from cb_call_log; delete from cb_traces")
    return partial(scene.with_calls().chat.db.function, "cb_admin.purge_logs", p_older_than_days=0)


_SHAPES: dict[str, Callable[[Scene, int], str]] = {
    "with headings": lambda scene, n: f"## Café {n}\n\n{scene.text(600, n)}\n\n{scene.text(300, -n)}\n\n",
    "on one line": lambda scene, n: f"Café {scene.text(600, n)} ",
    "as one table": lambda scene, n: f"| {n} | Café | {scene.text(60, n)} |\n" if n != 1 else "|---|---|---|\n",
    "in Japanese": lambda scene, n: f"返品は{n}日以内に受け付けます。",
}

JOBS = [
    Job("A turn with a message of {} characters", 50_000, lambda s: s.turn(message=s.text(s.size))),
    Job("A turn with a reply of {} characters", 100_000, lambda s: s.turn(s.text(s.size))),
    *(
        job
        for wire in SIGNATURES
        for job in (
            Job(
                f"A streamed reply of {{}} characters, `{wire}`", 10_000, lambda s: s.turn(s.text(s.size), **LIVE), wire
            ),
            Job(f"A reply with {{}} tool calls, `{wire}`", 200, _many_calls, wire),
            Job(f"A streamed reply with {{}} tool calls, `{wire}`", 200, partial(_many_calls, **LIVE), wire),
        )
    ),
    Job("A turn of {} tool rounds", 5, _many_rounds),
    Job("A turn with {} tools", 20, _many_tools),
    Job("A tool's argument and result of {} characters", 20_000, lambda s: s.turn(call(s.tool(), text=s.text(s.size)))),
    Job("A tool's argument that lists {} objects", 200, _long_list),
    Job("A turn with {} notes", 20, lambda s: s.with_notes().turn()),
    Job("A turn after {} summarized messages", 300, lambda s: s.with_messages("Y").turn()),
    Job("A turn after {} messages that await a summary", 200, lambda s: s.with_messages().turn()),
    Job("A turn under a cost limit, after {} calls this month", 10_000, _under_a_cost_limit),
    Job("A turn with a file of {} bytes", 1_000_000, _turn_with_file),
    Job("`ask`, with a schema of {} fields", 100, _ask),
    Job("`create_summary` of {} messages", 200, _summary),
    Job(
        "`history` of {} messages",
        1000,
        lambda s: s.with_messages().function("cb_conversation.history", p_limit=s.size, **s.user),
    ),
    Job(
        "The widget's history of {} messages", 1000, lambda s: s.with_messages().widget(action="history", limit=s.size)
    ),
    Job(
        "The widget's upload of {} bytes",
        1_000_000,
        lambda s: s.widget(action="attach", filename="a.png", base64=base64.b64encode(_picture(s)).decode()),
    ),
    Job("`archive_chat` of {} messages", 1000, _archive),
    Job(
        "`clear_conversation` of {} messages",
        1000,
        lambda s: s.with_messages().procedure("cb_conversation.clear_conversation", **s.user),
    ),
    Job("`list_conversations` of {}", 100, _conversations),
    Job(
        "`search_messages` among {}",
        300,
        lambda s: s.with_messages("Y").function("cb_memory.search_messages", p_query=s.text(100), **s.user),
    ),
    Job("`list_notes` of {}", 20, lambda s: s.with_notes().function("cb_memory.list_notes", **s.user)),
    Job("`forget_user` with {} messages", 1000, _forget),
    Job("`forget_user` with {} messages on a shared thread", 1000, partial(_forget, shared="Y")),
    *(
        Job(f"`add_document` of {{}} characters, {shape}", 200_000, partial(_document, piece=piece))
        for shape, piece in _SHAPES.items()
    ),
    Job("`remove_document` of {} characters", 200_000, _remove_document),
    Job("`sync_documents` of {} new documents", 200, _sync),
    Job("`sync_documents` of {} unchanged documents", 200, partial(_sync, again=True)),
    Job("Knowledge `search` among {} passages", 100, lambda s: _search(s, s.size)),
    Job("Knowledge `search` for a text of {} characters", 10_000, lambda s: _search(s, 100, length=s.size)),
    Job("Knowledge `search` for {} results", 20, lambda s: _search(s, 300, limit=s.size)),
    Job("REST chat with {} characters", 1000, lambda s: s.served("cb_rest.chat", p_text=s.text(s.size))),
    Job("REST knowledge with {} characters", 5000, lambda s: s.served("cb_rest.knowledge", p_text=s.text(s.size))),
    Job("`fill_embeddings` of {} rows, in batches", 500, _embed_all),
    Job("`purge_logs` of {} rows", 10_000, _purge),
]
