"""The JSON object types and the SQL/JSON functions, as functions over jsonb."""

from cbtool.plsql import datatypes as dt
from cbtool.plsql import symbols as sym
from cbtool.plsql import syntax as ast
from cbtool.translate.context import Context
from cbtool.translate.spelling import literal

KINDS = {"json_object_t": "'object'", "json_array_t": "'array'", "json_element_t": "null"}
_ASSEMBLERS = ("json_object", "json_array", "json_arrayagg", "json_objectagg")
BUILDERS = (*_ASSEMBLERS, "json_query")

# What `get_x(key)` and `to_x` make of an element.
_READERS = {
    "string": "plsql.fit(plsql.json_string({0}), 32767)",
    "clob": "plsql.json_string({0})",
    "number": "plsql.json_number({0})",
    "boolean": "plsql.json_boolean({0})",
    "date": "date_trunc('second', plsql.json_timestamp({0})::timestamp)",
    "timestamp": "plsql.json_timestamp({0})::timestamp",
    "object": "plsql.json_if({0}, 'object')",
    "array": "plsql.json_if({0}, 'array')",
    "type": "upper(regexp_replace(jsonb_typeof({0}), '^[nsb].*', 'scalar'))",
}
_METHODS = {
    **{
        f"is_{kind}": f"(jsonb_typeof({{0}}) = '{kind}')"
        for kind in ("object", "array", "string", "number", "boolean", "null")
    },
    **{f"to_{kind}": _READERS[kind] for kind in ("number", "boolean", "date", "timestamp")},
    **dict.fromkeys(("to_string", "stringify"), "plsql.within(plsql.json_text({0}), 32767, 40478)"),
    "clone": "{0}",
    "is_scalar": "(jsonb_typeof({0}) not in ('object', 'array'))",
    "is_true": "({0} = 'true')",
    "is_false": "({0} = 'false')",
    "to_clob": "plsql.json_text({0})",
    "get_size": "plsql.json_size({0})",
    "get_keys": "plsql.json_keys({0})",
}


class Json(Context):
    def constant_text(self, node: ast.Expr, what: str) -> str:
        while isinstance(node.target, sym.Variable) and node.target.kind == "constant" and node.target.default:
            node = node.target.default
        if not isinstance(node, ast.String):
            self.unsupported(node, f"{what} that is worked out at run time", "use a literal or a constant")
        return node.value

    def not_null(self, node: ast.Expr) -> str:
        """An object whose method is being called."""
        return f"coalesce({self.expression(node)}, plsql.null_self())"

    def json_method(self, node: ast.Expr, call: sym.Invocation) -> str:
        name, arguments = call.routine.name, [each for each in call.arguments if each]
        if "member" not in call.routine.modifiers:
            return self._json_made(KINDS[str(call.routine.owner)], arguments)
        if call.receiver is None:
            self.refuse(node, f"{name} must be called on an object")
        this = self.not_null(call.receiver)
        if name == "get_size" and call.receiver.type.name == "json_array_t":
            return f"jsonb_array_length({this})::numeric"
        if name in _METHODS:
            return _METHODS[name].format(this)
        if name == "has":
            return f"coalesce({this} ? {self._key(call)}, false)"
        reader = "{0}" if name == "get" else _READERS.get(name.removeprefix("get_"))
        if reader is None:
            self.unsupported(node, str(call.routine))
        return reader.format(f"({this} -> {self._key(call)})")

    def _json_made(self, kind: str, arguments: list[ast.Expr]) -> str:
        if not arguments:
            return "'{}'::jsonb" if kind == "'object'" else "'[]'::jsonb"
        source = arguments[0]
        if source.type.is_json or source.type == dt.JSON:
            return f"plsql.treat_json({self.expression(source)}, {kind})" if kind != "null" else self.expression(source)
        if source.type.family == "blob":
            return f"plsql.parse_json(convert_from({self.expression(source)}, 'UTF8'), {kind})"
        return f"plsql.parse_json({self.value(source, dt.CLOB)}, {kind})"

    def _key(self, call: sym.Invocation) -> str:
        key = call.arguments[0]
        assert key
        if call.routine.owner == "json_object_t":
            return self.value(key, dt.VARCHAR2)
        return f"plsql.json_position({self.value(key, dt.NUMBER)})"

    def json_changed(self, node: ast.Expr, call: sym.Invocation) -> str:
        """What a procedure such as `put` leaves in its object."""
        assert call.receiver
        this, arguments = self.not_null(call.receiver), [each for each in call.arguments if each]
        match call.routine.owner, call.routine.name:
            case ("json_object_t", "put" | "put_null") | ("json_array_t", "append" | "append_null"):
                return f"{this} || {self.json_addition(call)}"
            case "json_array_t", "put":
                path = f"array[{self._key(call)}::text], coalesce(to_jsonb({self._stored(arguments[1])}), 'null')"
                overwrite = self.value(arguments[2], dt.BOOLEAN) if arguments[2:] else "false"
                return f"case when {overwrite} then jsonb_set({this}, {path}) else jsonb_insert({this}, {path}) end"
            case _, "rename_key":
                return f"plsql.rename_key({this}, {self._key(call)}, {self.value(arguments[1], dt.VARCHAR2)})"
            case _, "remove":
                return f"{this} - {self._key(call)}"
        self.unsupported(node, str(call.routine))

    def json_addition(self, call: sym.Invocation) -> str:
        """An object or an array that holds only what `put` or `append` adds."""
        arguments = [each for each in call.arguments if each]
        value = "null" if call.routine.name.endswith("_null") else self._stored(arguments[-1])
        if call.routine.owner == "json_array_t":
            return f"jsonb_build_array({value})"
        return f"jsonb_build_object({self._key(call)}, {value})"

    def _stored(self, node: ast.Expr) -> str:
        if node.type.is_json:
            return self.not_null(node)
        return self.operand(node, dt.TIMESTAMP) if node.type.is_datetime else self._scalar(node)

    def _scalar(self, node: ast.Expr) -> str:
        return f"trim_scale({self.expression(node)})" if node.type.family == "number" else self.expression(node)

    # SQL/JSON

    def document(self, node: ast.Expr) -> str:
        if isinstance(node, ast.JsonText):
            node = node.value
        if node.type.family == "blob":
            return f"plsql.json_or_null(convert_from({self.expression(node)}, 'UTF8'))"
        return self.expression(node) if node.type == dt.JSON else f"plsql.json_or_null({self.value(node, dt.CLOB)})"

    def json_path(self, node: ast.Expr) -> str:
        path = self.constant_text(node, "a JSON path")
        if "(" in path.replace("?(", "").replace("? (", "").replace(".size()", "").replace(".type()", ""):
            self.unsupported(node, "a method in a JSON path")
        return f"{literal(path)}::jsonpath"

    def json_scalar(
        self, node: ast.Node, match: str, wanted: dt.Type, options: list[ast.Option | ast.DefaultOption]
    ) -> str:
        """What `json_value`, or a column of `json_table`, gives for the element that its path found."""
        if wanted.is_numeric:
            sql = self.assigned(node, f"plsql.json_number({match})", dt.NUMBER, wanted)
        elif wanted.is_datetime:
            sql = self.converted(node, f"plsql.json_timestamp({match})", dt.TIMESTAMP_TZ, wanted)
        elif wanted.family == "boolean":
            sql = f"plsql.json_boolean({match})"
        else:
            sql = self.if_fits(node, f"plsql.json_string({match})", wanted)
        for option in options:
            if isinstance(option, ast.DefaultOption) and option.event == "empty":
                sql = f"(case when {match} is null then {self.value(option.value, wanted)} else {sql} end)"
            else:
                self._only_default(option, "null on error", "null on empty")
        return sql

    def if_fits(self, node: ast.Node, text: str, wanted: dt.Type) -> str:
        if not wanted.is_text:
            self.unsupported(node, f"reading JSON as {wanted}")
        if wanted.family == "clob":
            return text
        return (
            f"plsql.if_fits({text}, {min(wanted.max_bytes, 32767 if wanted.length else 4000)}, {wanted.length or 4000})"
        )

    def _only_default(self, option: ast.Option | ast.DefaultOption, *accepted: str) -> None:
        if isinstance(option, ast.DefaultOption):
            self.unsupported(option, f"`default ... on {option.event}`", "use coalesce")
        if option.words not in ("returning", *accepted):
            self.unsupported(option, f"`{option.words}`")

    def json_function(self, node: ast.Call, name: str) -> str:
        if name in ("json_value", "json_exists", "json_query"):
            found = f"{self.document(node.arguments[0])}, {self.json_path(node.arguments[1])}"
            if name == "json_value":
                return self.json_scalar(node, f"plsql.json_match({found})", node.type, node.options)
            for option in node.options:
                self._only_default(option, "null on error", "false on error", "without wrapper")
            if name == "json_exists":
                return f"coalesce(jsonb_path_exists({found}, silent => true), false)"
            return self.if_fits(node, f"plsql.json_text(plsql.json_match({found}))", node.type)
        if name == "json":
            return self.value(node.arguments[0], dt.JSON)
        built = self.document(node.arguments[0]) if name == "json_serialize" else self._built(node, name)
        if node.type.family == "varchar2":
            return f"plsql.within(plsql.json_text({built}), {node.type.length or 4000}, 40478)"
        return self.converted(node, built, dt.JSON, node.type)

    def _built(self, node: ast.Call, name: str) -> str:
        words = [option.words for option in node.options if isinstance(option, ast.Option)]
        for option in node.options:
            self._only_default(option, "null on null", "absent on null", "strict")
        is_array = "array" in name
        absent = "absent on null" in words or (is_array and "null on null" not in words)
        values = ", ".join(self._part(each) if is_array else self._entry(each) for each in node.arguments)
        if name == "json_arrayagg":
            return f"jsonb_agg{'_strict' if absent else ''}({values}{self.order_by(node.order)})"
        if name == "json_objectagg":
            return f"jsonb_object_agg{'_strict' if absent else ''}({values})"
        if not absent or not values:
            return f"jsonb_build_{name.removeprefix('json_')}({values})"
        pairs = values if is_array else ", ".join(self._entry(each, " value") for each in node.arguments)
        return f"{name}({pairs} absent on null returning jsonb)"

    def _entry(self, node: ast.Expr, separator: str = ",") -> str:
        if isinstance(node, ast.JsonEntry):
            value = f"plsql.json_or_null({self.expression(node.value)})" if node.format_json else self._part(node.value)
            return f"({self.value(node.key, dt.VARCHAR2)}){separator} {value}"
        if not isinstance(node, ast.Identifier | ast.Member):
            self.unsupported(node, "an entry without its key", "write `'key' value expression`")
        return f"{literal(node.name)}{separator} {self._part(node)}"

    def _part(self, node: ast.Expr) -> str:
        """What another JSON function made goes in as JSON, also from a subquery."""
        if isinstance(node, ast.Call) and (name := _builder(node)) in _ASSEMBLERS and _surely_fits(node):
            return self._built(node, name)
        inner: ast.Node = node
        if isinstance(node, ast.Subquery) and isinstance(node.query.body, ast.Select):
            inner = getattr(node.query.body.items[0], "value", node)
        return self.document(node) if _builder(inner) or isinstance(node, ast.JsonText) else self._scalar(node)

    def order_by(self, items: list[ast.OrderItem]) -> str:
        keys = [f"{self._order_key(item.value)} {item.direction}".rstrip() for item in items]
        return f" order by {', '.join(keys)}" if keys else ""

    def _order_key(self, node: ast.Expr) -> str:
        if isinstance(node.target, sym.OutputColumn) and not node.target.value:
            return str(node.target.position)
        return self.expression(node)


def _builder(node: ast.Node) -> str:
    """The SQL/JSON function that the node calls to make JSON, if any."""
    name = str(node.target.routine) if isinstance(node.target, sym.Invocation) else ""
    return name if name in BUILDERS else ""


def _surely_fits(node: ast.Call) -> bool:
    """Whether the JSON need not be printed to learn that its type has room for it."""
    if node.type.family != "varchar2":
        return True
    numbers = [
        len(each.key.value.encode()) + 200  # Oracle prints a number in fewer characters than that.
        for each in node.arguments
        if isinstance(each, ast.JsonEntry) and isinstance(each.key, ast.String) and each.value.type.is_numeric
    ]
    is_of_numbers = _builder(node) == "json_object" and len(numbers) == len(node.arguments)
    return is_of_numbers and sum(numbers) < (node.type.length or 4000)
