"""How recall and knowledge search grow with ten times the rows, and what a vector index gains and loses."""

from collections.abc import Callable, Iterator
from statistics import mean
from typing import NamedTuple

from benchmarks.lab import USER, Bot, Lab
from benchmarks.results import Result, compare, duration, medians, seconds
from cbtool.deploy import deploy


def run(lab: Lab) -> Iterator[Result]:
    yield _recall(lab)
    yield from _knowledge(lab)


def _recall(lab: Lab) -> Result:
    def search(bot: Bot) -> Callable[[int], object]:
        return lambda n: bot.search("cb_memory.search_messages", lab.corpus.text(n, 100), p_user_id=USER)[9]

    size = lab.size(1000, 20)
    with lab.bot() as small, lab.bot() as large:
        lab.corpus.add_messages(small.db, small.id, [USER], size)
        lab.corpus.add_messages(large.db, large.id, [USER], 10 * size)
        before, after = medians(lab.size(50, 2), search(small), search(large))
    return compare(f"Recall in a thread of {10 * size:,} messages", after, f"of {size:,}", before, at_most=10)


def _knowledge(lab: Lab) -> Iterator[Result]:
    size = lab.size(10_000, 20)
    with lab.bot() as small, lab.bot() as large:
        bots = {size: small, 10 * size: large}
        for count, bot in bots.items():
            lab.corpus.add_chunks(bot.db, bot.id, count)
        exact, exact_nearest = (_measure(lab, search, small, large) for search in (_passages, _nearest))
        yield compare(
            f"Knowledge search over {10 * size:,} chunks", exact[1].time, f"over {size:,}", exact[0].time, at_most=10
        )

        builds = [seconds(deploy, bot.db, {"vector_index": True}) for bot in bots.values()]
        indexed, nearest = (_measure(lab, search, small, large) for search in (_passages, _nearest))
        for n, count in enumerate(bots):
            measure = f"Over {count:,} chunks, with `--vector-index`"
            yield compare(measure, indexed[n].time, "without", exact[n].time, 0.3 if n else None)
            yield compare("Its vector half alone", nearest[n].time, "without", exact_nearest[n].time, None)
            recall = _share(indexed[n].found, exact[n].found)
            yield Result(
                f"That index's recall (its deploy took {duration(builds[n])})",
                f"{_share(nearest[n].found, exact_nearest[n].found):.3f} of the 10 nearest vectors; "
                f"{recall:.3f} of the 5 passages",
                "the exact search",
                target="0.95",
                met=recall >= 0.95,
            )


class _Searches(NamedTuple):
    time: float  # The median.
    found: list[set[str]]  # For each query.


def _measure(lab: Lab, search: Callable[[Bot, str], set[str]], *bots: Bot) -> list[_Searches]:
    found: list[list[set[str]]] = [[] for _ in bots]

    def recorded(bot: Bot, results: list[set[str]]) -> Callable[[int], object]:
        return lambda n: results.append(search(bot, lab.corpus.text(n, 100)))

    return list(map(_Searches, medians(lab.size(40, 2), *map(recorded, bots, found)), found))


def _passages(bot: Bot, query: str) -> set[str]:
    return {passage["text"] for passage in bot.search("cb_knowledge.search", query)}


def _nearest(bot: Bot, query: str) -> set[str]:
    sql = (
        "select chunk_text from cb_document_chunks order by embedding <=> (select cb_vector_engine.embed(:q)) limit 10"
    )
    return {row["chunk_text"] for row in bot.db.query(sql, q=query)}


def _share(found: list[set[str]], wanted: list[set[str]]) -> float:
    return mean(len(some & every) / len(every) for some, every in zip(found, wanted, strict=True))
