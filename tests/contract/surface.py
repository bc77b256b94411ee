"""All that users' code and scripts may rely on, as lines. A compatible change only adds lines."""

import inspect
import re
from dataclasses import fields
from importlib import import_module
from pathlib import Path

import click
from starlette.routing import Route

import cbtool
from cbtool.cli.main import main
from cbtool.deploy.sources import Options, render
from cbtool.paths import resource
from cbtool.plsql import syntax as ast
from cbtool.plsql.catalog import Catalog
from cbtool.public import PACKAGES
from cbtool.web.app import Site

# A new table or view says that it is internal with `-- Internal` in its file, as a package does.
_INTERNAL = ("cb_deployments", "cb_call_totals", "cb_note_locks", "cb_user_locks", "cb_live_messages")


def surface():
    site = Site(**dict.fromkeys(field.name for field in fields(Site)))
    return [
        *database_lines(render(Options())),
        *command_lines(main),
        *route_lines(site.app().routes),
        *ords_lines((resource("apex_export") / "ords_module.sql").read_text(encoding="utf-8")),
        *(line for package in _python_packages() for line in python_lines(package)),
    ]


def database_lines(units):
    catalog = Catalog(units)
    for unit in sorted(units, key=lambda unit: unit.key):
        if unit.kind == "package" and unit.name in PACKAGES:
            for declaration in catalog.resolve(unit).items[0].declarations:
                yield from _declaration_lines(unit.name, declaration)
        elif unit.name in _INTERNAL or "-- Internal" in unit.text:
            continue
        elif unit.kind == "table":
            yield from _table_lines(catalog.resolve(unit).items[0])
        elif unit.kind == "view":
            for name, held in catalog.lookup(unit.name).row.fields:
                length = f"({held.length}{' char' * held.in_chars})" if held.length else ""
                yield f"view {unit.name}.{name} {held.family}{length}"


def _declaration_lines(package, node):
    name = f"{package}.{node.name}" if hasattr(node, "name") else None
    if isinstance(node, ast.Routine):
        # The parameters that a caller must pass tell overloads apart, and may not grow.
        heading = f"{node.kind} {name}({', '.join(each.name for each in node.parameters if not each.default)})"
        yield f"{heading} return {node.result.type.family}" if node.result else heading
        for position, each in enumerate(node.parameters, 1):
            yield f"{heading} {position}: {each.name} {each.mode or 'in'} {each.datatype.type.family}"
            if each.default:
                yield f"{heading} {position}: default {_literals(each.default)}"
    elif isinstance(node, ast.ExceptionDeclaration):
        yield f"exception {name}"
    elif isinstance(node, ast.Variable):
        yield f"constant {name} {_literals(node.default)}"


def _literals(expression):
    numbers = [part.text for part in expression.walk() if isinstance(part, ast.Number | ast.Boolean)]
    texts = [repr(part.value) for part in expression.walk() if isinstance(part, ast.String)]
    return " ".join(numbers + texts) or "null"


def _table_lines(table):
    columns = [each for each in table.elements if isinstance(each, ast.ColumnDefinition)]
    required = [
        column.name
        for column in columns
        if not column.default and any(getattr(each.rule, "required", False) for each in column.constraints)
    ]
    yield f"table {table.name} needs {', '.join(required) or 'nothing'}"
    yield from (f"table {table.name}.{column.name} {column.type.family}" for column in columns)


def commands(command, path="cbtool", parent=None):
    """The context of the command, and of each one below it."""
    context = click.Context(command, parent, path, terminal_width=110, **command.context_settings)
    yield context
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, name), name, context)


def command_lines(root):
    for context in commands(root):
        parameters, path = context.command.params, path_of(context)
        needed = [
            each.opts[0] if isinstance(each, click.Option) else "ARGUMENT" for each in parameters if each.required
        ]
        yield " ".join([path, *(["needs", *needed] if needed else [])])
        for position, _ in enumerate((each for each in parameters if isinstance(each, click.Argument)), 1):
            yield f"{path} argument {position}"
        for option in (each for each in parameters if isinstance(each, click.Option)):
            values = [""] if option.is_flag else [f" {value}" for value in getattr(option.type, "choices", ["VALUE"])]
            yield from (f"{path} {flag}{value}" for flag in option.opts + option.secondary_opts for value in values)


def path_of(context):
    return f"{path_of(context.parent)} {context.info_name}" if context.parent else context.info_name


def route_lines(routes, prefix=""):
    for route in routes:
        if isinstance(route, Route):
            yield from (f"route {method} {prefix}{route.path}" for method in sorted(route.methods))
        elif route.routes:
            yield from route_lines(route.routes, prefix + route.path)
        else:
            yield f"route GET {prefix}{route.path}/"


def ords_lines(script):
    [base] = re.findall(r"p_base_path\s*=> '([^']*)'", script)
    [method] = re.findall(r"ords\.define_handler\([^;]*p_method\s*=> '(\w+)'", script)
    yield from (f"ords {method} {base}{route}" for route in re.findall(r"define_route\('([^']*)'", script))
    for header in re.findall(r"define_chat_header\('([^']*)'", script):
        yield f"ords {method} {base}chat reads the header {header}"


def _python_packages():
    root = Path(cbtool.__file__).parent
    for folder in sorted(file.parent for file in root.rglob("__init__.py")):
        yield import_module(".".join(folder.relative_to(root.parent).parts))


def python_lines(package):
    """Each name that the package's `__init__.py` exports, and how to call those that it lists in `__all__`."""
    listed = getattr(package, "__all__", ())
    for name in sorted(listed or (name for name, value in vars(package).items() if _is_own(package, name, value))):
        path, value = f"python {package.__name__}.{name}", getattr(package, name)
        yield path
        if listed and inspect.isfunction(value.__init__ if inspect.isclass(value) else value):
            yield from _signature_lines(path, inspect.signature(value).parameters.values())


def _is_own(package, name, value):
    if name.startswith("_") or name in ("TYPE_CHECKING", "UNKNOWN"):  # These two only come along with a star import.
        return name == "__version__"
    home = getattr(value, "__module__", "") + "."
    return name.isupper() or (package is not cbtool and home.startswith(package.__name__ + "."))


def _signature_lines(path, parameters):
    needed = [each.name for each in parameters if each.default is each.empty and "VAR" not in each.kind.name]
    yield f"{path} needs {', '.join(needed) or 'nothing'}"
    for position, each in enumerate(parameters, 1):
        place = f"{path} {'by name' if each.kind is each.KEYWORD_ONLY else position}: {each.name}"
        yield place
        if isinstance(each.default, str | int | None):
            yield f"{place} default {each.default}"
