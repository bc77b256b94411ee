"""PL/SQL, tables and plain statements that users bring in seed files."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from cbtool.console import note
from cbtool.db.base import Database
from cbtool.deploy import ledger as books
from cbtool.deploy.installer import Installer, installer_for
from cbtool.deploy.ledger import Ledger
from cbtool.deploy.order import in_written_order
from cbtool.deploy.sources import read
from cbtool.errors import CbtoolError
from cbtool.plsql.split import sets_session
from cbtool.units import Unit

WRAPPER_PREFIX = "cb_wrap_"  # Of the functions that are generated for tools. The ledger has them as a seed's.

_AFTER = "sql_after"  # The setting that lists the units which must wait for a seed's rows.
_RAN_FOR = "sql_after ran for"  # The setting that has, for each statement among them, its chatbots' ids by name.


def validate(db: Database, units: Sequence[Unit]) -> None:
    """Raises CbtoolError with a line for each unit that `install` would refuse. Read-only; needs nothing deployed."""
    if not units:
        return
    installer = installer_for(db)
    units = _name_statements(units)
    _prepare(installer, Ledger.read(installer), units)
    refusals = []
    for unit in units:
        try:
            installer.statements(unit)
        except CbtoolError as error:
            refusals.append(str(error))
    if refusals:
        raise CbtoolError("\n".join(dict.fromkeys(refusals)))  # A fault in one unit also fails those that use it.


def install(db: Database, units: Sequence[Unit], after: Sequence[Unit] | None = None) -> list[Unit]:
    """Creates or replaces the units that changed, and returns them.

    A table that exists is never altered, and a plain statement, such as an `insert`, runs only once.
    On the embedded database all this is part of the caller's transaction. On Oracle, DDL commits.
    Units that follow a seed's rows are installed `after` those that precede them.
    """
    if not units:
        return []
    installer = installer_for(db)
    units = _name_statements([*(after or ()), *units])[-len(units) :]
    with installer.lock():
        ledger, tables = Ledger.read(installer), installer.tables()
        ordered = _prepare(installer, ledger, units)
        salt = installer.checksum_salt()
        changed = {u.key for u in units if u.kind != "script" and ledger.checksum(u) != books.checksum(u, salt)}
        changed |= installer.faults([unit for unit in units if ledger.checksum(unit)]).keys()
        statements = {unit.key for unit in units if unit.kind == "script" and not ledger.checksum(unit)}
        affected = installer.affected(changed, ordered)
        # What an `alter session` sets is gone by the next run, so it is set again for the statements that are new.
        due = statements | {unit.key for unit in units if sets_session(unit) and (statements or changed)}
        for unit in ordered:
            if is_wrapper(unit) and unit.key in affected and unit not in units:
                ledger.record_unit(unit, checksum=None)  # It may no longer fit, so it is for its tool to make anew.
            elif unit.key in (due if unit.kind == "script" else affected):
                _apply(installer, ledger, unit, exists=unit.kind == "table" and unit.name in tables)
        keys, known = {unit.key for unit in units}, late_keys(ledger)
        if (late := known - keys if after is None else known | keys) != known:
            ledger.record(books.Entry("setting", _AFTER, source=json.dumps(sorted(late))))
    return [unit for unit in units if unit.key in changed | statements]


def install_late(db: Database, units: Sequence[Unit], after: Sequence[Unit], chatbots: Mapping[str, int]) -> list[Unit]:
    """As `install`. A statement also runs again for a chatbot made anew, since what it wrote went with the old one."""
    if not units:
        return []
    ledger = Ledger.read(installer_for(db))
    entry = ledger.entries.get(f"setting {_RAN_FOR}")
    ran_for = json.loads(entry.source) if entry and entry.source else {}
    for unit in _name_statements([*after, *units])[-len(units) :]:
        if unit.kind == "script":
            earlier = ran_for.get(unit.name, {})
            ran_for[unit.name] = earlier | dict(chatbots)
            if earlier.items() - ran_for[unit.name].items():
                ledger.forget(unit.kind, unit.name)
    ledger.record(books.Entry("setting", _RAN_FOR, source=json.dumps(ran_for, sort_keys=True)))
    return install(db, units, after)


def late_keys(ledger: Ledger) -> set[str]:
    entry = ledger.entries.get(f"setting {_AFTER}")
    return set(json.loads(entry.source)) if entry and entry.source else set()


def is_wrapper(unit: Unit) -> bool:
    return unit.kind == "function" and unit.name.startswith(WRAPPER_PREFIX)


def wrapper_states(installer: Installer, ledger: Ledger) -> dict[str, str]:
    """By tool that has a wrapper: whether that is "valid", "invalid" or "missing"."""
    units = {unit.name: unit for unit in ledger.units("seed") if is_wrapper(unit)}
    faults = installer.faults(list(units.values())) if units else {}
    return {
        tool: faults.get(unit.key, "valid" if ledger.checksum(unit) else "invalid") if unit else "missing"
        for tool, unit in ((tool, units.get(name)) for tool, name in _wrapper_names(installer.db).items())
    }


def drop_unused_wrappers(db: Database) -> None:
    installer = installer_for(db)
    ledger = Ledger.read(installer)
    used = _wrapper_names(db).values()
    if unused := [unit for unit in ledger.units("seed") if is_wrapper(unit) and unit.name not in used]:
        installer.prepare(unused)
        for unit in unused:
            installer.drop(unit)
            ledger.forget(unit.kind, unit.name)


def _wrapper_names(db: Database) -> dict[str, str]:
    rows = db.query("select name, wrapper_name from cb_tools where wrapper_name is not null order by name")
    return {row["name"]: row["wrapper_name"] for row in rows}


def _name_statements(units: Sequence[Unit]) -> list[Unit]:
    """Names each plain statement by its text, so that it is recognised after its file or its line has moved."""
    seen: Counter[str] = Counter()
    named = []
    for unit in units:
        if unit.kind == "script":
            digest = books.checksum(replace(unit, text=unit.text.strip()))[:32]
            seen[digest] += 1
            unit = replace(unit, name=f"{digest}-{seen[digest]}")
        named.append(unit)
    return named


def _prepare(installer: Installer, ledger: Ledger, units: Sequence[Unit]) -> list[Unit]:
    """Tells the installer of the product and of all users' units, and returns the latter in order."""
    product = installer.support_units() + read(installer.choose_options({}, ledger.options()))
    reserved = {unit.name for unit in product}
    counts = Counter(unit.key for unit in units)
    for unit in units:
        if unit.name in reserved:
            raise CbtoolError(f"{unit.path}: the name {unit.name} is taken by cbtool's own objects; choose another.")
        if counts[unit.key] > 1:
            raise CbtoolError(f"{unit.path}: {unit.key} is defined twice; keep one.")
    earlier = [unit for unit in ledger.units("seed", "found") if unit.key not in counts]
    ordered = in_written_order([*earlier, *units])
    installer.prepare(product + ordered)
    return ordered


def _apply(installer: Installer, ledger: Ledger, unit: Unit, exists: bool) -> None:
    known = ledger.entries.get(unit.key)
    if exists and (not known or known.unit().text.split() != unit.text.split()):
        note(f"Table {unit.name} exists already, so its columns and rows were left as they are.")
    if not known and unit.kind != "script":
        ledger.record_unit(unit, checksum=None, origin="found" if exists else "seed")
    installer.apply(unit)
    ledger.record_unit(unit, books.checksum(unit, installer.checksum_salt()), None if known or exists else "seed")
    if not installer.transactional:
        installer.db.commit()
