"""Oracle's built-in functions."""

import re
from functools import reduce
from itertools import combinations

from cbtool.plsql import datatypes as dt
from cbtool.plsql import symbols as sym
from cbtool.plsql import syntax as ast
from cbtool.plsql.resolve.expressions import dotted
from cbtool.translate import formats
from cbtool.translate.conversions import CONVERSIONS, Conversions
from cbtool.translate.json import KINDS

# Arguments arrive in the types that builtins/standard.sql declares, with its defaults. {all} is those that were given.
_TEMPLATES = {
    "length": "length({0})",
    "lengthb": "octet_length({0})",
    "substr": "plsql.substr({all})",
    "substrb": "plsql.substrb({all})",
    "instr": "plsql.instr({all})",
    "trim": "nullif(btrim({0}), '')",
    "ltrim": "nullif(ltrim({0}, {1}), '')",
    "rtrim": "nullif(rtrim({0}, {1}), '')",
    "replace": "nullif(replace({0}, coalesce({1}, ''), coalesce({2}, '')), '')",
    "translate": "nullif(translate({all}), '')",
    "lpad": "nullif(lpad({0}, trunc({1})::integer, {2}), '')",
    "rpad": "nullif(rpad({0}, trunc({1})::integer, {2}), '')",
    "upper": "upper({0})",
    "lower": "lower({0})",
    "initcap": "initcap({0})",
    "chr": "plsql.chr({0})",
    "ascii": "plsql.ascii({0})",
    "unistr": "unistr({0})",
    "to_clob": "{0}",
    "to_binary_double": "{0}",
    "empty_clob": "''::text",
    "rawtohex": "upper(encode({0}, 'hex'))",
    "hextoraw": "plsql.hextoraw({0})",
    "sys_guid": "uuid_send(gen_random_uuid())",
    "user": "upper(session_user::text)",
    "sign": "sign({0})::integer",
    "sys_extract_utc": "({0} - timestamptz 'epoch' + timestamp 'epoch')",  # Quicker than looking up a zone.
    "numtodsinterval": "plsql.to_interval({all})",
    "numtoyminterval": "plsql.to_months({all})",
    "next_day": "plsql.next_day({all})",
    "add_months": "plsql.add_months({all})",
    "months_between": "plsql.months_between({all})",
    "last_day": "plsql.last_day({0})",
    "vector_dimension_count": "vector_dims({0})::numeric",
    "dbms_lob.getlength": "length({0})::numeric",
    "dbms_lob.instr": "plsql.lob_instr({0}, {1}, {2}, {3})",
    "utl_raw.cast_to_varchar2": "convert_from({0}, 'UTF8')",
    "utl_encode.base64_encode": "plsql.base64({0})",
    "utl_raw.cast_to_raw": "convert_to({0}, 'UTF8')",
    "utl_encode.base64_decode": "nullif(decode(convert_from({0}, 'UTF8'), 'base64'), '')",
}
_SEARCH = "{srcstr}, {pattern}, {position}"
_MATCHERS = {
    "regexp_like": "({srcstr} ~ {pattern})",
    "regexp_count": f"regexp_count({_SEARCH})",
    "regexp_instr": "plsql.regexp_instr(" + _SEARCH + ", {occurrence}, {returnparam}, {subexpression})",
    "regexp_substr": "plsql.regexp_substr(" + _SEARCH + ", {occurrence}, {subexpression})",
    "regexp_replace": "plsql.regexp_replace({srcstr}, {pattern}, {replacestr}, {position}, {occurrence})",
}
_LENGTHENING = ("replace", "lpad", "rpad", "regexp_replace")
_CLOCKS = {"sysdate", "current_date", "systimestamp", "current_timestamp", "localtimestamp"}
_MATHS = {"ln", "exp", "sqrt", "power", "abs", "ceil", "floor", "mod", "round", "trunc", "log"}
AGGREGATES = {"count", "sum", "avg", "min", "max", "listagg", "stddev", "median"}
_AGGREGATE_TEMPLATES = {
    "median": "plsql.median(array_agg{0})",
    "stddev": "coalesce(stddev_samp{0}, stddev_pop{0})",  # That of one value is 0.
}
_ANALYTIC = {"row_number", "rank", "dense_rank", "lag", "lead"}
_ERROR_FUNCTIONS = {
    "sqlcode": 'case "$code{0}" when 6510 then 1 when 1403 then 100 else -"$code{0}" end',
    "sqlerrm": 'plsql.sqlerrm("$code{0}", sqlerrm)',
    "dbms_utility.format_error_stack": 'plsql.sqlerrm("$code{0}", sqlerrm) || chr(10)',
    "dbms_utility.format_error_backtrace": 'plsql.backtrace("$trace{0}")',
}
_LAST_CHOICE = re.compile(r"(?:^|\()([\w ]+(?:\|[\w ]+)+)\)?$")  # Oracle takes the first that fits, not the longest.
_QUANTIFIER = re.compile(r"\\.|\[\^?\]?(?:\[:\w+:\]|[^]])*\]|([*+?]|\{\d*,\d*\})(\??)")


class Functions(Conversions):
    def builtin(
        self, node: ast.Expr, call: sym.Invocation, over: str = "", order: list[ast.OrderItem] | None = None
    ) -> str:
        name, given = str(call.routine), [each for each in call.arguments if each]
        if any(value and p.name == "rare" for p, value in zip(call.routine.parameters, call.arguments, strict=False)):
            self.unsupported(node, f"this form of {name}")
        if call.routine.owner in KINDS:
            return self.json_method(node, call)
        if name.startswith("json") and isinstance(node, ast.Call) and not over:
            return self.json_function(node, name)
        if name in AGGREGATES | _ANALYTIC:
            return self._aggregate(node, name, given, over, order or [])
        if over or (isinstance(node, ast.Call) and node.options and name != "to_number"):
            self.unsupported(node, f"this form of {name}")
        if name == "next_day" and not given[1].type.is_text:
            self.unsupported(node, "a number as the day of next_day", "name the day")
        if name in _TEMPLATES or name in _MATCHERS:
            sql = self._regular_expression(call) if name in _MATCHERS else self._by_template(name, call)
            lengthens = name in _LENGTHENING and node.type.family == "varchar2"
            return f"plsql.fit({sql}, {self.longest_varchar2})" if lengthens else sql
        if name in _CLOCKS:
            # SQL reads the clock once for a statement.
            now = "(select clock_timestamp())" if self.clause in ("filter", "statement") else "clock_timestamp()"
            return self.converted(node, now, dt.TIMESTAMP_TZ, node.type)
        if name in _MATHS:
            return self._mathematical(node, name, given)
        if name in _ERROR_FUNCTIONS:
            if self.handler is None or self.clause or given:
                self.unsupported(node, f"{name} here", "copy it to a variable in the exception handler")
            self.needs |= {f"trace{self.handler}"} if "backtrace" in name else set()
            return f"({_ERROR_FUNCTIONS[name].format(self.handler)})"
        if name in CONVERSIONS:
            return self.conversion(node, name, given)
        return self._choice(node, name, given) or self._other(node, call, given)

    def _arguments(self, call: sym.Invocation) -> list[str]:
        pairs = zip(call.arguments, call.routine.parameters, strict=False)
        return [self.value(value, p.type) for argument, p in pairs if (value := argument or _default(p))]

    def _by_template(self, name: str, call: sym.Invocation) -> str:
        values = self._arguments(call)
        count = max((position for position, each in enumerate(call.arguments, 1) if each), default=0)
        # The usual forms are PostgreSQL's own, which spares a call.
        if name == "instr" and count == 2:
            return f"strpos({values[0]}, {values[1]})"
        if name == "substr" and all(map(_is_counting_number, call.arguments[1:count])):
            return f"nullif(substr({', '.join([values[0], *(f'{each}::integer' for each in values[1:count])])}), '')"
        if name == "substr" and count == 2 and _is_minus_one(call.arguments[1]):
            return f"nullif(right({values[0]}, 1), '')"
        return _TEMPLATES[name].format(*values, all=", ".join(values[:count]))

    def _regular_expression(self, call: sym.Invocation) -> str:
        values = dict(zip((p.name for p in call.routine.parameters), self._arguments(call), strict=True))
        if isinstance(pattern := call.arguments[1], ast.String):
            quantifiers = [found for found in _QUANTIFIER.findall(pattern.value) if found[0]]
            if len({lazy for _, lazy in quantifiers}) > 1:
                self.unsupported(pattern, "a pattern with both greedy and lazy repeats")
            if any(int(bound) > 255 for bound in re.findall(r"(?<=[{,])\d+(?=,?\d*\})", pattern.value)):
                self.unsupported(pattern, "a repeat count over 255")
            if "(?" in _QUANTIFIER.sub(lambda found: found[0] if found[1] else ".", pattern.value):
                self.unsupported(pattern, "`(?` in a pattern", "Oracle has no lookahead, and no group without a number")
            if "[[=" in pattern.value:
                self.unsupported(pattern, "an equivalence class", "list the letters")
            words = found[1].split("|") if (found := _LAST_CHOICE.search(pattern.value)) else []
            if call.routine.name != "regexp_like" and any(
                b != a and b.startswith(a) for a, b in combinations(words, 2)
            ):
                self.unsupported(pattern, "an alternative that a later one starts with", "put the longer one first")
        modifier = dict(zip(values, call.arguments, strict=True))["modifier"]
        if isinstance(modifier, ast.String) and modifier.value.strip("icnmx"):
            self.refuse(modifier, "a pattern's modifiers are i, c, n, m and x (ORA-01760)")
        values["pattern"] = f"plsql.pattern({values['pattern']}, {values['modifier']})"
        return _MATCHERS[call.routine.name].format(**values)

    def _aggregate(
        self, node: ast.Expr, name: str, given: list[ast.Expr], over: str, order: list[ast.OrderItem]
    ) -> str:
        distinct = "distinct " if isinstance(node, ast.Call) and node.distinct else ""
        if isinstance(node, ast.Call) and any(getattr(o, "words", "") != "on overflow error" for o in node.options):
            self.unsupported(node, f"this form of {name}")
        if name == "listagg":
            if over and order:
                self.unsupported(node, "listagg with both `within group` and `over`", "use a subquery")
            texts = [self.value(each, dt.CLOB) for each in given]
            joined = f"string_agg({distinct}{texts[0]}, {(*texts, 'null')[1]}{self.order_by(order)}){over}"
            return f"plsql.within({joined}, 4000, 1489)"
        values = ["*" if isinstance(each, ast.Star) else self.expression(each) for each in given]
        if name in ("sum", "avg", "stddev", "median"):
            values = [self.operand(given[0], node.type)]
            if name in ("avg", "stddev") and node.type == dt.NUMBER:
                values = [f"plsql.precise({values[0]})"]
        elif name in ("lag", "lead") and given[1:]:
            values[1:] = [self.value(given[1], dt.INTEGER), *(self.operand(each, node.type) for each in given[2:])]
        if order:
            self.unsupported(node, f"`{name} within group`")
        applied = f"({distinct}{', '.join(values)}){over}"
        sql = _AGGREGATE_TEMPLATES.get(name, name + "{0}").format(applied)
        return f"({sql})::{self.type_name(node, node.type)}"

    def _mathematical(self, node: ast.Expr, name: str, given: list[ast.Expr]) -> str:
        if node.type.is_datetime:
            unit = formats.date_unit(self.constant_text(given[1], "a date format")) if given[1:] else "day"
            if name != "trunc" or unit is None:
                self.unsupported(node, f"this form of {name}")
            moment = self.operand(given[0], dt.TIMESTAMP)
            if unit == "sunday":
                return f"(date_trunc('week', {moment} + interval '1 day') - interval '1 day')"
            return f"({moment})::date::timestamp" if unit == "day" else f"date_trunc('{unit}', {moment})"
        result = self.type_name(node, node.type)
        if name in ("round", "trunc"):
            digits = f", trunc({self.operand(given[1], dt.NUMBER)})::integer" if given[1:] else ""
            return f"{name}({self.operand(given[0], dt.NUMBER)}{digits})::{result}"
        values = [self.operand(each, dt.NUMBER if name in ("mod", "log") else node.type) for each in given]
        if name == "mod":
            return f"plsql.mod({', '.join(values)})::{result}"
        if name in ("ln", "exp", "sqrt", "power", "log") and (node.type == dt.NUMBER or name == "log"):
            return f"trim_scale({name}({', '.join(f'plsql.precise({each})' for each in values)}))::{result}"
        schema = "plsql." if name in ("power", "exp") and node.type == dt.DOUBLE else ""
        return f"{schema}{name}({', '.join(values)})"

    def comparable(self, nodes: list[ast.Expr]) -> list[str]:
        self._require_scalars(nodes)
        shared = shared_type([each.type for each in nodes])
        return [self.operand(each, shared) for each in nodes]

    def _require_scalars(self, nodes: list[ast.Expr]) -> None:
        for each in nodes:
            if each.type.family in ("object", "record", "collection", "vector", "json"):
                self.unsupported(each, f"comparing values of type {each.type}")

    def compared(self, nodes: list[ast.Expr]) -> list[str]:
        """The operands of a comparison operator. Between CHAR values and literals, blanks at the end do not count."""
        values, fixed = self.comparable(nodes), [each for each in nodes if is_char(each)]
        if nodes[0] not in fixed or len(fixed) == 1 or not may_differ_in_blanks(fixed):
            return values
        if any(each not in fixed and each.type != dt.NULL for each in nodes):
            self.unsupported(nodes[0], "comparing a CHAR with both CHAR and VARCHAR2 values", "use `rtrim`")
        return [f"rtrim({value})" for value in values]

    def concatenation(self, node: ast.Expr, parts: list[ast.Expr]) -> str:
        texts = [self.value(part, dt.CLOB) for part in parts]
        certain = [isinstance(part, ast.String) and bool(part.value) for part in parts]
        if node.type.family == "clob" and not any(certain):
            return reduce(lambda left, right: f"plsql.concat({left}, {right})", texts)
        joined = " || ".join(
            text if sure else f"coalesce({text}, '')" for text, sure in zip(texts, certain, strict=True)
        )
        if node.type.family != "clob" and sum(part.type.max_bytes for part in parts) > self.longest_varchar2:
            return f"plsql.within({joined}, 4000, 1489)" if self.clause else f"plsql.fit({joined}, 32767)"
        return f"({joined})" if any(certain) else f"nullif({joined}, '')"

    def _choice(self, node: ast.Expr, name: str, given: list[ast.Expr]) -> str | None:
        """The functions that give one of their arguments."""
        match name:
            case "nvl" | "coalesce":
                return f"coalesce({', '.join(self.operand(each, node.type) for each in given)})"
            case "greatest" | "least":
                built_in = {"greatest": "float8larger", "least": "float8smaller"}[name]
                function = built_in if node.type == dt.DOUBLE else f"plsql.{name}"
                return reduce(lambda a, b: f"{function}({a}, {b})", (self.operand(each, node.type) for each in given))
            case "nullif" if given[0].type.padded:
                return f"(case when {' = '.join(self.compared(given))} then null else {self.expression(given[0])} end)"
            case "nullif":
                return f"nullif({', '.join(self.comparable(given))})::{self.type_name(node, node.type)}"
            case "nvl2":
                present, absent = (self.operand(each, node.type) for each in given[1:])
                return f"(case when {self.expression(given[0])} is null then {absent} else {present} end)"
            case "decode":
                self._require_scalars(given[:2])
                shared = dt.common(each.type for each in (*given[1:-1:2], given[0]))  # The first search's.
                whens = "".join(
                    f" when {self.operand(given[0], shared)} is not distinct from {self.operand(search, shared)}"
                    f" then {self.operand(result, node.type)}"
                    for search, result in zip(given[1::2], given[2::2], strict=False)
                )
                return f"(case{whens}{'' if len(given) % 2 else ' else ' + self.operand(given[-1], node.type)} end)"
        return None

    def in_utc(self, moment: ast.Expr, zone: ast.Expr) -> str:
        """PostgreSQL keeps no zone with a timestamp, and the server's own is UTC."""
        if self.constant_text(zone, "a time zone").upper() not in ("UTC", "GMT", "+00:00", "00:00"):
            self.unsupported(zone, "a time zone other than UTC")
        if moment.type.family == dt.TIMESTAMP_TZ.family:
            return self.expression(moment)
        return f"({self.operand(moment, dt.TIMESTAMP)} at time zone 'UTC')"

    def _other(self, node: ast.Expr, call: sym.Invocation, given: list[ast.Expr]) -> str:
        match str(call.routine):
            case "concat":
                return self.concatenation(node, given)
            case "inserting" | "updating" | "deleting" as name if self.unit.kind == "trigger":
                if not given:
                    return f"(tg_op = '{name.removesuffix('ing').upper()}{'' if name == 'inserting' else 'E'}')"
                column = self.constant_text(given[0], "a column name").lower()
                self.needs.add(f"updating {column}")
                return f'"$updating {column}"'
            case "vector_distance" if all(dotted(metric) == "cosine" for metric in given[2:]):
                return f"({self.value(given[0], dt.VECTOR)} <=> {self.value(given[1], dt.VECTOR)})"
            case "to_vector":
                return self.value(given[0], dt.VECTOR)
            case "ora_hash":
                buckets, seed = (
                    self.value(each or p.default or node, dt.NUMBER)
                    for each, p in zip(call.arguments[1:], call.routine.parameters[1:], strict=True)
                )
                hashed = f"hashtextextended({self.value(given[0], dt.CLOB)}, {seed}::bigint) & 4294967295"
                return f"mod({hashed}, {buckets} + 1)"
            case "v":  # As on Oracle outside APEX.
                return "null::text"
            case "sys_context" if self.constant_text(given[0], "a namespace").upper() == "APEX$SESSION":
                return "null::text"
            case "dbms_random.value":
                low, high = self._arguments(call) or ("0", "1")
                return f"({low} + random()::numeric * ({high} - {low}))"
            case "dbms_lob.substr":
                piece = f"plsql.lob_substr({', '.join(self._arguments(call))})"
                return f"plsql.fit({piece}, 4000)" if self.clause and node.type.is_text else piece
            case "from_tz":
                return self.in_utc(given[0], given[1])
            case "dbms_lob.compare" if len(given) == 2:
                return f"plsql.lob_compare({', '.join(self._arguments(call)[:2])})"
        self.unsupported(node, str(call.routine))


def _default(parameter: sym.Variable) -> ast.Expr | None:
    return None if parameter.type == dt.UNKNOWN else parameter.default


def written_number(node: ast.Expr | None) -> float | None:
    """The value of a literal, or of a constant that is declared as one and holds it as it is."""
    match node:
        case ast.Number(text=text):
            return float(text.rstrip("df"))
        case ast.Expr(target=sym.Variable(kind="constant", default=ast.Expr() as value) as constant):
            return written_number(value) if constant.type == value.type else None
    return None


def _is_counting_number(node: ast.Expr | None) -> bool:
    value = written_number(node)
    return value is not None and 1 <= value < 10**9 and value.is_integer()


def _is_minus_one(node: ast.Expr | None) -> bool:
    return isinstance(node, ast.Unary) and node.operator == "-" and written_number(node.operand) == 1


def is_char(node: ast.Expr) -> bool:
    match node:
        case ast.Binary(operator="||"):
            return is_char(node.left) and is_char(node.right)
        case ast.Call(target=sym.Invocation(routine=sym.Routine(name="upper" | "lower" | "initcap", builtin=True))):
            return is_char(node.arguments[0])
    return node.type.padded or isinstance(node, ast.String)


def may_differ_in_blanks(nodes: list[ast.Expr]) -> bool:
    if all(isinstance(each, ast.String) and not each.value.endswith(" ") for each in nodes):
        return False
    lengths = {each.type.length for each in nodes}
    return len(lengths) > 1 or None in lengths


def shared_type(types: list[dt.Type]) -> dt.Type:
    """The type in which values are compared. Text gives way to a number or a date."""
    return dt.common(sorted(types, key=lambda each: each.is_text))
