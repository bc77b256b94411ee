"""Queries and data manipulation."""

import re
from collections.abc import Iterable, Sequence

from cbtool.plsql import datatypes as dt
from cbtool.plsql import symbols as sym
from cbtool.plsql import syntax as ast
from cbtool.translate.expressions import Expressions, alias
from cbtool.translate.functions import AGGREGATES
from cbtool.translate.spelling import literal, quoted


class Sql(Expressions):
    def query(self, node: ast.Query, columns: list[dt.Type] | None = None) -> str:
        """`columns` are the types to give its columns, where they are not its own."""
        with self.within("statement"):
            sql = f"with {', '.join(map(self.cte, node.ctes))} " if node.ctes else ""
            sql += self.operand_query(node.body, columns or [each for _, each in node.type.fields], node.order)
            sql += self.order_by(node.order)
            if node.offset:
                sql += f" offset {self._count(node.offset)}"
            if node.limit:
                if "percent" in node.limit.words:
                    self.unsupported(node.limit, "`fetch ... percent`")
                sql += f" fetch first ({self._count(node.limit.count) if node.limit.count else 1}) {node.limit.words}"
            return sql + (self._lock(node, node.lock) if node.lock else "")

    def _count(self, node: ast.Expr) -> str:
        return f"greatest(trunc({self.operand(node, dt.NUMBER)}), 0)"

    def _lock(self, query: ast.Query, lock: ast.Lock) -> str:
        """The weaker lock lets child rows in, as Oracle's does. `wait n` is left to the statement."""
        if query.limit:
            self.refuse(
                lock, "Oracle refuses `for update` with `fetch first` (ORA-02014): pick the key, then lock by it"
            )
        tables = {alias(each.target.source): 0 for each in lock.columns or [] if isinstance(each.target, sym.Column)}
        of = f" of {', '.join(tables)}" if tables else ""
        return f" for no key update{of} {'' if lock.wait.startswith('wait') else lock.wait}"

    def cte(self, node: ast.Cte) -> str:
        columns = f" ({', '.join(map(quoted, node.columns))})" if node.columns else ""
        # Misled by stale statistics, PostgreSQL would work out a total anew for each row that is joined to it.
        once = "materialized " if _is_total(node.query.body) else ""
        return f"{quoted(node.name)}{columns} as {once}({self.query(node.query)})"

    def operand_query(
        self, node: ast.Select | ast.SetOperation | ast.Query, columns: list[dt.Type], order: Sequence[ast.Node] = ()
    ) -> str:
        if isinstance(node, ast.Query):
            return self.query(node, columns)
        if isinstance(node, ast.Select):
            return self._select(node, columns, order)
        operator = "except" if node.operator == "minus" else node.operator
        return f"({self.operand_query(node.left, columns)}) {operator} ({self.operand_query(node.right, columns)})"

    def _select(self, node: ast.Select, columns: list[dt.Type], order: Sequence[ast.Node]) -> str:
        rows = self.selected_rows(node, own_nodes([*node.children(), *order]))
        items: list[str] = []
        for item in node.items:
            if isinstance(item, ast.SelectItem):
                value = self.operand(item.value, columns[len(items)])
                items.append(f"{value} as {quoted(node.type.fields[len(items)][0])}")
                continue
            for source in [item.table.target] if item.table else [*sources_of(node)]:
                assert isinstance(source, sym.Source)
                items += [f"{alias(source)}.{quoted(name)}" for name, _ in source.row.fields]
        sql = f"select {'distinct ' if node.distinct else ''}{', '.join(items)}{rows}"
        if node.group:
            sql += f" group by {', '.join(map(self.expression, node.group))}"
        return sql + (f" having {self.expression(node.having)}" if node.having else "")

    def selected_rows(self, node: ast.Select, own: list[ast.Node]) -> str:
        """Its `from` and `where`. `own` is all that the select works out for those rows."""
        return self.from_clause(node) + self.where_all(conjuncts(node.where))

    def from_clause(self, node: ast.Select) -> str:
        return f" from {', '.join(map(self._source, node.sources))}" if node.sources else ""

    def where_all(self, conditions: list[ast.Expr]) -> str:
        return "".join(self._where(each, "and" if n else "where") for n, each in enumerate(conditions))

    def changed_rows(self, node: ast.Update | ast.Delete, table: str) -> str:
        return self._where(node.where)

    def _where(self, condition: ast.Expr | None, word: str = "where") -> str:
        with self.within("filter"):
            return f" {word} {self.value(condition, dt.BOOLEAN)}" if condition else ""

    def _source(self, node: ast.Node) -> str:
        if isinstance(node, ast.Join):
            kind = {"cross apply": "cross join", "outer apply": "left join"}.get(node.kind, node.kind)
            condition = " on true" if node.kind == "outer apply" else self._where(node.condition, "on")
            return f"{self._source(node.left)} {kind} {self._source(node.right)}{condition}"
        source = node.target
        assert isinstance(source, sym.Source)
        match node:
            case ast.TableName() if source.row == dt.UNKNOWN:
                self.unsupported(node, ".".join(node.parts))
            case ast.TableName():
                return f"{'public.' if source.table else ''}{quoted(node.parts[-1])} as {alias(source)}"
            case ast.DerivedTable():
                return f"{'lateral ' if node.lateral else ''}({self.query(node.query)}) as {alias(source)}"
            case ast.JsonTable():
                path = self.json_path(node.path) if node.path else "'$'"
                matches = f"jsonb_path_query_array({self.document(node.document)}, {path}, silent => true)"
                rows = f"jsonb_array_elements({matches})"
                if node.options:
                    self.unsupported(node.options[0], "this option of json_table")
                columns = ", ".join(map(self._json_column, node.columns))
                return (
                    f'lateral (select {columns} from {rows} with ordinality as ":" (":item", ":n")) as {alias(source)}'
                )
            case ast.TableFunction(value=ast.Expr(type=dt.Type(element=dt.Type() as element)) as value):
                columns = ", ".join(
                    f"{self._element_column(node, element, name, each)} as {quoted(name)}"
                    for name, each in source.row.fields
                )
                return f"lateral (select {columns} from {self.entries(value)}) as {alias(source)}"
            case ast.TableFunction():
                self.expression(node.value)
        self.unsupported(node, "this table function")

    def entries(self, collection: ast.Expr) -> str:
        """An item of a `from` clause, with the columns `":".k` and `":".v`."""
        return f'unnest(({self.expression(collection)})[1:]) as ":" (k, v)'

    def _element_column(self, node: ast.Node, element: dt.Type, name: str, datatype: dt.Type) -> str:
        if element.family == "object":
            return self.attribute(node, '":".v', name, datatype)
        return self.field('":".v', name) if element.fields else '":".v'

    def _json_column(self, node: ast.Node) -> str:
        if isinstance(node, ast.JsonOrdinality):
            return f'":n"::numeric as {quoted(node.name)}'
        if not isinstance(node, ast.JsonColumn) or node.form == "exists":
            self.unsupported(node, "this kind of json_table column")
        path = self.json_path(node.path) if node.path else literal(f"$.{quoted(node.name)}")
        match = '":item"' if node.path and node.path.value == "$" else f'plsql.json_match(":item", {path})'
        usual = ""
        if node.path and (key := re.fullmatch(r"\$\.(\w+)", node.path.value)):  # The usual path, without its cost.
            usual = f'(":item" -> {literal(key[1])})'
            match = f"""(case jsonb_typeof(":item") when 'object' then {usual} else {match} end)"""
        if node.form:
            return f"{self.if_fits(node, f'plsql.json_text({match})', node.datatype.type)} as {quoted(node.name)}"
        value = self.json_scalar(node, match, node.datatype.type, node.options)
        if usual and node.datatype.type == dt.NUMBER:
            value = f"case jsonb_typeof({usual}) when 'number' then {usual}::numeric else {value} end"
        return f"{value} as {quoted(node.name)}"

    # Data manipulation

    def manipulation(self, node: ast.Insert | ast.Update | ast.Delete | ast.Merge) -> str:
        """Without its `returning`."""
        table = node.table.target
        assert isinstance(table, sym.Source)
        with self.within("statement"):
            name = self._source(node.table)
            match node:
                case ast.Insert():
                    return f"insert into {name} {self._insertion(node, table)}"
                case ast.Update():
                    return f"update {name} set {self.settings(node.settings)}{self.changed_rows(node, name)}"
                case ast.Delete():
                    return f"delete from {name}{self.changed_rows(node, name)}"
            actions = "".join(map(self._merge_action, node.actions))
            return f"merge into {name} using {self._source(node.source)}{self._where(node.condition, 'on')}{actions}"

    def _insertion(self, node: ast.Insert, table: sym.Source) -> str:
        names = node.columns or [name for name, _ in table.row.fields]
        self._spare_identity(node, table, names)
        types = [table.row.field(name) or dt.UNKNOWN for name in names]
        heading = f"({', '.join(map(quoted, names))})"
        if isinstance(node.source, ast.Query):
            return f"{heading} {self.query(node.source, types)}"
        if isinstance(record := node.source.rows, ast.Expr):
            values = [self.field(self.expression(record), name) for name, _ in record.type.fields]
            return f"{heading} values ({', '.join(values)})"
        rows = (", ".join(map(self._stored_value, values, types)) for values in record)
        return f"{heading} values {', '.join(f'({values})' for values in rows)}"

    def _spare_identity(self, node: ast.Insert, table: sym.Source, names: list[str]) -> None:
        rows = getattr(node.source, "rows", None)
        for column in table.table.declaration.children() if table.table else ():
            match column:
                case ast.ColumnDefinition(name=name, default=ast.Identity(mode="always" | "")) if name in names:
                    if not (isinstance(rows, list) and isinstance(rows[0][names.index(name)], ast.DefaultValue)):
                        self.refuse(node, f"{name} is generated always, so Oracle takes no value for it (ORA-32795)")

    def _stored_value(self, node: ast.Expr, column: dt.Type) -> str:
        return "default" if isinstance(node, ast.DefaultValue) else self.operand(node, column)

    def settings(self, settings: list[ast.Setting]) -> str:
        parts = []
        for setting in settings:
            names, types = _column_names(setting.columns), [column.type for column in setting.columns]
            if len(types) > 1 and isinstance(setting.value, ast.Subquery):
                parts.append(f"({names}) = ({self.query(setting.value.query, types)})")
            elif types[0].family == setting.value.type.family == "record":
                record, pairs = (
                    self.expression(setting.value),
                    zip(types[0].fields, setting.value.type.fields, strict=True),
                )
                parts += [f"{quoted(column)} = {self.field(record, name)}" for (column, _), (name, _) in pairs]
            elif len(types) > 1 or types[0].family == "record":
                self.unsupported(setting, "setting several columns at once", "set each by itself")
            else:
                parts.append(f"{names} = {self._stored_value(setting.value, types[0])}")
        return ", ".join(parts)

    def _merge_action(self, node: ast.MergeUpdate | ast.MergeInsert) -> str:
        condition = self._where(node.where, "and")
        if isinstance(node, ast.MergeUpdate) and not node.delete_where:
            return f" when matched{condition} then update set {self.settings(node.settings)}"
        if isinstance(node, ast.MergeUpdate) or not node.columns:
            self.unsupported(node, "a merge that deletes, or that does not name its columns,")
        values = ", ".join(map(self._stored_value, node.values, (column.type for column in node.columns)))
        return f" when not matched{condition} then insert ({_column_names(node.columns)}) values ({values})"


def _is_total(node: ast.Node) -> bool:
    """Whether the query aggregates all its rows into one."""
    if not isinstance(node, ast.Select) or node.group:
        return False
    own = own_nodes(node.items)
    calls = {str(each.target.routine) for each in own if isinstance(each.target, sym.Invocation)}
    return bool(calls & AGGREGATES) and not any(isinstance(each, ast.Window) for each in own)


def _column_names(columns: list[ast.Expr]) -> str:
    return ", ".join(quoted(column.target.name) for column in columns if isinstance(column.target, sym.Column))


def sources_of(node: ast.Node) -> list[sym.Source]:
    if isinstance(node, ast.Select | ast.Join):
        parts = node.sources if isinstance(node, ast.Select) else [node.left, node.right]
        return [source for part in parts for source in sources_of(part)]
    return [node.target] if isinstance(node.target, sym.Source) else []


def conjuncts(condition: ast.Expr | None) -> list[ast.Expr]:
    if isinstance(condition, ast.Binary) and condition.operator == "and":
        return conjuncts(condition.left) + conjuncts(condition.right)
    return [condition] if condition else []


def own_nodes(nodes: Iterable[ast.Node]) -> list[ast.Node]:
    """The nodes and all below them, but for subqueries."""
    kept = (node for node in nodes if not isinstance(node, ast.Query | ast.Into))
    return [each for node in kept for each in (node, *own_nodes(node.children()))]
