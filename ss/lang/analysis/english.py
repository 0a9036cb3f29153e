"""Opcodes in plain English, with none of the exact form's signs. A nested call is told as steps."""

import re
from collections.abc import Mapping, Sequence
from typing import assert_never

from ss.lang import opcodes as op
from ss.lang.analysis.flow import arguments
from ss.lang.compiler.agent_skills import is_agent_skill
from ss.lang.compiler.program import is_server
from ss.lang.compiler.triggers import schedule_in_words
from ss.lang.diagnostics import Problem
from ss.lang.effects import Signature
from ss.lang.syntax.expressions import LEVELS
from ss.lang.values import to_text

_OPERATORS = {
    "+": "plus", "-": "minus", "*": "times", "/": "divided by", "==": "equals", "!=": "does not equal",
    "<": "is less than", "<=": "is at most", ">": "is more than", ">=": "is at least",
    "in": "is in", "not in": "is not in", "like": "is", "not like": "is not", "and": "and", "or": "or",
}  # fmt: skip
# How an operation is said where the exact form has it in brackets.
_GROUPED = {
    "+": "the sum of {} and {}", "-": "what is left of {} less {}", "*": "the product of {} and {}",
    "/": "the ratio of {} to {}", "and": "both {} and {}", "or": "either {} or {}",
}  # fmt: skip
_PATTERNS = (  # of `like`, with the words for it and for its opposite
    (r"", "is blank", "is not blank"),
    (r"\*([^*]+)\*", "contains {}", "does not contain {}"),
    (r"([^*]+)\*", "starts with {}", "does not start with {}"),
    (r"\*([^*]+)", "ends with {}", "does not end with {}"),
)
_KEYWORDS = {
    "ELSE": "otherwise:",
    "END": "the block ends here",
    "TRY": "try these lines, and leave them at the first error:",
    "BREAK": "leave the loop",
    "CONTINUE": "go on to the loop's next turn",
    "HALT": "stop the program",
}
_CONDITIONS = {"IF": "if", "ELIF": "otherwise, if", "WHILE": "repeat as long as"}
_INPUTS = {"text": "text", "number": "a number", "yes/no": "yes or no", "json": "JSON", "file": "a file to read"}
_OPTIONAL = re.compile(r"\[([^][]*){(\w+)([?!]?)}([^][]*)\]")
_RESULT = op.Register(name="it")
_END = op.Keyword(op="END")


class English:
    """Words opcodes and expressions in English, given the tools in scope."""

    def __init__(self, tools: Mapping[str, Signature]) -> None:
        self.tools = tools
        self._earlier: list[str] | None = None  # the steps before the sentence in hand, where it can have some
        self._row = ""  # the item of the `where` whose test is being worded

    def steps(self, reading: Sequence[op.Opcode]) -> list[str]:
        """The sentences for one line's opcodes."""
        match [*reading]:
            case [*before, op.Assign() | op.Call() as answer, op.Call(tool="print", args=[shown])] if (
                shown == answer.target == _RESULT
            ):
                value = answer.value if isinstance(answer, op.Assign) else _as_value(answer)
                reading = [*before, op.Call(tool="print", args=(value,))]
        while len(reading) > 1 and reading[-1] == _END:  # it closes what the line itself has opened
            reading = reading[:-1]
        return [*map(self.sentence, reading)]

    def sentence(self, opcode: op.Opcode) -> str:
        self._earlier = earlier = list[str]()
        last = self._statement(opcode)
        self._earlier = None
        text = ". Then ".join([*earlier, last])
        return text[0].upper() + text[1:] + ("" if text.endswith(":") else ".")

    def _statement(self, opcode: op.Opcode) -> str:
        match opcode:
            case op.Assign():
                return self._kept(self.value(opcode.value), opcode.target)
            case op.Call():
                text, acts = self._call(opcode)
                if acts:
                    return text + (
                        f", and keep what comes back as {self.value(opcode.target)}" if opcode.target else ""
                    )
                return self._kept(text, opcode.target) if opcode.target else f"work out {text}"
            case op.Infer():
                kept = f", and keep the answer as {self.value(opcode.target)}" if opcode.target else ""
                return f"ask the model {self._question(opcode)}{kept}"
            case op.Conditional():
                self._earlier = self._earlier if opcode.op == "IF" else None
                return f"{_CONDITIONS[opcode.op]} {self._test(opcode.condition)}:"
            case op.ForEach():
                keeping = ", keeping its changes" if opcode.updates else ""
                return f"for each {_name(opcode.name)} in {self.value(opcode.items)}{keeping}:"
            case op.Keyword():
                return _KEYWORDS[opcode.op]
            case op.OnError():
                return "if one of them failed" + (f", with the error in {_name(opcode.name)}:" if opcode.name else ":")
            case op.Def():
                takes = [
                    _name(each.name) + (f", which is {self.value(each.default)} if not given" if each.default else "")
                    for each in opcode.parameters
                ]
                return f"define the skill {_name(opcode.name)}, which takes {_listed(takes) or 'nothing'}:"
            case op.Return():
                return f"leave the skill, giving back {self.value(opcode.value) if opcode.value else 'nothing'}"
            case op.Import() if is_agent_skill(opcode.source):
                return f"use the instructions, files and scripts of the skill {opcode.source}, as {opcode.name}"
            case op.Import():
                what = "tools of the server" if is_server(opcode.source) else "skills of the file"
                outside = "; a server is outside the infer promise" if is_server(opcode.source) else ""
                return f"use the {what} {opcode.source}, under the name {opcode.name}{outside}"
            case op.Input():
                kind = f" as {_INPUTS[opcode.type]}" if opcode.type else ""
                default = (
                    f"if it is not given, use {self.value(opcode.default)}" if opcode.default else "it is required"
                )
                return f"take the input {_name(opcode.name)}{kind}; {default}"
            case op.Output():
                value = self.value(opcode.value) + (" as JSON" if opcode.as_json else "")
                action = f"write {value} to the file {self.value(opcode.file)}" if opcode.file else f"show {value}"
                return f"once the run has succeeded, {action}"
            case op.Trigger():
                return f"while this program is being watched, start {occasion(opcode)}"
            case _:
                assert_never(opcode)

    def _kept(self, value: str, target: op.Register) -> str:
        return f"take {value}" if target == _RESULT else f"set {self.value(target)} to {value}"

    def value(self, node: op.Expr) -> str:
        match node:
            case op.Constant(value=str(text)):
                return _quoted(text) if text else "a blank"
            case op.Constant():
                return "nothing" if node.value is None else to_text(node.value)
            case op.Template():
                return _quoted("".join(map(self._part, node.parts)))
            case op.Register():
                return self._register(node)
            case op.ListOf():
                return f"a list of {_listed([*map(self._inner, node.items)])}" if node.items else "an empty list"
            case op.RecordOf():
                pairs = ((self._inner(item), self._bare(name)) for name, item in node.fields)
                fields = [item if item == _name(name) else f"{item} as {name}" for item, name in pairs]
                return f"a record of {_listed(fields)}" if fields else "an empty record"
            case op.Not(value=op.Binary() | op.Not() as test):
                return f"it is not so that {self._side(test, 99)}"
            case op.Not():
                return f"{self._inner(node.value)} is false or empty"
            case op.Binary():
                return self._operation(node)
            case op.Where():
                return self._where(node)
            case op.CallExpr():
                text, acts = self._call(node)
                return f"what comes back when we {text}" if acts else text
            case op.InferExpr():
                return f"the model's answer to {self._question(node)}"
            case _:
                assert_never(node)

    def _part(self, part: str | op.Register | op.Mention) -> str:
        if isinstance(part, op.Mention):
            return f"‹{'.'.join([_name(part.name), *map(str, part.trail)])}›"
        return part if isinstance(part, str) else f"‹{self._register(part)}›"

    def _register(self, node: op.Register) -> str:
        text = "the result" if node.name == _RESULT.name else _name(node.name)
        for at, step in enumerate(node.path):
            if not isinstance(step, op.Constant):
                text = f"the entry for {self._inner(step)} in {text}"
            elif isinstance(step.value, int):
                place = f"item {step.value + 1}" if step.value >= 0 else f"item {-step.value} from the end"
                text = f"{place} of {text}"
            elif node.name == self._row and not at:
                text = self._bare(step)
            else:
                owner = text if text.startswith("the ") else f"the {text}"
                text = f"the {self._bare(step)} of {text}" if at else f"{owner}'s {self._bare(step)}"
        return text

    def _bare(self, node: op.Expr) -> str:
        """A column's name, a list of names, or their new names."""
        if isinstance(node, op.Constant) and isinstance(node.value, str) and node.value:
            return node.value
        if isinstance(node, op.RecordOf):
            return _listed([f"{self._bare(old)} as {self._bare(new)}" for old, new in node.fields])
        return _listed([*map(self._bare, node.items)]) if isinstance(node, op.ListOf) else self._inner(node)

    def _where(self, node: op.Where) -> str:
        items = self._step(node.items)
        outer, self._earlier, self._row = (self._earlier, self._row), None, node.name
        test = self._test(node.condition)
        self._earlier, self._row = outer
        is_row = any(isinstance(each, op.Register) and each.name == node.name and each.path for each in op.walk(node))
        return f"the rows of {items} where {test}" if is_row else f"each {_name(node.name)} of {items} where {test}"

    def _operation(self, node: op.Binary) -> str:
        level = LEVELS[node.operator]
        if node.operator.endswith("like") and isinstance(node.right, op.Constant):
            for pattern, *words in _PATTERNS:
                if found := re.fullmatch(pattern, to_text(node.right.value)):
                    said = words[node.operator != "like"].format(*map(_quoted, found.groups()))
                    return f"{self._side(node.left, level)} {said}"
        if level > LEVELS["=="] and isinstance(node.left, op.Binary) and LEVELS[node.left.operator] < level:
            return f"{self.value(node.left)}, all {_OPERATORS[node.operator]} {self._side(node.right, level + 1)}"
        mixes = node.operator == "or"  # English has no rule that `and` binds first
        left = self._side(node.left, level + (mixes and getattr(node.left, "operator", "") == "and") * 9)
        return f"{left} {_OPERATORS[node.operator]} {self._side(node.right, level + 1 + mixes)}"

    def _side(self, node: op.Expr, lowest: int) -> str:
        if not isinstance(node, op.Binary):
            return self._inner(node)
        if LEVELS[node.operator] >= lowest or node.operator not in _GROUPED:
            return self.value(node)
        return _GROUPED[node.operator].format(self._side(node.left, 99), self._side(node.right, 99))

    def _inner(self, node: op.Expr) -> str:
        return self._side(node, 99) if isinstance(node, op.Binary) else self.value(node)

    def _step(self, node: op.Expr) -> str:
        """A list or a table that a tool has made is told first, as a step of its own."""
        tool = self.tools.get(node.tool) if isinstance(node, op.CallExpr) else None
        is_made = isinstance(node, op.Where) or (tool and tool.params and tool.params[0].kind == "list")
        if self._earlier is None or not is_made:
            return self._inner(node)
        text = self.value(node)
        self._earlier.append(f"take {text}")
        return "that"

    def _test(self, node: op.Expr) -> str:
        return self.value(node) + ("" if isinstance(node, (op.Binary, op.Not)) else " is true")

    def _call(self, call: op.Calling) -> tuple[str, bool]:
        """A call in English, and whether that is an action ("show X") rather than a noun phrase ("the lines of X")."""
        tool = self.tools.get(call.tool)
        given = dict(arguments(call, tool))
        phrase = (tool.wording.does or tool.wording.gives) if tool and tool.wording else ""
        if not (tool and phrase and all(param.name in given for param in tool.params if param.required)):
            said = [
                self._inner(each) + ("" if name.isdigit() else f" as its {_name(name)}") for name, each in given.items()
            ]
            kind = "skill" if tool and tool.is_skill else "tool"
            return f"run the {kind} {_name(call.tool)}" + (f" with {_listed(said)}" if said else ""), True
        texts = self._arguments(tool, given)
        left = dict(texts)

        def optional(found: re.Match[str]) -> str:
            before, name, test, after = found.groups()
            truth = each.value if isinstance(each := given.get(name), op.Constant) else None
            if isinstance(truth, bool) and test:
                left.pop(name, None)
                return before + after if truth == (test == "?") else ""
            is_said = name in given and not test and not (isinstance(truth, bool) and f"{{{name}!}}" in phrase)
            return f"{before}{{{name}}}{after}" if is_said else ""

        phrase = _OPTIONAL.sub(optional, phrase)
        others = "".join(
            f", where {_name(name)} is {text}" for name, text in left.items() if f"{{{name}}}" not in phrase
        )
        return phrase.format_map(texts) + others, bool(tool.wording and tool.wording.does)

    def _arguments(self, tool: Signature, given: dict[str, op.Expr]) -> dict[str, str]:
        by, ways = given.get("by"), given.get("descending")
        if isinstance(by, op.ListOf) and isinstance(ways, op.ListOf) and len(by.items) == len(ways.items):
            del given["descending"]
            down = (" from the highest" if way == op.Constant(value=True) else "" for way in ways.items)
            given["by"] = op.Constant(value=", then ".join(map(str.__add__, map(self._bare, by.items), down)))
        names = {param.name for param in tool.params if param.field_of} | {"names", "period", "kind"}
        takes_step = tool.params[0].name if tool.params and tool.name not in ("print", "log", "alert") else ""
        worded = {True: self._bare, False: self._inner}
        return {
            name: self._step(each) if name == takes_step else worded[name in names](each)
            for name, each in given.items()
        }

    def _question(self, infer: op.Inferring) -> str:
        text = self._inner(infer.prompt) + (f", expecting {_shape(infer.shape)}" if infer.shape else "")
        text += ", and how confident it is" if infer.confidence else ""
        text += f", learning from {self._inner(infer.examples)}" if infer.examples else ""
        text += (
            f", on this computer where it reaches an accuracy of {self._inner(infer.accuracy)}"
            if infer.accuracy
            else ""
        )
        text += f", using the model {self._inner(infer.model)}" if infer.model else ""
        return text + (f", in at most {self._inner(infer.max_tokens)} tokens" if infer.max_tokens else "")


def _as_value(call: op.Call) -> op.CallExpr:
    return op.CallExpr(tool=call.tool, args=call.args, named=call.named)


def _name(name: str) -> str:
    return name.replace("_", " ").strip() or name


def _quoted(text: str) -> str:
    return '"{}"'.format(re.sub(r"\s*\n\s*", " ↵ ", text))


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _shape(shape: op.Shape) -> str:
    match shape:
        case op.PlainShape():
            return {"text": "text", "yes/no": "yes or no", "date": "a date"}[shape.shape]
        case op.NumberShape():
            return "a number from {} to {}".format(*map(to_text, shape.between)) if shape.between else "a number"
        case op.ChoiceShape():
            return f"one of {_listed([_quoted(to_text(each)) for each in shape.options])}"
        case op.HeldChoiceShape():
            return f"one of {English({}).value(shape.source)}"
        case op.OptionalShape():
            return f"{_shape(shape.of)} or nothing"
        case op.ListShape():
            return f"a list with {_shape(shape.of)} in each item" if shape.of else "a list"
        case op.RecordShape():
            return f"a record of {_listed([f'{_shape(of)} as {_name(name)}' for name, of in shape.fields])}"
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
            f", with its path in {_name(trigger.into)}" if trigger.into else ""
        )
    if trigger.on == "mail":
        return "for each new mail in the inbox" + (f", with it in {_name(trigger.into)}" if trigger.into else "")
    sent = f", with what was sent in {_name(trigger.into)}" if trigger.into else ""
    headers = f" and its headers in {_name(trigger.headers)}" if trigger.headers else ""
    return f"for each POST to its webhook{sent}{headers}"
