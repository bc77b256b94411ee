"""The benchmarks still run, and their sums are right. No timing is asserted."""

import json

import pytest
from click.testing import CliRunner

from benchmarks.__main__ import main
from benchmarks.growth import chosen
from benchmarks.lab import refuse_hidden_failures
from benchmarks.prompt_cache import billed_tokens
from benchmarks.results import compare, table
from cbtool.errors import CbtoolError

pytestmark = pytest.mark.embedded_only

FILLER = [{"speaker": "Bo", "dia_id": f"D1:{n}", "text": f"It rained on day {n}."} for n in range(2, 14)]
LOCOMO = [
    {
        "conversation": {
            "speaker_a": "Ana",
            "session_1_date_time": "1:56 pm on 8 May, 2023",
            "session_1": [{"speaker": "Ana", "dia_id": "D1:1", "text": "My parrot is called Kiwi."}, *FILLER],
        },
        "qa": [
            {"question": "What is the parrot called?", "evidence": ["D1:1"], "category": 1},
            {"question": "What is the cat called?", "evidence": ["D1:1"], "category": 5},
            {"question": "Will it snow?", "evidence": [], "category": 3},
        ],
    }
]
MTRAG = {
    "documents": {"a": "Parrots live for 50 years.", "b": "Kettles boil water."},
    "tasks": [
        {"conversation": "1", "turns": ["What do parrots eat?", "Seeds.", "How long do they live?"], "evidence": ["a"]},
        {"conversation": "2", "turns": ["What does a kettle do?"], "evidence": ["c"]},
    ],
}
XQUAD = {language: [{"text": "Kiwi 1998", "question": "Kiwi?"}] for language in ("en", "de", "zh")}


def request(*blocks):
    """Each block is so many tokens, and a breakpoint if negative."""
    content = [{"text": "four" * abs(size), **({"cache_control": {}} if size < 0 else {})} for size in blocks]
    return {"messages": [{"role": "user", "content": content}]}


def test_every_benchmark_runs_at_its_quick_size(tmp_path):
    options = ["--quick"]
    for name, data in {"locomo": LOCOMO, "mtrag": MTRAG, "xquad": XQUAD}.items():
        (tmp_path / name).write_text(json.dumps(data))
        options += [f"--{name}", str(tmp_path / name)]

    result = CliRunner().invoke(main, options, catch_exceptions=False)

    rows = [line for line in result.stdout.splitlines() if line.startswith("|")]
    assert result.exit_code == 0
    assert {row.count("|") for row in rows} == {7}
    measures = ["HTTP call", "LangChain", "other threads", "Recall in", "Knowledge search", "index's recall", "CLASSIC"]
    measures += ["resending", "a second", "memory", "Loading", "--help", "nothing to do", "first word", "live replies"]
    measures += ["Overview", "backlog", "in a third", "at a tenth"]
    assert [measure for measure in measures if measure not in result.stdout] == []
    assert "not Oracle" in result.stdout
    assert all(row.endswith("|  |") for row in rows[2:]), "A quick run judges no target."
    assert "recall@5 on LoCoMo, 1 questions | 1.000 | cosine alone: 1.000; keywords alone: 1.000" in result.stdout
    assert "Follow-ups (MTRAG), hit@5 of 1 | 1.000 | LangChain's hybrid search: 1.000" in result.stdout
    assert "change of subject (MTRAG), hit@5 of 1 | 0.000 | LangChain's hybrid search: 0.000" in result.stdout


def test_growths_jobs_are_chosen_by_their_titles():
    assert [job.title for job in chosen(["PURGE", "purge_logs", "widget's upload"])] == [
        "The widget's upload of {} bytes",
        "`purge_logs` of {} rows",
    ]
    with pytest.raises(CbtoolError, match='has "juggling" in its title'):
        chosen(["purge", "juggling"])


def test_a_target_that_is_missed_is_marked():
    rows = table([compare("Slow", 0.021, "floor", 0.01, at_most=2), compare("Fast", 2, "floor", 1, at_most=2)])

    assert rows.splitlines()[2:] == [
        "| Slow | 21.0 ms | floor: 10.0 ms | 2.10× | at most 2× | **no** |",
        "| Fast | 2.0 s | floor: 1.0 s | 2.00× | at most 2× | yes |",
    ]


def test_figures_are_refused_when_work_failed_unseen(db):
    refuse_hidden_failures(db)
    db.execute("insert into cb_log (source, message) values ('cb_embedding', 'No model.')")

    with pytest.raises(CbtoolError, match="No model"):
        refuse_hidden_failures(db)


@pytest.mark.parametrize(
    ("requests", "billed"),
    [
        ([(2000, 10), (2000, 10)], 2 * 2010),
        ([(-2000, 10), (-2000, 30)], 2500 + 10 + 200 + 30),
        ([(-1000, 10), (-1000, 10)], 2 * 1010),  # Too short to be cached.
        ([(-2000,), (2000, -100)], 2500 + 200 + 125),  # Found by looking back.
        ([(-2000,), (2000, *[1] * 18, -1)], 2500 + 200 + 1.25 * 19),
        ([(-2000,), (2000, *[1] * 19, -1)], 2500 + 1.25 * 2020),  # Too far back.
        ([(1, -2000), (2, -2000)], 1.25 * 4003),  # A change voids all that follows it.
        ([(2000, -1), (2000, -2)], 1.25 * 4003),  # Entries are written only at breakpoints.
    ],
)
def test_input_is_billed_by_anthropics_cache_rules(requests, billed):
    assert billed_tokens(request(*blocks) for blocks in requests) == pytest.approx(billed)
