"""The exact grammar of values: texts, registers, lists, records, operators, calls and infer."""

import re
import textwrap
from collections.abc import Callable, Iterator
from typing import TypeVar, cast

from ss.lang import limits, values
from ss.lang import opcodes as op
from ss.lang.diagnostics import Problem, shorten
from ss.lang.syntax.cursor import Cursor, NotExact, too_deep
from ss.lang.syntax.lexer import BRACED, QUOTED, Token
from ss.lang.syntax.shapes import parse_shape

T = TypeVar("T")

NOT_LEVEL, COMPARISON_LEVEL = 3, 4
LEVELS = {"or": 1, "and": 2, "+": 5, "-": 5, "*": 6, "/": 6} | dict.fromkeys(
    ("==", "!=", "<", "<=", ">", ">=", "in", "not in", "like", "not like"), COMPARISON_LEVEL
)
CONSTANTS = {"true": True, "false": False, "null": None, "none": None}

_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", '"': '"', "$": "$"}
_STEP = re.compile(rf"\.({op.NAME})|\[(-?[0-9]{{1,9}})\]")
_PIECE = re.compile(
    rf'\\(?P<escape>[nt\\"$])|(?P<braced>{BRACED}|\$\{{)|\$(?P<name>{op.NAME})(?P<trail>(?:{_STEP.pattern})*)'
)
_BARE = re.compile(r"""(?=\S*(?:/|\w\.\w))(?![%(\[{]|[^\W\d]\w*[(=])[^\s$"“”'‘]*[^\s$"“”'‘,;:!?]""")


class Expressions(Cursor):
    """The parser of expressions. Each method parses one construct at the cursor, or raises NotExact."""

    def whole(self) -> op.Expr:
        """Parse an expression that runs to the end of its line or brackets, so a call in it needs none of its own."""
        if self.sees("tool"):
            return self.call()
        if self.take("infer"):
            return self.infer()
        if self.at_words("each"):
            return self._where()
        if self.sees("tool", ahead=1) and self.take("not"):
            return op.Not(value=self.call())
        return self.expression()

    def each_in(self) -> str:
        """Parse `each $name in`, and give the name."""
        self.expect("each")
        name = self.next("register").text
        self.expect("in")
        return name

    def items(self) -> op.Expr:
        """Parse what a loop or a `where` goes through. In `each $x in $names like "A*"`, `like` is English."""
        if is_like(items := self.whole()):
            raise NotExact
        return items

    def _where(self) -> op.Where:
        with self.deeper():
            name, items = self.each_in(), self.items()
            self.expect("where")
            return op.Where(name=name, items=items, condition=self.whole())

    def _at_where(self) -> bool:
        return self.at_words("where") and self.peek(1).spaced and not self.at_words("where", "=")

    def expression(self, lowest: int = 1) -> op.Expr:
        """Parse by precedence climbing, taking the operators whose level is at least `lowest`."""
        with self.deeper():
            negated = lowest <= NOT_LEVEL and self.take("not")
            left = op.Not(value=self.expression(NOT_LEVEL)) if negated else self.value()
            compared: op.Expr | None = None
            chained = 0
            while (operator := self._operator()) and LEVELS[operator] >= lowest:
                if (chained := chained + 1) > limits.EXPRESSION_NESTING:
                    raise too_deep()
                self.take(*operator.split())
                right = self.expression(LEVELS[operator] + 1)
                if LEVELS[operator] != COMPARISON_LEVEL or compared is None:
                    left = op.Binary(operator=operator, left=left, right=right)
                elif isinstance(compared, (op.Register, op.Constant)):  # 1 < $x < 5
                    second = op.Binary(operator=operator, left=compared, right=right)
                    left = op.Binary(operator="and", left=left, right=second)
                else:
                    raise NotExact
                compared = right if LEVELS[operator] == COMPARISON_LEVEL else None
            return left

    def _operator(self) -> op.Operator | None:
        if self.at_words("not", "in"):
            return "not in"
        if self.at_words("not", "like"):
            return "not like"
        token = self.peek()
        if token.kind not in ("word", "sign") or token.text.lower() not in LEVELS:
            return None
        if token.text in "+-*/" and not (token.spaced and self.peek(1).spaced):
            raise NotExact
        return cast(op.Operator, token.text.lower())

    def value(self) -> op.Expr:
        """Parse one operand: a literal, a register, or an expression in brackets."""
        token = self.peek()
        if token.kind in QUOTED:
            return quoted(self.next(), self.depth)
        if token.kind == "register":
            return self.register()
        if token.kind == "word" and token.text.lower() in CONSTANTS:
            return op.Constant(value=CONSTANTS[self.next().text.lower()])
        if self.take("["):
            return op.ListOf(items=tuple(self._separated("]", self.expression)))
        if self.take("{"):
            return op.RecordOf(fields=tuple(self._separated("}", self._field)))
        if self.take("("):
            with self.deeper():
                inner = self.whole()
            self.expect(")")
            return inner
        return op.Constant(value=self.number())

    def _field(self) -> tuple[op.Expr, op.Expr]:
        key = self.value()
        self.expect(":")
        return key, self.expression()

    def _separated(self, closer: str, item: Callable[[], T]) -> Iterator[T]:
        while not self.take(closer):
            yield item()
            if not self.at_words(closer):
                self.expect(",")

    def register(self) -> op.Register:
        name, path = self.next("register").text, list[op.Expr]()
        while not self.peek().spaced:
            if self.sees("word", ahead=1) and not self.peek(1).spaced and self.take("."):
                path.append(op.Constant(value=self.next().text))
            elif self.take("["):
                path.append(self.expression())
                self.expect("]")
            else:
                break
        if len(path) > limits.EXPRESSION_NESTING:
            raise too_deep()
        return op.Register(name=name, path=tuple(path))

    def argument(self) -> op.Expr:
        """Parse a call's argument: an operand, or a path or address without quotes."""
        if self.peek().kind not in (*QUOTED, "register") and not self.at_words("[") and not self.at_words("{"):
            text, count = self.unspaced()
            if _BARE.fullmatch(text) and values.as_number(text) is None:
                self.at += count
                return op.Constant(value=text)
        with self.deeper():
            return self.value()

    def call(self) -> op.CallExpr:
        tool, args, named = self.next("tool").text, list[op.Expr](), list[tuple[str, op.Expr]]()
        while not (self.done or self.at_words(")") or self.at_words("->") or self._at_where()):
            if not self.peek().spaced and (args or named or not self.at_words("(")):
                raise NotExact
            if name := self.argument_name():
                named.append((name, self.argument()))
            else:
                args.append(self.argument())
        return op.CallExpr(tool=tool, args=tuple(args), named=tuple(named))

    def infer(self) -> op.InferExpr:
        with self.deeper():
            prompt, shape, settings = self.value(), None, dict[str, op.Expr]()
        while True:
            if shape is None and self.take("as"):
                shape = parse_shape(self, self.register)
            elif not settings and self.take("with"):
                while (name := self.argument_name()) is not None:
                    if name.lower() not in {*op.INFER_SETTINGS, "confidence"} - settings.keys():
                        hint = f"It takes each of these once: {', '.join(op.INFER_SETTINGS)} and confidence."
                        raise Problem(f"infer cannot use the setting `{shorten(name)}` here.", hint)
                    settings[name.lower()] = self.value()
                    self.take(",")
                if not settings:
                    raise NotExact
            else:
                confidence = "confidence" in settings and _wants_confidence(settings.pop("confidence"), shape)
                if "accuracy" in settings and not ("examples" in settings and _is_choice(shape)):
                    hint = "Write it as in: as one of $labels with examples=$known accuracy=0.95"
                    raise Problem("An accuracy needs examples, and a choice among fixed answers.", hint)
                return op.InferExpr(prompt=prompt, shape=shape, confidence=confidence).but(**settings)


def _is_choice(shape: op.Shape | None) -> bool:
    return isinstance(shape, (op.ChoiceShape, op.HeldChoiceShape)) or shape == op.PlainShape(shape="yes/no")


def is_like(node: object) -> bool:
    return isinstance(node, op.Binary) and node.operator in ("like", "not like")


def _wants_confidence(setting: op.Expr, shape: op.Shape | None) -> bool:
    if not isinstance(setting, op.Constant) or not isinstance(setting.value, bool):
        raise Problem("confidence is either true or false.", "Write it as: with confidence=true")
    if setting.value and not _is_choice(shape):
        hint = 'Give the infer the shape `as yes/no` or `as one of "a", "b"`, or leave confidence out.'
        raise Problem("Only a choice among fixed answers has a confidence.", hint)
    return setting.value


def quoted(token: Token, depth: int = 0) -> op.Constant | op.Template:
    """The expression for a quoted token."""
    if token.kind == "literal":
        return op.Constant(value=token.text)
    return template(_dedent(token.text) if token.kind == "triple" else token.text, depth)


def template(body: str, depth: int = 0) -> op.Constant | op.Template:
    """Parse the text between double quotes, reading its escapes and finding its registers."""
    parts: list[str | op.Register | op.Mention] = []
    text, at = list[str](), 0
    for piece in _PIECE.finditer(body):
        text.append(body[at : piece.start()])
        at = piece.end()
        if piece["escape"]:
            text.append(_ESCAPES[piece["escape"]])
            continue
        parts.append("".join(text))
        text = []
        if piece["braced"]:
            parts.append(_braced(piece["braced"], depth))
        elif trail := tuple(field or int(index) for field, index in _STEP.findall(piece["trail"])):
            parts.append(op.Mention(name=piece["name"], trail=trail))
        else:
            parts.append(op.Register(name=piece["name"]))
    rest = "".join(text) + body[at:]
    return op.Template(parts=tuple(filter(None, [*parts, rest]))) if parts else op.Constant(value=rest)


def _braced(text: str, depth: int) -> op.Register:
    source = text[2:-1].strip()
    if source.partition('"')[0].endswith("[\\"):  # the key's own quotes are escaped: ${row[\"Unit price\"]}
        source = source.replace('[\\"', '["').replace('\\"]', '"]')
    inner = Expressions("$" + source, depth + 1)
    try:
        register = inner.register()
        if inner.done and not any(isinstance(node, (op.Calling, op.Inferring)) for node in op.walk(register)):
            return register
    except NotExact:
        pass
    hint = "Between ${ and } goes one register, as in ${row.name}. For the characters themselves, write \\${."
    raise Problem(f"`{shorten(text)}` in this text does not name a register.", hint)


def _dedent(body: str) -> str:
    """Drop the common indentation, and the line breaks that only set the quotes apart."""
    first, newline, rest = body.partition("\n")
    if not newline:
        return body
    rest = textwrap.dedent(re.sub(r"(?m)^[ \xa0]+", lambda spaces: " " * len(spaces[0]), rest)).removesuffix("\n")
    return f"{first}\n{rest}" if first.strip() else rest
