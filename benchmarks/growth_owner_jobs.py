"""The console's and the evaluation's calls that `growth` measures."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.growth_jobs import Action, Job, Scene
from cbtool.errors import CbtoolError


def _ask(scene: Scene, action: str, **request: object) -> dict[str, Any]:
    text = json.dumps({"action": action, **request})
    answer = dict(json.loads(scene.chat.db.function("cb_console.handle", p_request=text, p_chatbot=scene.name)))
    if "failure" in answer:
        raise CbtoolError(f"The console refused the job: {answer}")
    return answer


def _with_disliked_replies(scene: Scene) -> Scene:
    scene.with_messages().with_calls().chat.db.execute(
        """update cb_chatbot_conversations set reply_to_id = id - 1, outcome = 'OK', duration_ms = 800, rating = -1
            where chatbot_id = :bot and role = 'assistant'""",
        bot=scene.chat.bot,
    )
    return scene


def _review(scene: Scene) -> Action:
    _with_disliked_replies(scene)

    def action() -> None:
        while (page := _ask(scene, "review", kind="DISLIKED"))["is_sorting"]:
            pass
        _ask(scene, "topic", id=page["topics"][0]["id"])

    return action


def _add_file(scene: Scene) -> Action:
    documents = [{"title": f"Page {n}", "content": scene.text(100, n)} for n in range(scene.size)]
    return partial(_ask, scene, "add_file", filename="pages.csv", documents=documents)


def _documents(scene: Scene) -> Action:
    _add_file(scene)()
    return partial(_ask, scene, "documents", filter="page")


def _with_cases(scene: Scene) -> Scene:
    scene.chat.set(default_model_id=scene.chat.model)
    for n in range(scene.size):
        case = {"name": f"Case {n}", "messages": scene.text(100, n), "contains": "the"}
        scene.procedure("cb_evaluation.save_case", p_case=json.dumps(case))()
    return scene


def _run(scene: Scene) -> None:
    db = scene.chat.db
    run_id = db.function("cb_evaluation.start_run", "number", p_chatbot_id=scene.chat.bot)
    while db.function("cb_evaluation.run_next", p_run_id=run_id):
        pass
    db.function("cb_evaluation.report", p_run_id=run_id)


def _run_in_the_console(scene: Scene) -> None:
    run_id = _ask(scene, "start_run")["run_id"]
    while _ask(scene, "run_next", run_id=run_id)["waiting"]:
        pass


def _over_cases(action: Callable[[Scene], object]) -> Callable[[Scene], Action]:
    return lambda scene: partial(action, _with_cases(scene))


def _versions(scene: Scene) -> Action:
    for n in range(scene.size):
        scene.chat.set(prompt=scene.text(2000, n))
    return scene.function("cb_evaluation.prompt_versions")


OWNER_JOBS = [
    Job(
        "The console's overview of {} messages and calls",
        1000,
        lambda s: partial(_ask, _with_disliked_replies(s), "overview", days=31),
    ),
    Job("The console's review of {} messages, half of them disliked", 200, _review),
    Job("The console's upload of a file of {} documents", 100, _add_file),
    Job("The console's list of documents, among {}", 100, _documents),
    Job("The console's list of {} cases", 50, _over_cases(partial(_ask, action="workbench"))),
    Job("The console's run of {} cases", 20, _over_cases(_run_in_the_console)),
    Job("An evaluation of {} cases, with its report", 20, _over_cases(_run)),
    Job("An evaluation's `list_cases` of {}", 50, lambda s: _with_cases(s).function("cb_evaluation.list_cases")),
    Job("An evaluation's `prompt_versions` of {}", 20, _versions),
]
