"""Opcodes and expressions in plain English."""

import re
from collections.abc import Mapping, Sequence
from typing import assert_never

from ss.lang import opcodes as op
from ss.lang.analysis.flow import arguments
from ss.lang.compiler.program import is_server
from ss.lang.compiler.triggers import schedule_in_words
from ss.lang.diagnostics import Problem
from ss.lang.effects import Signature
from ss.lang.syntax import printer

_OPERATORS = {
    "+": "plus", "-": "minus", "*": "times", "/": "divided by", "==": "equals", "!=": "does not equal",
    "<": "is less than", "<=": "is at most", ">": "is more than", ">=": "is at least",
    "in": "is in", "not in": "is not in", "like": "is like", "not like": "is not like", "and": "and", "or": "or",
}  # fmt: skip
_KEYWORDS = {
    "ELSE": "otherwise:",
    "END": "the block ends here",
    "TRY": "try these lines, and leave them at the first error:",
    "BREAK": "leave the loop",
    "CONTINUE": "go on to the loop's next turn",
    "HALT": "stop the program",
}
_BRACKETED = (op.Binary, op.Not, op.Where, op.InferExpr)
_CONDITIONS = {"IF": "if", "ELIF": "otherwise, if", "WHILE": "repeat as long as"}
_INPUTS = {"text": "text", "number": "a number", "yes/no": "yes or no", "json": "JSON", "file": "a file to read"}


class English:
    """Words opcodes and expressions in English, given the tools in scope."""

    def __init__(self, tools: Mapping[str, Signature]) -> None:
        self.tools = tools

    def sentence(self, opcode: op.Opcode) -> str:
        text = self._statement(opcode)
        return text[0].upper() + text[1:] + ("" if text.endswith(":") else ".")

    def steps(self, reading: Sequence[op.Opcode]) -> list[str]:
        return [*map(self.sentence, reading)]

    def _statement(self, opcode: op.Opcode) -> str:
        match opcode:
            case op.Assign():
                return f"set {self.value(opcode.target)} to {self.value(opcode.value)}"
            case op.Call():
                text, acts = self._call(opcode)
                kept = f", and keep the result in {self.value(opcode.target)}" if opcode.target else ""
                return (text if acts else f"get {text}") + kept
            case op.Infer():
                kept = f", and keep the answer in {self.value(opcode.target)}" if opcode.target else ""
                return f"ask the model {self._question(opcode)}{kept}"
            case op.Conditional():
                return f"{_CONDITIONS[opcode.op]} {self._test(opcode.condition)}:"
            case op.ForEach():
                keeping = " and keeping its changes" if opcode.updates else ""
                return f"for each item of {self.value(opcode.items)}, calling it ${opcode.name}{keeping}:"
            case op.Keyword():
                return _KEYWORDS[opcode.op]
            case op.OnError():
                return "if one of them failed" + (f", with the error in ${opcode.name}:" if opcode.name else ":")
            case op.Def():
                takes = (
                    f"${p.name}" + (f" ({self.value(p.default)} if not given)" if p.default else "")
                    for p in opcode.parameters
                )
                return f"define the skill %{opcode.name}, which takes {' and '.join(takes) or 'nothing'}:"
            case op.Return():
                return f"leave the skill, giving back {self.value(opcode.value) if opcode.value else 'nothing'}"
            case op.Import():
                what = "tools of the server" if is_server(opcode.source) else "skills of the file"
                outside = "; a server is outside the infer promise" if is_server(opcode.source) else ""
                return f"use the {what} {opcode.source}, as %{opcode.name}.NAME{outside}"
            case op.Input():
                kind = f" as {_INPUTS[opcode.type]}" if opcode.type else ""
                default = (
                    f"if it is not given, use {self.value(opcode.default)}" if opcode.default else "it is required"
                )
                return f"take the input ${opcode.name}{kind}; {default}"
            case op.Output():
                value = self.value(opcode.value) + (" as JSON" if opcode.as_json else "")
                action = f"write {value} to the file {self.value(opcode.file)}" if opcode.file else f"show {value}"
                return f"once the run has succeeded, {action}"
            case op.Trigger():
                return f"under `strusky watch`, start {occasion(opcode)}"
            case _:
                assert_never(opcode)

    def value(self, node: op.Expr) -> str:
        match node:
            case op.Constant() | op.Template():
                return printer.value(node)
            case op.Register():
                text = f"${node.name}"
                for key in node.path:
                    if not isinstance(key, op.Constant):
                        text = f"the entry for {self._inner(key)} in {text}"
                    elif isinstance(key.value, int):
                        place = f"item {key.value + 1}" if key.value >= 0 else f"item {-key.value} from the end"
                        text = f"{place} of {text}"
                    else:
                        text = f"the field {self.value(key)} of {text}"
                return text
            case op.ListOf():
                return f"the list [{', '.join(map(self.value, node.items))}]" if node.items else "an empty list"
            case op.RecordOf():
                fields = ", ".join(f"{self.value(key)}: {self.value(item)}" for key, item in node.fields)
                return f"the record {{{fields}}}" if fields else "an empty record"
            case op.Not():
                simple = not isinstance(node.value, (op.Binary, op.Not))
                return f"{self._inner(node.value)} is false" + (" or empty" if simple else "")
            case op.Binary():
                return f"{self._inner(node.left)} {_OPERATORS[node.operator]} {self._inner(node.right)}"
            case op.Where():
                return f"each ${node.name} of {self._inner(node.items)} for which {self._test(node.condition)}"
            case op.CallExpr():
                text, acts = self._call(node)
                return f"the result of ({text})" if acts else text
            case op.InferExpr():
                return f"the model's answer to {self._question(node)}"
            case _:
                assert_never(node)

    def _inner(self, node: op.Expr) -> str:
        return f"({self.value(node)})" if isinstance(node, _BRACKETED) else self.value(node)

    def _test(self, node: op.Expr) -> str:
        return self.value(node) + ("" if isinstance(node, (op.Binary, op.Not)) else " is true (not false, 0 or empty)")

    def _call(self, call: op.Calling) -> tuple[str, bool]:
        """A call in English, and whether that is an action ("show X") rather than a noun phrase ("the lines of X")."""
        tool = self.tools.get(call.tool)
        given = {name: self._inner(each) for name, each in arguments(call, tool)}
        if tool and tool.wording and (wording := tool.wording.does or tool.wording.gives):
            required = [param.name for param in tool.params if param.required]
            if all(name in given for name in [*required, *re.findall(r"{(\w+)}", wording)]):
                others = ((name, text) for name, text in given.items() if f"{{{name}}}" not in wording)
                extra = "".join(f" by {text}" if name == "by" else f", with {name} {text}" for name, text in others)
                return wording.format_map(given) + extra, bool(tool.wording.does)
        listed = " and ".join(text if name.isdigit() else f"{text} as its {name}" for name, text in given.items())
        kind = "skill" if tool and tool.is_skill else "tool"
        return f"run the {kind} %{call.tool}" + (f" with {listed}" if listed else ""), True

    def _question(self, infer: op.Inferring) -> str:
        text = self._inner(infer.prompt) + (f", expecting {_shape(infer.shape)}" if infer.shape else "")
        text += ", and how confident it is" if infer.confidence else ""
        text += f", using the model {self._inner(infer.model)}" if infer.model else ""
        return text + (f", in at most {self._inner(infer.max_tokens)} tokens" if infer.max_tokens else "")


def _shape(shape: op.Shape) -> str:
    match shape:
        case op.PlainShape():
            return {"text": "text", "yes/no": "yes or no", "date": "a date"}[shape.shape]
        case op.NumberShape():
            return f"a {printer.shape(shape)}"
        case op.ChoiceShape() | op.HeldChoiceShape():
            return printer.shape(shape)
        case op.OptionalShape():
            return f"{_shape(shape.of)} or nothing"
        case op.ListShape():
            return f"a list (each item {_shape(shape.of)})" if shape.of else "a list"
        case op.RecordShape():
            return "a record with " + " and ".join(f"{name} ({_shape(of)})" for name, of in shape.fields)
        case _:
            assert_never(shape)


def occasion(trigger: op.Trigger) -> str:
    """When a trigger starts its program, as in "at 08:00 on Monday through Friday, in local time"."""
    if trigger.on == "every":
        try:
            return f"{schedule_in_words(trigger.what)}, in local time"
        except Problem:  # the checks report it
            return f'on the schedule "{trigger.what}"'
    if trigger.on == "file":
        return f"for each new file like {trigger.what}" + (
            f", with its path in ${trigger.into}" if trigger.into else ""
        )
    return "for each POST to its webhook" + (f", with what was sent in ${trigger.into}" if trigger.into else "")
