"""Where two sets of contracts differ."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ss.mcp.contracts.dumps import FLAT, Skills
from ss.mcp.contracts.schema import Contract, as_json

Kind: TypeAlias = Literal["tool", "param", "type", "enum", "required"]


@dataclass(frozen=True, slots=True)
class Divergence:
    """One difference between two sides' contracts for a tool, with each side's value."""

    skill: str
    tool: str
    kind: Kind
    param: str | None
    left: Any
    right: Any

    @property
    def place(self) -> str:
        return self.tool if self.skill == FLAT else f"{self.skill}/{self.tool}"

    def describe(self, left: str, right: str) -> str:
        """Put the difference in words, given a phrase for each side, such as "in a.json"."""
        if self.kind in ("tool", "param"):
            subject = f"parameter `{self.param}`" if self.kind == "param" else "the tool"
            return f"{subject} exists only {left if self.left else right}"
        subject = "`required`" if self.kind == "required" else f"the {self.kind} of `{self.param}`"
        a, b = ("not set" if side is None else as_json(side) for side in (self.left, self.right))
        return f"{subject} is {a} {left}, and {b} {right}"


def align(left: Skills, right: Skills) -> tuple[Skills, Skills]:
    """Regroup a flat list by skill: each of its tools joins the skills that have that tool on the other side."""

    def regroup(side: Skills, other: Skills) -> Skills:
        if set(side) != {FLAT}:
            return side
        skills: Skills = {}
        for name, tool in side[FLAT].items():
            for skill in [skill for skill, tools in other.items() if name in tools] or [FLAT]:
                skills.setdefault(skill, {})[name] = tool
        return skills

    return regroup(left, right), regroup(right, left)


def without(skills: Skills, excluded: Collection[str]) -> Skills:
    """Drop the excluded skills. In a flat list each tool counts as a skill of its own."""
    return {
        skill: {name: tool for name, tool in tools.items() if skill != FLAT or name not in excluded}
        for skill, tools in skills.items()
        if skill not in excluded
    }


def compare(left: Skills, right: Skills) -> list[Divergence]:
    """Every divergence between two sides, sorted by skill and tool."""
    found: list[Divergence] = []
    for skill in sorted(left | right):
        a, b = left.get(skill, {}), right.get(skill, {})
        for name in sorted(a | b):
            found += differences(skill, name, a.get(name), b.get(name))
    return found


def differences(skill: str, name: str, left: Contract | None, right: Contract | None) -> Iterator[Divergence]:
    """The divergences between two contracts for one tool. None means that a side lacks the tool."""
    if left is None or right is None:
        yield Divergence(skill, name, "tool", None, left is not None, right is not None)
        return
    for param in sorted(left.parameters | right.parameters):
        a, b = left.parameters.get(param), right.parameters.get(param)
        if a is None or b is None:
            yield Divergence(skill, name, "param", param, a is not None, b is not None)
            continue
        if a.types != b.types:
            yield Divergence(skill, name, "type", param, a.type, b.type)
        if set(a.enum or ()) != set(b.enum or ()) or (a.enum is None) != (b.enum is None):
            yield Divergence(skill, name, "enum", param, a.options, b.options)
    if left.required != right.required:
        yield Divergence(skill, name, "required", None, sorted(left.required), sorted(right.required))
