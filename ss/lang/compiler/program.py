"""A decoded program as plain data, and which tool each name in it means."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from ss.lang import opcodes as op
from ss.lang.access import SKILL
from ss.lang.compiler.agent_skills import agent_skill_tools
from ss.lang.compiler.schemas import server_tools
from ss.lang.diagnostics import Span
from ss.lang.effects import AgentSkill, Param, ServerImport, Signature

Via = Literal["exact", "lock", "model"]

MEMORY = "memory"  # a server imported under this name takes over these tools
MEMORY_TOOLS = frozenset(("memory", "remember", "recall", "forget"))


@dataclass(frozen=True, slots=True)
class Line:
    """One opcode. A loose statement may give several, which share a span."""

    span: Span
    opcode: op.Opcode
    via: Via = "exact"
    above: str = ""  # the comment above it


@dataclass(slots=True)
class Module:
    """One `.ss` file. Its top-level registers are its own."""

    file: str
    lines: list[Line] = field(default_factory=list)
    imports: dict[str, "Module"] = field(default_factory=dict)
    servers: dict[str, ServerImport] = field(default_factory=dict)
    agent_skills: dict[str, AgentSkill] = field(default_factory=dict)

    def skills(self, prefix: str = "") -> dict[str, Signature]:
        return {
            prefix + line.opcode.name: skill_signature(line.opcode, line.above, prefix)
            for line in self.lines
            if isinstance(line.opcode, op.Def)
        }

    def tools(self, builtins: Mapping[str, Signature]) -> dict[str, Signature]:
        """Everything that `%` can call here. The file's own skills win."""
        tools = dict(builtins)
        for alias, module in self.imports.items():
            tools |= module.skills(f"{alias}.")
        for server in self.servers.values():
            tools |= server_tools(server)
        for alias, skill in self.agent_skills.items():
            tools |= agent_skill_tools(alias, skill)
        for name in self.taken_over():
            tools.pop(name, None)
            if theirs := tools.get(f"{MEMORY}.{name}"):
                tools[name] = theirs
        return tools | self.skills()

    def taken_over(self) -> frozenset[str]:
        """The standard tools that a server imported as `memory` replaces, even while that server is not started."""
        imports = (line.opcode for line in self.lines if isinstance(line.opcode, op.Import))
        taken = MEMORY in self.servers or any(each.name == MEMORY and is_server(each.source) for each in imports)
        return MEMORY_TOOLS if taken else frozenset()


@dataclass(frozen=True, slots=True)
class DecodedProgram:
    """A file and its imports as opcodes, with the built-in tools that they may call."""

    modules: tuple[Module, ...]  # in the order that they run: each after its imports, the user's file last
    builtins: Mapping[str, Signature]

    @property
    def main(self) -> Module:
        return self.modules[-1]

    def lines(self) -> Iterator[Line]:
        return (line for module in self.modules for line in module.lines)

    def skill_files(self) -> list[str]:
        """Each imported SKILL.md."""
        return [skill.file for module in self.modules for skill in module.agent_skills.values()]


def is_server(source: str) -> bool:
    """Whether an import names an MCP server."""
    return source.lower().startswith(("uvx://", "npx://", "http://", "https://")) or source.lower().endswith(".json")


def skill_signature(skill: op.Def, about: str = "", prefix: str = "") -> Signature:
    params = tuple(Param(each.name, required=each.default is None) for each in skill.parameters)
    return Signature(prefix + skill.name, params, about, SKILL)
