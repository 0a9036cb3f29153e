"""The exact grammar of statements. A line has one meaning here, or it is loose."""

import re
from typing import Literal, cast

from ss.lang import limits
from ss.lang import opcodes as op
from ss.lang.diagnostics import Problem
from ss.lang.syntax.cursor import NotExact, too_deep
from ss.lang.syntax.expressions import Expressions
from ss.lang.syntax.lexer import QUOTED
from ss.lang.syntax.servers import OWN_NAME, default_alias, entry_source, is_server_file

_HEADERS = ("if", "elif", "else", "for", "update", "while", "try", "on", "def")
_BARE_CRON = r"(?:[\d*][\d*/,-]* +){2}[\d*L][\w*/,-]*(?: +[\w*/,#-]+){2}"
_INPUT_TYPES: dict[tuple[str, ...], op.InputType] = {
    ("text",): "text",
    ("string",): "text",
    ("number",): "number",
    ("yes", "/", "no"): "yes/no",
    ("json",): "json",
    ("file",): "file",
}


def parse(source: str) -> op.Opcode | None:
    """One statement's opcode, or None if it is loose. Raises Problem if it can be neither."""
    parser = _Parser(source)
    try:
        opcode = parser.statement()
    except NotExact:
        return None
    if len(parser.tokens) > limits.EXPRESSION_NESTING:
        _check_depth(opcode)
    return opcode if parser.done else None


def _check_depth(opcode: op.Opcode) -> None:
    pending: list[tuple[object, int]] = [(opcode, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > limits.EXPRESSION_NESTING + 1:
            raise too_deep()
        if isinstance(node, op.Node):
            pending += ((child, depth + 1) for child in node.__dict__.values() if isinstance(child, (op.Node, tuple)))
        elif isinstance(node, tuple):
            pending += ((child, depth) for child in node)


class _Parser(Expressions):
    def statement(self) -> op.Opcode:
        if self.sees("register"):
            target = self.register()
            self.expect("=")
            return op.store(self.whole(), target)
        if self.sees("tool") or self.at_words("infer"):
            value = self.whole()
            return op.store(value, self.register() if self.take("->") else None)
        keyword = self.next("word").text.lower()
        if keyword in _HEADERS and self.tokens[-1][:2] == ("sign", ":"):
            self.tokens.pop()
        return self._after(keyword)

    def _after(self, keyword: str) -> op.Opcode:
        match keyword:
            case "if" | "elif" | "while":
                return op.Conditional(op=cast(Literal["IF"], keyword.upper()), condition=self.whole())
            case "else" | "end" | "try" | "break" | "continue" | "halt":
                return op.Keyword(op=cast(Literal["END"], keyword.upper()))
            case "for" | "update":
                return op.ForEach(name=self.each_in(), items=self.items(), updates=keyword == "update")
            case "on":
                self.expect("error")
                return op.OnError(name=None if self.done else self.next("register").text)
            case "def":
                return self._def()
            case "return":
                return op.Return(value=None if self.done else self.whole())
            case "import":
                return self._import()
            case "input":
                return self._input()
            case "output":
                return self._output()
            case "trigger":
                return self._trigger()
        raise NotExact

    def _name(self, pattern: str = OWN_NAME) -> str:
        name, count = self.unspaced()
        if not re.fullmatch(pattern, name):
            raise NotExact
        self.at += count
        return name

    def _def(self) -> op.Def:
        name, parameters = self._name(), []
        while not self.done:
            parameter = self.next("register").text
            parameters.append(op.Parameter(name=parameter, default=self.value() if self.take("=") else None))
            self.take(",")
        return op.Def(name=name, parameters=tuple(parameters))

    def _import(self) -> op.Import:
        quoted = self.peek().kind in QUOTED
        name = self._fixed_text() if quoted else self._name(r"[\w@][\w./@:+-]*")
        alias = self._name() if self.take("as") else None
        self.expect("from")
        source = self._fixed_text()
        alias = alias or (self._name() if self.take("as") else None)
        if not (quoted or alias) and re.fullmatch(OWN_NAME, name):
            return op.Import(name=name, source=source)
        if not (self.done and is_server_file(source)):
            raise NotExact
        if not (alias := alias or default_alias(name)):
            hint = "Put `as` and a name that starts with a letter before `from`: import ... as notes from ..."
            raise Problem("A program cannot put this server's name before its tools, so it needs another.", hint)
        return op.Import(name=alias, source=entry_source(name, source))

    def _fixed_text(self) -> str:
        text = self.argument()
        if not isinstance(text, op.Constant) or not isinstance(text.value, str):
            raise NotExact
        return text.value

    def _input(self) -> op.Input:
        name, kind = self.next("register").text, None
        if self.take("as") and not (
            kind := next((to for words, to in _INPUT_TYPES.items() if self.take(*words)), None)
        ):
            raise NotExact
        return op.Input(name=name, type=kind, default=self.argument() if self.take("=") else None)

    def _trigger(self) -> op.Trigger:
        if self.take("every"):
            return op.Trigger(on="every", what=self._schedule())
        if self.take("file"):
            trigger = op.Trigger(on="file", what=self._pattern())
        elif self.take("mail"):
            trigger = op.Trigger(on="mail")
        else:
            self.expect("webhook")
            trigger = op.Trigger(on="webhook")
        if not self.take("->"):
            return trigger
        trigger = trigger.but(into=self.next("register").text)
        return trigger.but(headers=self.next("register").text) if self.take(",") else trigger

    def _schedule(self) -> str:
        """Without quotes, only what is plainly cron: `trigger every 2 hours` is loose."""
        if self.peek().kind in QUOTED:
            return self._trigger_text()
        text = self.source[self.peek().start : self.tokens[-1].end]
        if not re.fullmatch(_BARE_CRON, text):
            raise NotExact
        self.at = len(self.tokens)
        return " ".join(text.split())

    def _pattern(self) -> str:
        """Without quotes, only what is plainly a path: `trigger file cleanup` is loose."""
        if self.peek().kind in QUOTED:
            return self._trigger_text()
        text, count = self.unspaced()
        self.at += count
        if not re.fullmatch(r"[\w~./\\:*?-]+", text) or not ({"/", "*"} & {*text} or self.at_words("->")):
            raise NotExact
        return text

    def _trigger_text(self) -> str:
        text = self.argument()
        if isinstance(text, op.Constant) and isinstance(text.value, str):
            return text.value
        if not (self.done or self.at_words("->")):
            raise NotExact
        hint = "Write it out in full. If the $ is part of a name, use single quotes."
        raise Problem("A trigger is read before the program runs, so it cannot use a register.", hint)

    def _output(self) -> op.Output:
        value = self.register()
        if self.take("as", "file"):
            self.take(":")
            return op.Output(value=value, file=self.argument())
        return op.Output(value=value, as_json=self.take("as", "json"))
