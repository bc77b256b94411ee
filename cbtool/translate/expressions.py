"""Expressions, and calls of the routines that PL/SQL itself declares."""

import re
from abc import abstractmethod

from cbtool.plsql import datatypes as dt
from cbtool.plsql import symbols as sym
from cbtool.plsql import syntax as ast
from cbtool.plsql.resolve.expressions import dotted
from cbtool.translate import formats
from cbtool.translate.functions import Functions, is_char, shared_type, written_number
from cbtool.translate.json import KINDS
from cbtool.translate.spelling import SCALARS, literal, private_schema, quoted

_DATE_PARTS = ("year", "month", "day", "hour", "minute", "second")
_PARTS = {  # What `extract` can take from each type.
    "date": _DATE_PARTS[:3],
    "timestamp": _DATE_PARTS,
    dt.TIMESTAMP_TZ.family: _DATE_PARTS,
    dt.MONTHS.family: _DATE_PARTS[:2],
    dt.INTERVAL.family: _DATE_PARTS[2:],
}
_PURE = frozenset(
    {"chr", "unistr", "lower", "upper", "length", "replace", "substr", "lpad", "rpad", "to_clob", "to_char", "to_date"}
    | {"power", "ln", "exp", "sqrt", "round", "trunc", "ceil", "floor", "numtodsinterval"}
)
_WORDS = {"^=": "<>", "~=": "<>", "!=": "<>"}


class Expressions(Functions):
    @abstractmethod
    def query(self, node: ast.Query, columns: list[dt.Type] | None = None) -> str: ...

    def expression(self, node: ast.Expr) -> str:
        if node in self.bound:
            return self.bound[node]
        match node:
            case ast.Identifier() | ast.Member() | ast.Bind() | ast.Call() | ast.Attribute():
                return self._reference(node)
            case ast.Number(text=text):
                return text if node.type == dt.INTEGER else f"{text.rstrip('df')}::{SCALARS[node.type.family]}"
            case ast.String(value=text):
                return f"{literal(text) if text else 'null'}::text"
            case ast.Null():
                return "null::text"
            case ast.Boolean(text=text):
                return text
            case ast.DatetimeLiteral(kind=kind, text=text):
                if not formats.is_moment_literal(kind, text):
                    self.refuse(node, f"Oracle does not take {literal(text)} as a {kind} literal (ORA-01861)")
                return f"{literal(text)}::{SCALARS[node.type.family]}"
            case ast.IntervalLiteral(text=text, unit=unit):
                interval = formats.interval_literal(text, [word for word in unit.split() if word in _DATE_PARTS])
                return interval or self.refuse(
                    node, f"Oracle does not take {literal(text)} as this interval (ORA-01867)"
                )
            case ast.Unary(operator="not" | "-" | "+"):
                return f"({node.operator} {self.operand(node.operand, node.type)})"
            case ast.Binary():
                return self._binary(node)
            case ast.Case():
                return self._case(node)
            case ast.Cast():
                return self._cast(node)
            case ast.FromCall():
                return self._from_call(node)
            case ast.Subquery():
                return f"({self.query(node.query)})"
            case ast.Window() | ast.WithinGroup():
                return self._windowed(node)
            case ast.AtTimeZone():
                return self.in_utc(node.operand, node.zone)
            case ast.OuterJoined():
                self.unsupported(node, "the (+) operator", "write `left join`")
        return self._test(node)

    def _test(self, node: ast.Expr) -> str:
        no = "not " if getattr(node, "negated", False) else ""
        match node:
            case ast.IsTest(test="null" | "true" | "false"):
                return f"({self.expression(node.operand)} is {no}{node.test})"
            case ast.IsTest(test=test) if test.startswith("json"):
                return f"({self.expression(node.operand)} is {no}json)"
            case ast.Like():
                escape = self.value(node.escape, dt.VARCHAR2) if node.escape else "''"
                if isinstance(node.pattern, ast.String) and isinstance(node.escape, ast.String) and node.escape.value:
                    mark = node.escape.value
                    if mark in re.sub(f"{re.escape(mark)}[%_{re.escape(mark)}]", "", node.pattern.value):
                        self.refuse(node, "only %, _ or itself may follow the escape character (ORA-01424)")
                text, pattern = self.value(node.operand, dt.CLOB), self.value(node.pattern, dt.CLOB)
                return f"({text} {no}like {pattern} escape {escape})"
            case ast.Between():
                tested, low, high = self.compared([node.operand, node.low, node.high])
                return f"({tested} {no}between {low} and {high})"
            case ast.InTest(candidates=ast.Query() as query):
                values = node.operand.values if isinstance(node.operand, ast.RowValue) else [node.operand]
                if len(values) != len(query.type.fields):
                    self.refuse(node, "the number of values differs from that of the subquery's columns")
                for value, (_, column) in zip(values, query.type.fields, strict=True):
                    if is_char(value) and column.padded and value.type.length != column.length:
                        self.unsupported(node, "`in` between CHAR values of different lengths", "use `exists`")
                types = [shared_type([v.type, each]) for v, (_, each) in zip(values, query.type.fields, strict=True)]
                return f"(({', '.join(map(self.operand, values, types))}) {no}in ({self.query(query, types)}))"
            case ast.InTest(candidates=list() as candidates):
                tested, *others = self.compared([node.operand, *candidates])
                return f"({tested} {no}in ({', '.join(others)}))"
            case ast.Exists():
                return f"(exists ({self.query(node.query)}))"
        self.unsupported(node, "this expression")

    def _binary(self, node: ast.Binary) -> str:
        left, operator, right = node.left, node.operator, node.right
        if operator == "||":
            parts = [right]
            while isinstance(left, ast.Binary) and left.operator == "||" and left.type.family == node.type.family:
                parts.insert(0, left.right)
                left = left.left
            return self.concatenation(node, [left, *parts])
        if operator in ("and", "or"):
            return f"({self.value(left, dt.BOOLEAN)} {operator} {self.value(right, dt.BOOLEAN)})"
        if operator in ("+", "-", "*", "/", "**", "mod"):
            return self._arithmetic(node)
        if " " in operator:
            self.unsupported(node, f"`{operator}`", "use `in` or `exists`")
        return f"({f' {_WORDS.get(operator, operator)} '.join(self.compared([left, right]))})"

    def _arithmetic(self, node: ast.Binary) -> str:
        operator, sides = node.operator, (node.left, node.right)
        if all(side.type.is_datetime for side in sides):
            difference = " - ".join(self.comparable(list(sides)))
            return (
                f"plsql.divide(extract(epoch from {difference}), 86400)" if node.type.is_numeric else f"({difference})"
            )
        if not node.type.is_numeric:
            return self._shifted(node)
        left, right = (self.operand(side, node.type) for side in sides)
        if operator == "mod":
            return f"plsql.mod({left}::numeric, {right}::numeric)::{SCALARS[node.type.family]}"
        if operator == "**":
            is_double = node.type == dt.DOUBLE
            return f"plsql.power({left}, {right})" if is_double else f"power(plsql.precise({left}), {right})"
        if operator == "/" and not (node.type == dt.DOUBLE and _is_never_zero(node.right)):
            return f"plsql.divide({left}, {right})"
        return f"({left} {operator} {right})"

    def _shifted(self, node: ast.Binary) -> str:
        """Arithmetic that gives a point in time or an interval. A number that is added is days."""
        sides = []
        for side in (node.left, node.right):
            if side.type.is_datetime:
                sides.append(self.operand(side, node.type))
            elif side.type in (dt.INTERVAL, dt.MONTHS):
                sides.append(self.expression(side))
            elif node.type.is_datetime:
                sides.append(f"make_interval(secs => round({self.operand(side, dt.NUMBER)} * 86400))")
            else:
                sides.append(self.operand(side, dt.DOUBLE))
        types = [node.left.type, node.right.type]
        if node.type.is_datetime and dt.MONTHS in types:
            moment, months = sides if types[1] == dt.MONTHS else reversed(sides)
            return f"plsql.plus_months({moment}, {node.operator.strip('+')}{months})"
        sql = f"({f' {node.operator} '.join(sides)})"
        if node.type == dt.MONTHS or (node.type == dt.DATE and dt.INTERVAL in types):
            return f"date_trunc('{'month' if node.type == dt.MONTHS else 'second'}', {sql})"
        return sql

    def _case(self, node: ast.Case) -> str:
        selector, conditions = self.choices(node.selector, [when.condition for when in node.whens])
        whens = (
            f"when {c} then {self.operand(w.value, node.type)}" for c, w in zip(conditions, node.whens, strict=True)
        )
        otherwise = f" else {self.operand(node.otherwise, node.type)}" if node.otherwise else ""
        return f"(case {selector}{' '.join(whens)}{otherwise} end)"

    def choices(self, selector: ast.Expr | None, conditions: list[ast.Expr]) -> tuple[str, list[str]]:
        if selector is None:
            return "", [self.value(condition, dt.BOOLEAN) for condition in conditions]
        first, *others = self.compared([selector, *conditions])
        return f"{first} ", others

    def _cast(self, node: ast.Cast) -> str:
        if node.options or (node.type.family == "object" and node.type.name not in KINDS):
            self.unsupported(node, f"this form of {dotted(node.function)}")
        if node.type.name in ("json_object_t", "json_array_t"):
            return f"plsql.treat_json({self.expression(node.operand)}, {KINDS[node.type.name]})"
        if self.clause and node.type.family == "varchar2" and node.operand.type.is_text and node.type.length:
            cut = "substr" if node.type.in_chars else "substrb"  # SQL cuts what is too long, without an error.
            text = f"plsql.{cut}({self.expression(node.operand)}, 1, {node.type.length})"
            return self.assigned(node, text, dt.VARCHAR2, node.type)
        return self.value(node.operand, node.type)

    def _from_call(self, node: ast.FromCall) -> str:
        if dotted(node.function) == "trim":
            function = {"leading": "ltrim", "trailing": "rtrim"}.get(node.side or "", "btrim")
            what = f"plsql.one_character({self.value(node.what, dt.VARCHAR2)})" if node.what else "' '"
            return f"nullif({function}({self.value(node.operand, dt.CLOB)}, {what}), '')"
        part, source = dotted(node.what or node), self.expression(node.operand)
        if dotted(node.function) != "extract" or part not in _PARTS.get(node.operand.type.family, ()):
            self.unsupported(node, f"this form of {dotted(node.function)}")
        return f"extract({part} from {f'justify_hours({source})' if node.operand.type == dt.INTERVAL else source})"

    def _windowed(self, node: ast.Window | ast.WithinGroup) -> str:
        over, inner = "", node.call if isinstance(node, ast.Window) else node
        if isinstance(node, ast.Window):
            partition = f"partition by {', '.join(map(self.expression, node.partition))}" if node.partition else ""
            if node.frame:
                self.unsupported(node.frame, "a window frame")
            over = f" over ({partition}{self.order_by(node.order)})"
        call, order = (inner.call, inner.order) if isinstance(inner, ast.WithinGroup) else (inner, [])
        if not (isinstance(call.target, sym.Invocation) and call.target.routine.builtin):
            self.unsupported(node, "this window function")
        return self.builtin(call, call.target, over, order)

    # Names

    def _reference(self, node: ast.Expr) -> str:
        match node.target:
            case sym.Column(name=name, source=source):
                if name == "rowid":
                    self.unsupported(node, "rowid")
                return quoted(name) if self.clause == "definition" else f"{alias(source)}.{quoted(name)}"
            case sym.OutputColumn(value=ast.Expr() as value):
                return self.expression(value)
            case sym.Variable(kind="constant", default=ast.Expr() as default) as constant if is_fixed(default):
                with self.within(""):  # Written out, so that PostgreSQL works it out once, when planning.
                    return f"({self.value(default, constant.type)})"
            case sym.Variable(kind="row", name=name):
                return name
            case sym.Variable(name="self"):
                return "self"
            case sym.Variable() if node.target in self.variables:
                return self.variables[node.target]
            case sym.Variable(package=str()):
                self.unsupported(node, "a package variable")
            case sym.Variable():
                self.unsupported(
                    node, "a nested routine that uses a variable of the outer one", "pass it as a parameter"
                )
            case sym.Invocation() as call:
                return self.builtin(node, call) if call.routine.builtin else self._function_call(node, call)
            case sym.Field(name=name):
                return self._field(node, name)
            case sym.Opaque(name=name):
                self.unsupported(node, name)
        self.unsupported(node, dotted(node))

    def _field(self, node: ast.Expr, name: str) -> str:
        match node:
            case ast.Identifier(name="$$plsql_unit"):
                return f"{literal(self.unit.name.upper())}::text"
            case ast.Identifier(name="$$plsql_line"):
                return str(node.line)
            case ast.Identifier() if not name.startswith("$$"):
                return self.attribute(node, "self", name, node.type)
            case ast.Attribute(base=base) if dotted(base) == "sql" and name in ("rowcount", "found", "notfound"):
                self.needs.add("rows")
                return {"rowcount": '"$rows"', "found": '("$rows" > 0)', "notfound": '("$rows" = 0)'}[name]
            case ast.Call(callee=ast.Attribute(name="bulk_rowcount"), arguments=[index]):
                return f'"$rows by index"[{self.value(index, dt.INTEGER)}]'
            case ast.Attribute(base=ast.Expr(target=sym.Cursor() as cursor)) if not name.startswith("bulk"):
                portal, found, rows = self.cursor_variables(node, cursor)
                if name == "isopen":
                    return f"({portal} is not null)"
                state = {"found": found, "notfound": f"not {found}", "rowcount": rows}[name]
                return f"(case when plsql.require_open({portal}) then {state} end)"
            case ast.Member(base=ast.Expr(target=sym.Sequence(name=sequence))):
                return f"{name}({literal('public.' + quoted(sequence))})::numeric"
            case ast.Member(base=base) if base.type.family == "object":
                return self.attribute(node, self.expression(base), name, node.type)
            case ast.Member(base=base) if base.type.family == "record":
                return self.field(self.expression(base), name)
        self.unsupported(node, f"`{name}` here")

    def attribute(self, node: ast.Node, this: str, name: str, datatype: dt.Type) -> str:
        """An object is a JSON object that holds its attributes, and the name of its type under `$type`."""
        if datatype.family == "object":
            return f"nullif({this} -> {literal(name)}, 'null')"
        return f"({this} ->> {literal(name)})::{self.type_name(node, datatype)}"

    # Calls

    def _function_call(self, node: ast.Expr, call: sym.Invocation) -> str:
        routine = call.routine
        if routine.declaration is None:
            pairs = zip(routine.parameters, call.arguments, strict=True)
            attributes = "".join(f", {literal(p.name)}, {self.value(value or node, p.type)}" for p, value in pairs)
            return f"jsonb_build_object('$type', {literal(routine.name)}{attributes})"
        if self.clause and self.analysis.of_routine(routine).changes_rows:
            self.refuse(node, f"{routine} writes, so Oracle does not let SQL call it (ORA-14551): call it first")
        sql = self.invocation(call, {})
        if routine.result and routine.result.is_text and self.is_native(routine.owner):
            sql = f"nullif({sql}, '')"
        # As a subquery it runs once, and the planner may use it to search an index.
        by_row = any(isinstance(each.target, sym.Column) for each in node.walk())
        return f"(select {sql})" if self.clause == "filter" and not by_row else sql

    def invocation(self, call: sym.Invocation, outputs: dict[str, str]) -> str:
        """`outputs` has the variable to pass for each parameter that the routine writes."""
        routine = call.routine
        arguments = [
            f"{quoted(p.name)} => {outputs.get(p.name) or self.value(argument, p.type)}"
            for p, argument in zip(routine.parameters, call.arguments, strict=True)
            if argument
        ]
        if "member" in routine.modifiers:
            while routine.overrides:
                routine = routine.overrides
            arguments.insert(0, self.expression(call.receiver) if call.receiver else "self")
        return f"{self.routine_name(routine)}({', '.join(arguments)})"

    def routine_name(self, routine: sym.Routine) -> str:
        """For a method that an object is asked to run, this is its dispatcher."""
        if not routine.public:
            line = routine.declaration.line if routine.declaration else 0
            is_plain = routine.owner and not routine.overload and routine not in self.nested
            return f"{private_schema(self.unit.name)}.{quoted(routine.name if is_plain else f'{routine.name}:{line}')}"
        owner = self.catalog.lookup(routine.owner or "")
        members = owner.members if isinstance(owner, sym.Package) else getattr(owner, "methods", {})
        earlier = getattr(members.get(routine.name), "routines", [])[: routine.overload]
        is_twin = any(_signature(each) == _signature(routine) for each in earlier)
        name = f"{routine.name}:{routine.overload}" if is_twin else routine.name
        return f"{quoted(routine.owner or 'public')}.{quoted(name)}"


def is_fixed(node: ast.Node) -> bool:
    """Whether the expression has the same value wherever and whenever it stands."""
    match node.target:
        case sym.Variable(kind=kind, default=default):
            return kind == "constant" and default is not None and is_fixed(default)
        case sym.Invocation(routine=routine) if not routine.builtin or routine.name not in _PURE:
            return False
        case sym.Field():
            return isinstance(node, ast.Identifier) and node.name == "$$plsql_unit"
    return all(map(is_fixed, node.children()))


def _is_never_zero(node: ast.Expr) -> bool:
    match node:
        case ast.Call(callee=ast.Identifier(name="nullif"), arguments=[_, unwanted]):
            return written_number(unwanted) == 0
        case ast.Call(callee=ast.Identifier(name="greatest"), arguments=values):
            return any((written_number(each) or 0) > 0 for each in values)
    return bool(written_number(node))


def alias(source: sym.Source) -> str:
    """Unlike any variable's name."""
    return quoted(f"{source.alias}:")


def _signature(routine: sym.Routine) -> list[str]:
    """All that PostgreSQL tells overloads apart by."""
    return [SCALARS.get(parameter.type.family, parameter.type.name) for parameter in routine.parameters]
