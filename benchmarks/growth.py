"""What each public call costs at ten times its usual size, in the database's processor time."""

import json
from collections.abc import Iterator, Sequence
from itertools import count

from benchmarks.growth_jobs import JOBS, Job, Scene
from benchmarks.growth_owner_jobs import OWNER_JOBS
from benchmarks.lab import Lab
from benchmarks.results import Result, compare
from cbtool.errors import CbtoolError
from tests.support import tools
from tests.support.chat import Chat, add_bot, add_model

# Linear is 10 at most. Sorting, indexes and the processor's caches add a little.
MOST = 15
_ALL = [*JOBS, *OWNER_JOBS]
_ROUNDS = 3
_ENOUGH_SECONDS = 2

# Embedding is linear, and so dear that it would hide all else.
_SET_UP = f"""
create or replace function cb_vector_engine.embed(p_text text) returns vector stable language sql
return '{json.dumps([1] + [0] * 383)}'::vector;
create function processor_seconds() returns float8 language plpython3u as 'import time; return time.process_time()'
"""
_CLOCK = """select processor_seconds() + seconds
              from dblink('cb_platform', 'select processor_seconds()') as log_connection (seconds float8)"""


def chosen(words: Sequence[str]) -> list[Job]:
    """The jobs whose titles hold one of these texts."""
    found = {word: [job for job in _ALL if word.lower() in job.title.lower()] for word in words}
    if unknown := [word for word, jobs in found.items() if not jobs]:
        raise CbtoolError(f'No job of growth has "{unknown[0]}" in its title; see benchmarks/growth_*jobs.py.')
    return [job for job in _ALL if any(job in jobs for jobs in found.values())]


def run(lab: Lab, jobs: Sequence[Job] = ()) -> Iterator[Result]:
    numbers = count()
    with lab.bot() as bot:
        db = bot.db
        tools.install(db)
        db.execute(_SET_UP)
        db.commit()
        bot.turn("This opens the log's connection.")

        def cost(job: Job, size: int) -> float:
            name = f"growth{next(numbers)}"
            model = add_model(db, lab.provider, job.signature, name=name, context_tokens=2_000_000)
            chat = Chat(db, add_bot(db, name, default_model_id=model), model, name.upper())
            return _least_seconds(lab, job, Scene(lab, chat, name, size))

        for job in jobs or _ALL[:: lab.size(1, 12)]:
            usual = lab.size(job.usual, 2)
            small, large = cost(job, usual), cost(job, 10 * usual)
            yield compare(job.title.format(f"{10 * usual:,}"), large, "at a tenth of that", small, MOST)


def _least_seconds(lab: Lab, job: Job, scene: Scene) -> float:
    """Each round is rolled back, so that all have the same job."""
    db, default = scene.chat.db, lab.provider.default
    action = job.prepare(scene)
    db.commit()
    if not lab.quick:
        db.connection.execute("vacuum analyze")
    times: list[float] = []
    while len(times) < lab.size(_ROUNDS, 1) and sum(times) < _ENOUGH_SECONDS:
        start = db.scalar(_CLOCK)
        action()
        times.append(db.scalar(_CLOCK) - start)
        db.rollback()
    lab.provider.default = default
    return min(times)
