"""Sets of documents, and of questions whose evidence is known, for the knowledge benchmark."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, product
from pathlib import Path

from benchmarks.faq import FAQ
from cbtool.errors import CbtoolError

_PARTS = ("pump", "valve", "fan", "belt", "door seal", "filter", "heater", "hinge", "motor", "sensor")
_MACHINES = [f"{name} {kind}" for name, kind in product(("Ash", "Elm", "Fir", "Oak"), ("washer", "dryer", "oven"))]


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]  # Titles of documents.
    earlier: tuple[str, ...] = ()  # Questions and replies in turn.
    words: str = ""  # What the passage must hold.


@dataclass(frozen=True)
class Trial:
    measure: str
    questions: list[Question]
    target: float | None  # With none, it is to do as well as the cosine alone.
    top: int = 5


@dataclass(frozen=True)
class Collection:
    documents: dict[str, str]
    trials: list[Trial]
    language: str = "en"  # Of the documents. Only LangChain is told.


def part_numbers(count: int) -> Collection:
    """One long price list, in which only its number tells a part from many others."""
    codes = [f"KT-{3001 + 17 * number}" for number in range(count)]
    lines = (
        f"Part {code} is the {part} of the {machine}. It costs {20 + number % 70} euros. A technician should fit it."
        for number, (code, part, machine) in enumerate(zip(codes, cycle(_PARTS), cycle(_MACHINES)))
    )

    def asked(hyphen: str) -> list[Question]:
        evidence = frozenset({"Parts"})
        return [Question(f"How much is part {code.replace('-', hyphen)}?", evidence, (), code) for code in codes[::4]]

    trials = [Trial("Part numbers", asked("-"), 1), Trial("Part numbers without the hyphen", asked(""), 1)]
    return Collection({"Parts": "\n\n".join(lines)}, trials)


def faq(count: int) -> Collection:
    documents = {question: f"Q: {question}\nA: {answer}" for question, answer, _ in FAQ[:count]}

    def asked(which: slice) -> list[Question]:
        return [Question(text, frozenset({question})) for question, _, ways in FAQ[:count] for text in ways[which]]

    kinds = {"Reworded FAQ questions": slice(1), "FAQ questions that avoid the entry's words": slice(1, None)}
    return Collection(
        documents, [Trial(kind, asked(which), None, top) for kind, which in kinds.items() for top in (1, 5)]
    )


def mtrag(path: Path) -> Collection:
    data = json.loads(path.read_bytes())
    tasks = [
        (task["conversation"], Question(task["turns"][-1], frozenset(task["evidence"]), tuple(task["turns"][-5:-1])))
        for task in data["tasks"]
    ]
    follow_ups = [(conversation, question) for conversation, question in tasks if question.earlier]

    def changes() -> Iterator[Question]:
        for number, (conversation, question) in enumerate(tasks):
            if not question.earlier:
                others = [other for name, other in follow_ups if name != conversation]
                before = others[(number + len(others) // 2) % len(others)]
                yield Question(question.text, question.evidence, before.earlier[-2:])

    trials = [
        Trial("Follow-ups (MTRAG)", [question for _, question in follow_ups], 0.93),
        Trial("After a change of subject (MTRAG)", list(changes()), 0.93),
    ]
    return Collection(data["documents"], trials)


def xquad(path: Path, written_in: str, asked_in: tuple[str, ...], target: float, remark: str = "") -> Collection:
    data = json.loads(path.read_bytes())
    trials = [
        Trial(
            f"XQuAD, `{language}` questions on `{written_in}` text{remark}",
            [Question(item["question"], frozenset({str(number)})) for number, item in enumerate(data[language])],
            target,
        )
        for language in asked_in
    ]
    return Collection({str(number): item["text"] for number, item in enumerate(data[written_in])}, trials, written_in)


@contextmanager
def reading(path: Path, form: str = "that docs/benchmarks.md describes") -> Iterator[None]:
    """Names the file that the user brought, if what is read from it has another shape."""
    try:
        yield
    except (ValueError, LookupError, TypeError) as error:
        raise CbtoolError(f"{path} is not in the form {form} ({error!r}).") from error
