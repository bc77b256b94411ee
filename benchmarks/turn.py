"""A turn, against the least that one could cost and against LangChain."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.lab import USER, Bot, Lab
from benchmarks.results import Result, compare, medians


@contextmanager
def busy_bot(lab: Lab, common: str = "") -> Iterator[Bot]:
    """A chatbot with 1,000 chunks, whose user has 1,000 summarized messages."""
    with lab.bot() as bot:
        lab.corpus.add_messages(bot.db, bot.id, [USER], lab.size(1000, 20), common)
        lab.corpus.add_chunks(bot.db, bot.id, lab.size(1000, 20), common)
        yield bot
        found = bot.db.query(
            "select distinct json_array_length(recalled::json) as recalled, json_array_length(sources::json) as sources"
            " from cb_traces"
        )
        assert found == [{"recalled": 10, "sources": 5}], f"Not every turn did all its work: {found}"


def question(lab: Lab, number: int) -> str:
    """The round's question, for which the provider gets the round's reply ready."""
    lab.provider.default = lab.corpus.text(f"reply {number}", 150)
    return lab.corpus.text(f"question {number}", 100)


def run(lab: Lab) -> Iterator[Result]:
    from benchmarks.langchain_chat import langchain_chat

    rounds, least = lab.size(150, 2), "two embeddings and one HTTP call"
    with busy_bot(lab) as bot, langchain_chat(bot, lab.provider.base_url) as chat:
        ours, floor, theirs = medians(
            rounds,
            lambda n: bot.turn(question(lab, n)),
            lambda n: _floor(lab, bot, question(lab, n)),
            lambda n: chat(question(lab, n)),
        )
    measure = f"Median turn, with {lab.size(1000, 20):,} summarized messages and as many chunks"
    yield compare(measure, ours, least, floor, at_most=1.6)
    yield compare("The same turn", ours, "LangChain", theirs, at_most=0.8)

    common = question(lab, 0)
    with busy_bot(lab, common) as bot:
        ours, floor = medians(rounds, lambda _: bot.turn(common), lambda _: _floor(lab, bot, common))
    yield compare("The same, with each word of the question in a third of those", ours, least, floor, at_most=1.8)


def _floor(lab: Lab, bot: Bot, text: str) -> None:
    status = bot.db.scalar(
        "select (cb_http.post(:url, '{}', :body, 60, null)).status,"
        " cb_vector_engine.embed(:question) <=> cb_vector_engine.embed(:reply) as distance",
        url=lab.provider.url(),
        body=json.dumps({"model": "scripted", "messages": [{"role": "user", "content": text}]}),
        question=text,
        reply=lab.provider.default,
    )
    bot.db.commit()
    assert status == 200
