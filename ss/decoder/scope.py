"""What a loose line can refer to: the tools, and the registers set before it with what is known of their values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ss import opcodes as op
from ss.compiler.blocks import OPENERS
from ss.effects import Kind, Signature
from ss.values import as_number

_SHAPE_KINDS: dict[str, Kind] = {"yes/no": "yes/no", "number": "number", "list": "list", "record": "record"}
_FILE_NAME = re.compile(r"\.\.?|\.{0,2}/[^\n]*|[^\s@:]+\.[A-Za-z]\w{0,4}")


@dataclass(frozen=True, slots=True)
class Known:
    kind: Kind = "any"
    fields: tuple[tuple[str, "Known"], ...] = ()
    item: "Known | None" = None


def known_text(text: str) -> Known:
    if text.startswith(("http://", "https://")):
        return Known("url")
    return Known("any" if as_number(text) is not None else "path" if _FILE_NAME.fullmatch(text) else "text")


@dataclass(slots=True)
class Scope:
    tools: Mapping[str, Signature]
    registers: dict[str, Known] = field(default_factory=dict)
    blocks: list[str] = field(default_factory=list)  # the open ones, outermost first
    _outside: dict[str, Known] = field(default_factory=dict)

    def copy(self) -> "Scope":
        return Scope(self.tools, dict(self.registers), list(self.blocks), self._outside)

    def spelling(self, name: str) -> str | None:
        """The register that a loose line means by this name, in any case."""
        if name in self.registers:
            return name
        alike = [each for each in self.registers if each.lower() == name.lower()]
        return alike[0] if len(alike) == 1 else None

    def advance(self, opcode: op.Opcode, top_level: Mapping[str, Known]) -> None:
        """Move past one opcode. A skill sees `top_level`, even what is set after its `def`."""
        if isinstance(opcode, op.Def):
            self._outside = self.registers
            self.registers = {**top_level, **self.registers, **{each.name: Known() for each in opcode.parameters}}
        if name := op.register_set(opcode):
            self.registers[name] = self._value_set(opcode)
        if opcode.op in OPENERS:
            self.blocks.append(opcode.op)
        elif opcode.op == "END" and self.blocks and self.blocks.pop() == "DEF":
            self.registers = self._outside

    def _value_set(self, opcode: op.Opcode) -> Known:
        match opcode:
            case op.Assign():
                return self.known(opcode.value)
            case op.Call() | op.Infer():
                return self.known(opcode)
            case op.ForEach():
                return self.known(opcode.items).item or Known()
            case op.Input(type="number" | "yes/no" as kind):
                return Known(kind)
        return Known()

    def known(self, node: op.Node) -> Known:
        match node:
            case op.Constant(value=str(text)):
                return known_text(text)
            case op.Constant(value=bool()) | op.Not():
                return Known("yes/no")
            case op.Constant(value=int() | float()) | op.Binary(operator="-" | "*" | "/"):
                return Known("number")
            case op.Binary(operator="+"):
                return Known(self.known(node.left).kind if self.known(node.left).kind in ("list", "number") else "any")
            case op.ListOf():
                return Known("list", item=self.known(node.items[0]) if node.items else None)
            case op.RecordOf():
                named = ((key.value, item) for key, item in node.fields if isinstance(key, op.Constant))
                return Known("record", tuple((str(name), self.known(item)) for name, item in named))
            case op.Register():
                found = self.registers.get(node.name, Known())
                for key in node.path:
                    name = key.value if isinstance(key, op.Constant) else None
                    found = found.item or dict(found.fields).get(str(name), Known())
                return found
            case op.Calling() if (tool := self.tools.get(node.tool)) and tool.returns in ("list", "number", "yes/no"):
                return Known(tool.returns)
            case op.Inferring() if node.shape:
                return _known_shape(node.shape)
        return Known()


def _known_shape(shape: op.Shape) -> Known:
    fields = tuple((name, _known_shape(of)) for name, of in shape.fields) if isinstance(shape, op.RecordShape) else ()
    item = _known_shape(shape.of) if isinstance(shape, op.ListShape) and shape.of else None
    return Known(_SHAPE_KINDS.get(shape.shape, "any"), fields, item)
