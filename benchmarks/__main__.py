"""`python -m benchmarks`: runs the benchmarks, and prints their results as a Markdown table."""

import os
import platform
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import click

from benchmarks import growth
from benchmarks.lab import Inputs, open_lab
from benchmarks.results import Result, table
from cbtool.console import note
from cbtool.errors import CbtoolError

# Each is a module with `run(lab) -> Iterator[Result]`.
NAMES = (
    "turn", "crowd", "search", "knowledge", "billing", "locomo",
    "clients", "live", "console", "loading", "growth", "startup",
)  # fmt: skip
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--locomo", type=_FILE, help="LoCoMo's JSON file.")
@click.option("--mtrag", type=_FILE, help="MTRAG's tasks, as docs/benchmarks.md describes the file.")
@click.option("--xquad", type=_FILE, help="XQuAD's paragraphs and questions, likewise.")
@click.option("--multilingual", type=click.Path(exists=True, path_type=Path), help="A model's folder, for XQuAD.")
@click.option("--job", "words", multiple=True, metavar="TEXT", help="Of growth, only the jobs with this in the title.")
@click.option("--quick", is_flag=True, help="Use tiny sizes, which show only that the benchmarks work.")
def main(names: tuple[str, ...], words: tuple[str, ...], quick: bool, **inputs: Path | None) -> None:
    """Run the named benchmarks, or all of them."""
    results: list[Result] = []
    try:
        jobs = growth.chosen(words)
        with open_lab(quick, Inputs(**inputs)) as lab:
            for name in names or (("growth",) if jobs else NAMES):
                note(f"Running {name}.")
                run = partial(growth.run, jobs=jobs) if name == "growth" else import_module(f"benchmarks.{name}").run
                for result in run(lab):
                    note(f"  {result.measure}: {result.result}")
                    results.append(replace(result, met=None) if quick else result)
    except CbtoolError as error:
        raise click.ClickException(str(error)) from error
    finally:
        if results:  # Also after a failure or Ctrl-C, as they may have taken long.
            click.echo(
                f"On the embedded database (PostgreSQL), not Oracle: {os.cpu_count()} cores, {platform.system()} "
                f"{platform.machine()}, Python {platform.python_version()}."
                f"{' Quick sizes, which say nothing of the targets.' if quick else ''}\n\n{table(results)}"
            )


if __name__ == "__main__":
    main()
