"""Blocks with their declarations and handlers, and whole routines."""

from collections.abc import Iterable, Set

from cbtool.plsql import datatypes as dt
from cbtool.plsql import symbols as sym
from cbtool.plsql import syntax as ast
from cbtool.plsql.resolve.expressions import dotted
from cbtool.translate import effects
from cbtool.translate.aliases import Aliases
from cbtool.translate.bulk import PIPED
from cbtool.translate.expressions import is_fixed
from cbtool.translate.gathering import Gathering
from cbtool.translate.spelling import at, literal, private_schema, quoted, routine_text
from cbtool.translate.statements import UNNAMED, exception_text


class Blocks(Gathering):
    opened: Set[object] = frozenset()  # The cursors that the routine reads with `open` and `fetch` alone.

    def private_parts(self, declarations: list[ast.Node]) -> list[str]:
        """Creates the types and the routines among the declarations, and those nested in them."""
        nodes = [node for declaration in declarations for node in declaration.walk()]
        routines = [node for node in nodes if isinstance(node, ast.Routine) and node.body]
        self.types |= {node.type.name: node for node in nodes if isinstance(node, ast.RecordType | ast.CollectionType)}
        self.nested |= {n.target for n in routines if n not in declarations and isinstance(n.target, sym.Routine)}
        typed = (node for node in nodes if isinstance(node, ast.TypeName))
        rows = {node.type: node for node in typed if node.type.family == "record" and not node.type.name}
        self.rows = {row: f'{private_schema(self.unit.name)}."row:{number}"' for number, row in enumerate(rows)}
        types = [*map(self.declared_type, [*rows.values(), *self.types.values()])]
        promises = [each for n in routines if isinstance(n.target, sym.Routine) for each in self.promises(n.target)]
        return [*types, *map(self.routine, routines), *promises]

    def declared_type(self, node: ast.Node) -> str:
        """Creates a record type, or the type of a collection's entries."""
        if node.type.element:
            name = self.entry_type(node, node.type)
            parts: Iterable[tuple[str, dt.Type]] = (("k", node.type.index or dt.INTEGER), ("v", node.type.element))
        else:
            name, parts = self.type_name(node, node.type), node.type.fields
        return f"create type {name} as ({', '.join(f'{quoted(n)} {self.type_name(node, each)}' for n, each in parts)})"

    def check_package_level(self, declarations: list[ast.Node]) -> None:
        for node in declarations:
            if isinstance(node, ast.Variable) and not (node.constant and node.default):
                self.unsupported(node, "a package variable", "pass it as a parameter, or keep it in a table")
            if isinstance(node, ast.Variable) and node.default:
                self.value(node.default, node.type)
                names_unit = any(getattr(each, "name", "") == "$$plsql_unit" for each in node.default.walk())
                if not is_fixed(node.default) or (names_unit and self.unit.kind == "package"):
                    self.unsupported(node, "a package constant whose value is not fixed", "make it a function")
            elif not isinstance(node, ast.Routine):
                self._declaration(node)

    # Routines

    def heading(self, node: ast.Routine, routine: sym.Routine, name: str) -> str:
        """All of `create function` up to its code."""
        if {"map member", "order member", "constructor"} & set(node.modifiers):
            self.unsupported(node, "this kind of function")
        if "member" in node.modifiers and not routine.result:
            self.unsupported(node, "a member procedure", "make it a function that returns a new object")
        parameters = ["self jsonb"] if "member" in node.modifiers else []
        defaults = False
        for parameter in routine.parameters:
            if parameter.writable and routine.result:
                self.unsupported(node, "a function with an `out` parameter", "make it a procedure")
            datatype = self.type_name(node, parameter.type)
            text = f"{'inout ' if parameter.writable else ''}{quoted(parameter.name)} {datatype}"
            if parameter.default:
                text, defaults = f"{text} default {self.value(parameter.default, parameter.type)}", True
            elif defaults:  # PostgreSQL wants one for each parameter that follows.
                text += f" default plsql.raise_error(6550, {literal(f'{parameter.name} is missing')})::{datatype}"
            parameters.append(text)
        returns = f" returns {self.type_name(node, routine.result)}" if routine.result else ""
        return f"create or replace {node.kind} {name}({', '.join(parameters)}){returns} language plpgsql as "

    def routine(self, node: ast.Routine, name: str | None = None) -> str:
        routine = node.target
        assert isinstance(routine, sym.Routine) and node.body
        self.variables, self.cursors = {}, {}
        heading = self.heading(node, routine, name or self.routine_name(routine))
        self.variables = {parameter.target: quoted(parameter.name) for parameter in node.parameters}
        entry = ""
        for parameter in routine.parameters:
            variable = quoted(parameter.name)
            if parameter.kind == "out":
                entry += f"{variable} := {self.initial(node, parameter.type) or 'null'}; "
            elif routine.public and parameter.type.family == "varchar2":
                entry += f"if octet_length({variable}) not between 1 and {dt.MAX_VARCHAR2_BYTES} then "
                entry += f"{variable} := plsql.fit({variable}, {dt.MAX_VARCHAR2_BYTES}); end if; "
            elif routine.public and parameter.type.family == "clob" and not parameter.writable:
                entry += f"if {variable} = '' then {variable} := null; end if; "
        self.result = routine.result
        is_piped = "pipelined" in node.properties
        self.plain_return = f"return {PIPED};" if is_piped else "return;"
        code = self.outermost(node.body) + self.plain_return * is_piped
        hidden = self.hidden_variables() + "".join(self.waiting_declaration(each.target) for each in node.parameters)
        if is_piped and routine.result:
            hidden += f"{PIPED} {self.type_name(node, routine.result)} := '{{}}'; "
        return heading + routine_text(f"declare {hidden}begin {at(node)}{entry}{code} {self.joined_outputs()}end")

    def outermost(self, block: ast.Block) -> str:
        for value in Aliases(self.analysis).shared_changes(block):
            advice = "finish a value before it is put into another, and `clone` one that is taken out"
            self.unsupported(value, f"changing {dotted(value)}, which other JSON may also hold,", advice)
        self.needs = set()
        self.counts_rows = any(isinstance(n, ast.Attribute) and dotted(n.base) == "sql" for n in block.walk())
        opened = {node.cursor.target for node in block.walk() if isinstance(node, ast.OpenCursor)}
        self.opened = opened - {node.source.target for node in block.walk() if isinstance(node, ast.CursorLoop)}
        self.gather_in(block)
        return self.block(block)

    def hidden_variables(self) -> str:
        return '"$rows" numeric; "$rows by index" numeric[]; ' if self.counts_rows else ""

    # Blocks

    def block(self, node: ast.Block, before: ast.Statement | None = None) -> str:
        declarations = "".join(at(each) + self._declaration(each) for each in node.declarations)
        self._check_handlers(node, before)
        return f"declare {declarations} begin {self.statements(node.statements)}{self._handlers(node.handlers)} end;"

    def _declaration(self, node: ast.Node) -> str:
        match node:
            case ast.Variable():
                datatype = self.type_name(node, node.type)
                value = self.value(node.default, node.type) if node.default else self.initial(node, node.type)
                required = " not null" if node.not_null else ""
                name, waiting = self.variable(node.target, node.name), self.waiting_declaration(node.target)
                return f"{name} {datatype}{required}{f' := {value}' if value else ''}; {waiting}"
            case ast.Cursor(target=sym.Cursor() as cursor) if cursor in self.opened:
                portal, found, rows = self.cursors[cursor] = self.temporary(), self.temporary(), self.temporary()
                return f"{portal} refcursor; {found} boolean; {rows} numeric;"
            case ast.Pragma(name="autonomous_transaction"):
                self.unsupported(node, "an autonomous transaction")
            case ast.RefCursorType():
                self.type_name(node, node.type)
        return ""

    def _handlers(self, handlers: list[ast.Handler]) -> str:
        bodies = [[each for each in h.statements if each is not effects.rollback_in(h)] for h in handlers]
        if all(len(body) == 1 and isinstance(body[0], ast.RaiseStatement) and not body[0].exception for body in bodies):
            return ""  # Whoever catches the error rolls back, so the subtransaction can be spared.
        outer, self.handler = self.handler, str(handlers[0].line) + "_" + str(handlers[0].column)
        code, trace = f'"$code{self.handler}"', f'"$trace{self.handler}"'
        branches = "".join(
            f"{at(handler)}elsif {self._catches(handler, code)} then {self.statements(body)}"
            for handler, body in zip(handlers, bodies, strict=True)
        )
        tracing = (
            f"get stacked diagnostics {trace} = pg_exception_context; " if f"trace{self.handler}" in self.needs else ""
        )
        self.handler = outer
        return (
            f" exception when others then declare {code} integer := plsql.error_code(sqlstate, sqlerrm); {trace} text; "
            f"begin {tracing}if {code} is null then raise; {branches} else raise; end if; end;"
        )

    def _catches(self, handler: ast.Handler, code: str) -> str:
        for name in handler.exceptions:
            if isinstance(name.target, sym.Opaque):
                self.unsupported(name, name.target.name)
        tests = (
            f"{code} = {each.code}"
            if each.code
            else f"sqlerrm = {literal(f'ORA-{UNNAMED:05}: {exception_text(each)}')}"
            for each in effects.caught(handler) or []
        )
        return " or ".join(tests) or "true"

    def _check_handlers(self, node: ast.Block, before: ast.Statement | None) -> None:
        for handler in node.handlers:
            if rollback := effects.rollback_in(handler):
                self._check_savepoint(node, before, handler, rollback)
            elif (
                self.analysis.of_all(node.statements).late & effects.sources(handler)
                and not self.analysis.of_all(handler.statements).always_raises
            ):
                what = "a handler that carries on after its block has written (Oracle would keep those writes)"
                self.unsupported(
                    handler, what, "begin the block with `savepoint x;`, and the handler with `rollback to x;`"
                )

    def _check_savepoint(
        self, node: ast.Block, before: ast.Statement | None, handler: ast.Handler, rollback: ast.Rollback
    ) -> None:
        """Rolling back to the savepoint must undo just what PostgreSQL undoes: the whole block."""
        name = rollback.savepoint
        statements = (
            [before, *node.statements] if isinstance(before, ast.Savepoint) and before.name == name else node.statements
        )
        start = next(
            (n for n, each in enumerate(statements) if isinstance(each, ast.Savepoint) and each.name == name), None
        )
        if (
            start is None
            or (ahead := self.analysis.of_all(statements[:start])).writes
            or ahead.raises & effects.sources(handler)
        ):
            self.unsupported(rollback, "this `rollback`", f"make `savepoint {name};` the first statement of its block")
        if name in self.analysis.of_all(statements[start + 1 :]).savepoints:
            self.unsupported(
                rollback, f"a savepoint that is set again inside its block ({name})", "give each its own name"
            )
        if self.analysis.of_all(handler.statements[: handler.statements.index(rollback)]).writes:
            self.unsupported(rollback, "a `rollback` that follows a write in its handler", "roll back first")
