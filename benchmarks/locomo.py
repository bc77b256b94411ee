"""Evidence recall on LoCoMo (Maharana et al., 2024). Its licence keeps it out of the project: the user brings it."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from statistics import mean
from typing import Any

from benchmarks.lab import Bot, Lab
from benchmarks.questions import reading
from benchmarks.results import Result
from cbtool.errors import CbtoolError

_TARGET = 0.78
_ADVERSARIAL = 5  # The category of questions that have no answer.


@dataclass(frozen=True)
class Question:
    user: str
    text: str
    evidence: set[int]  # Ids of messages.


def run(lab: Lab) -> Iterator[Result]:
    if not lab.inputs.locomo:
        yield Result("Evidence recall on LoCoMo", "not run: pass `--locomo FILE`")
        return
    with lab.bot() as bot:
        with reading(lab.inputs.locomo, "of LoCoMo's locomo10.json"):
            questions = load(bot, json.loads(lab.inputs.locomo.read_bytes()))
        if not questions:
            raise CbtoolError(f"{lab.inputs.locomo} holds no question with evidence.")
        ours, cosine, keywords = (recall(bot, questions, ranking) for ranking in (as_a_turn, by_cosine, by_keywords))
    for k in ours:
        yield Result(
            f"Evidence recall@{k} on LoCoMo, {len(questions):,} questions",
            f"{ours[k]:.3f}",
            f"cosine alone: {cosine[k]:.3f}; keywords alone: {keywords[k]:.3f}",
            target=f"{_TARGET}" if k == 10 else "",
            met=ours[k] >= _TARGET if k == 10 else None,
        )


def load(bot: Bot, samples: list[dict[str, Any]]) -> list[Question]:
    """Stores each conversation as a summarized thread, and returns the questions that have evidence."""
    questions = []
    for number, sample in enumerate(samples):
        user = f"READER{number}"
        ids = dict(_store(bot, user, sample["conversation"]))
        for asked in sample["qa"]:
            evidence = {ids[label] for label in _labels(" ".join(asked["evidence"])) if label in ids}
            if evidence and asked["category"] != _ADVERSARIAL:
                questions.append(Question(user, asked["question"], evidence))
    bot.db.commit()
    return questions


def recall(bot: Bot, questions: list[Question], ranking: Callable[[Bot, Question], list[int]]) -> dict[int, float]:
    """For k of 5 and 10, the mean share of a question's evidence that is among the first k messages."""
    ranked = [(ranking(bot, question), question.evidence) for question in questions]
    return {k: mean(len(evidence.intersection(ids[:k])) / len(evidence) for ids, evidence in ranked) for k in (5, 10)}


def as_a_turn(bot: Bot, question: Question) -> list[int]:
    return [found["id"] for found in bot.search("cb_memory.search_messages", question.text, p_user_id=question.user)]


def by_cosine(bot: Bot, question: Question) -> list[int]:
    rows = bot.db.query(
        "select id from cb_chatbot_conversations where user_id = :reader"
        " order by message_embedding <=> (select cb_vector_engine.embed(:question)) limit 10",
        reader=question.user,
        question=question.text,
    )
    return [row["id"] for row in rows]


def by_keywords(bot: Bot, question: Question) -> list[int]:
    thread = bot.db.scalar("select id from cb_threads where user_id = :reader", reader=question.user)
    matches = bot.db.function("cb_keyword_search.match_messages", p_thread_id=thread, p_query=question.text)
    return [found["id"] for found in json.loads(matches)]


def _store(bot: Bot, user: str, conversation: dict[str, Any]) -> Iterator[tuple[tuple[int, int], int]]:
    """Gives each turn's label and its message's id."""
    for session in sorted(int(key[8:]) for key in conversation if re.fullmatch(r"session_\d+", key)):
        began = datetime.strptime(conversation[f"session_{session}_date_time"], "%I:%M %p on %d %B, %Y")
        for position, turn in enumerate(conversation[f"session_{session}"]):
            message_id = bot.db.scalar(
                "insert into cb_chatbot_conversations (chatbot_id, user_id, role, message, is_summarized, created)"
                " values (:bot, :reader, :role, :message, 'Y', :created) returning id",
                bot=bot.id,
                reader=user,
                role="user" if turn["speaker"] == conversation["speaker_a"] else "assistant",
                message=f"{turn['speaker']}: {turn['text']}",
                created=began.replace(tzinfo=UTC) + timedelta(seconds=position),
            )
            yield _labels(turn["dia_id"])[0], message_id


def _labels(text: str) -> list[tuple[int, int]]:
    return [(int(session), int(turn)) for session, turn in re.findall(r"D:?(\d+):(\d+)", text)]
