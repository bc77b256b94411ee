"""Compares a seed with the database, and only then writes the difference."""

from dataclasses import replace
from itertools import chain

from cbtool.catalog import cases, chatbots, images, knowledge, models, tools
from cbtool.catalog.settings import CHATBOTS, MODELS, TOOLS
from cbtool.catalog.table import Change, about, apply
from cbtool.console import counted, note
from cbtool.db.base import Database
from cbtool.deploy import user_code
from cbtool.deploy.installer import installer_for
from cbtool.errors import CbtoolError
from cbtool.progress import progress_bar
from cbtool.seed import console_edits
from cbtool.seed.reading import ChatbotSeed, Seed
from cbtool.units import Unit


def write_seed(db: Database, seed: Seed, dry_run: bool = False, overwrite: bool = False) -> list[str]:
    """Commits, unless it is a dry run. Returns a line for each change. Only `overwrite` undoes the console's edits."""
    if db.dialect != "oracle":
        seed = _without_oracles(seed)
    with tools.tidying(db):
        user_code.validate(db, [*seed.units, *seed.units_after])
        with about(seed.path):
            of_models, of_chatbots = _plan(db, seed)
        of_chatbots += console_edits.plan(db, seed, may_overwrite=overwrite or dry_run)
        lines, of_tools = _install_code(db, seed, dry_run)
        with progress_bar([*of_models, *of_tools, *of_chatbots], "Seeding") as steps:
            lines += apply(steps, dry_run)
        if dry_run:  # The rows that it needs were not written.
            return lines + _untried(seed.units_after)
        ids = {name: int(CHATBOTS.get(db, name)["id"]) for name in seed.chatbots}
        lines += _lines(user_code.install_late(db, seed.units_after, seed.units, ids), dry_run)
        db.commit()
        return lines


def _without_oracles(seed: Seed) -> Seed:
    for what in [*seed.oracle_files, *(f"tool {name}" for name in seed.oracle_tools)]:
        note(f"Left out {what}, which is marked as Oracle-only.")
    left_out = {unit for units in seed.oracle_files.values() for unit in units}
    return replace(
        seed,
        units=[unit for unit in seed.units if unit not in left_out],
        units_after=[unit for unit in seed.units_after if unit not in left_out],
        tools={name: tool for name, tool in seed.tools.items() if name not in seed.oracle_tools},
        chatbots={
            name: replace(bot, tools=bot.tools and [tool for tool in bot.tools if tool not in seed.oracle_tools])
            for name, bot in seed.chatbots.items()
        },
    )


def _plan(db: Database, seed: Seed) -> tuple[list[Change], list[Change]]:
    of_models, of_chatbots = [], []
    for name, settings in seed.models.items():
        with about(f'model "{name}"'):
            of_models += models.plan(db, name, settings)
    for name, settings in seed.models.items():
        with about(f'model "{name}"'):
            of_models += models.plan_fallback(db, name, settings, seed.models)
    for name, columns in seed.tools.items():
        tools.completed(db, name, columns)
    for name, chatbot in seed.chatbots.items():
        with about(f'chatbot "{name}"'):
            of_chatbots += _plan_chatbot(db, seed, name, chatbot)
    return of_models, [*of_chatbots, models.check(db)]


def _plan_chatbot(db: Database, seed: Seed, name: str, chatbot: ChatbotSeed) -> list[Change]:
    changes = CHATBOTS.plan(db, name, chatbot.columns)
    if chatbot.default_model is not None:
        if chatbot.default_model and chatbot.default_model not in seed.models:
            MODELS.get(db, chatbot.default_model, also=seed.models)
        changes += chatbots.plan_default_model(db, name, chatbot.default_model or None)
    changes += chatbots.plan_limit_check(db, name, chatbot.columns)
    if chatbot.tools is not None:
        for tool in chatbot.tools:
            if tool not in seed.tools:
                TOOLS.get(db, tool, also=seed.tools)
        changes += tools.plan_enabled(db, name, chatbot.tools)
    changes += images.plan(db, name, chatbot.images)
    if chatbot.documents is not None:
        changes += knowledge.plan(db, name, chatbot.documents, lambda row: bool(row["source"] == seed.source))
    if chatbot.cases is not None:
        changes += chain.from_iterable(cases.plan(db, name, chatbot.cases, seed.source).values())
    return changes


def _install_code(db: Database, seed: Seed, dry_run: bool) -> tuple[list[str], list[Change]]:
    """The SQL and the wrappers. On Oracle DDL commits, so a tool is read before it, unless it names what that makes."""
    brought = {unit.name for unit in seed.units}
    early = {name: given for name, given in seed.tools.items() if not tools.names_any(given, brought)}
    later = {name: given for name, given in seed.tools.items() if name not in early}
    with about(seed.path):
        definitions = [tools.define(db, name, given) for name, given in early.items()]
        for definition in definitions:
            if not definition.generated:
                definition.install(db)
    if dry_run and not installer_for(db).transactional:
        changes = [change for definition in definitions for change in definition.plan(db)]
        for name, given in later.items():  # But for what would be derived.
            changes += TOOLS.plan(db, name, tools.completed(db, name, given)[1])
        return _untried(seed.units), changes

    installed = user_code.install(db, seed.units)
    lines = _lines(installed, dry_run)
    with about(seed.path):
        definitions += [tools.define(db, name, given) for name, given in later.items()]
        generated = [what for definition in definitions for what in definition.install(db)]
    for name in tools.outdated(db, {unit.name for unit in installed}):
        if name not in seed.tools:
            try:
                definition = tools.define(db, name, {})
                generated += definition.install(db)
                definitions.append(definition)
            except CbtoolError as error:
                note(f"A tool that this file does not hold no longer works; change or remove it. {error}")
    lines += [f"{'Would generate' if dry_run else 'Generated'} {what}" for what in generated]
    return lines, [change for definition in definitions for change in definition.plan(db)]


def _lines(installed: list[Unit], dry_run: bool) -> list[str]:
    lines = [f"{'Would install' if dry_run else 'Installed'} {u.key}" for u in installed if u.kind != "script"]
    if count := len(installed) - len(lines):
        lines.append(f"{'Would run' if dry_run else 'Ran'} {counted(count, 'statement')}")
    return lines


def _untried(units: list[Unit]) -> list[str]:
    return [f"Would install what is new or changed in {file}" for file in dict.fromkeys(unit.path for unit in units)]
