"""SQL as sqlglot's tree. It is DuckDB's syntax, with every function left as it was written."""

from collections.abc import Collection, Iterator
from typing import Any, ClassVar

from sqlglot import TokenType, exp
from sqlglot.dialects.duckdb import DuckDB
from sqlglot.errors import SqlglotError
from sqlglot.parser import Parser
from sqlglot.parsers.duckdb import DuckDBParser

from ss.decoder.refusals import Objection
from ss.lang.diagnostics import shorten

Node = exp.Expr
QUERIES = (exp.Select, exp.SetOperation, exp.Pivot)

_DIALECT = DuckDB()
_FIGURES = {"count": "count", "sum": "sum", "total": "sum", "min": "min", "max": "max", "median": "median"}
_FIGURES |= dict.fromkeys(("avg", "average", "mean"), "average")


class _Parser(DuckDBParser):
    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {name: Parser.FUNCTION_PARSERS[name] for name in ("CAST", "EXTRACT")}

    def _warn_unsupported(self) -> None:
        """Nothing is logged: the statement is refused where it is translated."""


def parse(sql: str, names: Collection[str]) -> Node:
    """One statement. `names` are those of tables and columns, which may be keywords, as Group and End are."""
    try:
        tokens = _DIALECT.tokenize(sql := sql.replace("`", '"'))
        for token in tokens:
            if token.text in names and not token.text.isupper() and token.token_type != TokenType.STRING:
                token.token_type = TokenType.IDENTIFIER if token.text.isidentifier() else token.token_type
        [statement] = filter(None, _Parser(dialect=_DIALECT).parse(tokens, sql))
    except (SqlglotError, ValueError):
        raise Objection("it is not valid SQL") from None
    return statement


def unsupported(node: Node) -> Objection:
    return Objection(f"`{shorten(node.sql())}` cannot be used here")


def allow_only(node: Node, *parts: str) -> None:
    """Refuse a node that has a clause beyond these."""
    if extra := [name for name, part in node.args.items() if part and name not in parts]:
        raise Objection(f"{extra[0].rstrip('_').upper()} cannot be used here")


def spelling(node: Node) -> str:
    """What is the same in two mentions of one expression."""
    return inner(node).sql().replace('"', "").lower()


def inner(node: Node) -> Node:
    """A node without its brackets and its alias."""
    while isinstance(node, (exp.Paren, exp.Alias, exp.Subquery)):
        node = node.this
    return node


def function_of(node: Node) -> str:
    return node.name.lower() if isinstance(node, exp.Anonymous) else ""


def figure_of(node: Node) -> str:
    """The table tools' name for an aggregate, or nothing if the node is none."""
    return _FIGURES.get(function_of(node), "") if len(node.expressions) <= 1 else ""


def parts(*nodes: Node | None) -> Iterator[Node]:
    """These nodes and those inside them, without going into a subquery or a window."""
    for node in filter(None, nodes):
        yield from node.walk(bfs=False, prune=lambda each: isinstance(each, (*QUERIES, exp.Window)))


def conjuncts(test: Node | None) -> list[Node]:
    """The tests that AND joins, given a test or its WHERE or HAVING."""
    if test is None:
        return []
    test = inner(test.this if isinstance(test, (exp.Where, exp.Having)) else test)
    return [*conjuncts(test.this), *conjuncts(test.expression)] if isinstance(test, exp.And) else [test]


def key_column(node: Node) -> exp.Column | None:
    """The column of a key. Keys are the same whatever their case and outer spaces, so cleaning one changes nothing."""
    node = inner(node)
    while function_of(node) in ("lower", "upper", "trim") and len(node.expressions) == 1:
        node = inner(node.expressions[0])
    return node if isinstance(node, exp.Column) and not node.is_star else None
