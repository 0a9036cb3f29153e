"""A question about one table, from its SQL to exact lines that leave its rows in $answer."""

import json

import sqlglot
from sqlglot import exp

_SIGNS = {
    exp.EQ: "==",
    exp.NEQ: "!=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.And: "and",
    exp.Or: "or",
}
_FIGURES = {exp.Sum: "sum", exp.Avg: "average", exp.Min: "min", exp.Max: "max"}


def exact_lines(sql, header, dated=()):
    """The table is in $rows, and `dated` are its columns of dates, in lower case."""
    query = sqlglot.parse_one(sql, "sqlite")
    columns = {name.lower() for name in header}
    lines, names = [], [_name(each) for each in query.expressions]
    figures = [*query.find_all(exp.AggFunc)]
    by = [each.name for each in query.args["group"].expressions] if query.args.get("group") else []
    bare = [each.name for each in query.expressions if isinstance(each, exp.Column)]
    if where := query.args.get("where"):
        lines.append(f"$rows = each $row in $rows where {_test(where.this, columns)}")
    for name in [each.this.name for each in query.find_all(exp.Avg) if each.this.name.lower() in dated]:
        cell = f'$row["{name}"]'  # SQLite averages their years
        lines += ["update each $row in $rows:", f'    {cell} = %first (%split {cell} "-")', "end"]
    if figures and not by and not bare:
        fields = ", ".join(f"{json.dumps(_name(each))}: ({_whole(each)})" for each in query.expressions)
        return [*lines, f"$answer = [{{{fields}}}]"]
    if figures and {name.lower() for name in bare} - {name.lower() for name in by}:  # the row that holds the min or max
        [figure] = figures
        lines.append(
            f'$rows = %sort $rows by="{figure.this.name}" descending={json.dumps(isinstance(figure, exp.Max))}'
        )
        lines.append(f"$rows = %unique $rows by={json.dumps(by)}" if by else "$rows = %first $rows count=1")
        names = [each.find(exp.Column).name for each in query.expressions]
    elif by:
        wanted = {what: [each.this.name for each in figures if type(each) is kind] for kind, what in _FIGURES.items()}
        options = "".join(f" {what}={json.dumps(fields)}" for what, fields in wanted.items() if fields)
        lines.append(f"$rows = %totals $rows {json.dumps(by)}{options}")
    if having := query.args.get("having"):
        lines.append(f"$rows = each $row in $rows where {_test(having.this, columns)}")
    if order := query.args.get("order"):
        fields, ways = zip(
            *((_name(each.this), bool(each.args.get("desc"))) for each in order.expressions), strict=True
        )
        lines.append(f"$rows = %sort $rows by={json.dumps(fields)} descending={json.dumps(ways)}")
    lines.append(f"$answer = %columns $rows {json.dumps(names)}")
    if query.args.get("distinct"):
        lines.append("$answer = %unique $answer")
    if limit := query.args.get("limit"):
        lines.append(f"$answer = %first $answer count={limit.expression.name}")
    return lines


def _name(node):
    if isinstance(node, exp.Count):
        return "count"
    if type(node) in _FIGURES:
        return node.this.name if isinstance(node, exp.Sum) else f"{_FIGURES[type(node)]} {node.this.name}"
    return node.unnest().name


def _whole(figure):
    if not isinstance(figure, exp.Count):
        return f'%{_FIGURES[type(figure)]} $rows by="{figure.this.name}"'
    if isinstance(figure.this, exp.Distinct):
        return f'%length (%unique $rows by="{figure.find(exp.Column).name}")'
    return "%length $rows"


def _test(node, columns):
    if type(node) in _SIGNS:
        return f"{_test(node.this, columns)} {_SIGNS[type(node)]} {_test(node.expression, columns)}"
    if isinstance(node, exp.Paren):
        return f"({_test(node.this, columns)})"
    if isinstance(node, exp.Between):
        cell, low, high = (_test(node.args[part], columns) for part in ("this", "low", "high"))
        return f"({cell} >= {low} and {cell} <= {high})"
    if isinstance(node, exp.Like):
        return f"{_test(node.this, columns)} like {json.dumps(node.expression.name.replace('%', '*'))}"
    if isinstance(node, exp.AggFunc) or (isinstance(node, exp.Column) and node.name.lower() in columns):
        return f"$row[{json.dumps(_name(node))}]"
    return node.sql() if node.is_number else json.dumps(node.name)  # SQLite takes an unknown "name" for a text
