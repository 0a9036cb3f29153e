"""What the VM may ask of the outside world, and how tools describe themselves."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ss.opcodes import InputType, Shape
from ss.values import Value

Kind: TypeAlias = Literal["any", "text", "number", "yes/no", "list", "record", "path"]

# What a call does beyond giving a value. Audits, prefetching and resuming all go by this.
Reach: TypeAlias = Literal["pure", "skill", "console", "read", "write", "network", "external"]


@dataclass(frozen=True, slots=True)
class Param:
    name: str
    kind: Kind = "any"
    required: bool = True


@dataclass(frozen=True, slots=True)
class Signature:
    name: str
    params: tuple[Param, ...]
    about: str = ""
    reach: Reach = "pure"
    returns: Kind | None = "any"  # None: it gives nothing worth keeping

    def __str__(self) -> str:
        return " ".join([f"%{self.name}", *(f"${p.name}" if p.required else f"[${p.name}]" for p in self.params)])


@dataclass(frozen=True, slots=True)
class AskModel:
    prompt: str
    shape: Shape | None = None
    model: str | None = None
    max_tokens: int | None = None


@dataclass(frozen=True, slots=True)
class UseTool:
    tool: Signature
    arguments: dict[str, Value]


@dataclass(frozen=True, slots=True)
class GetInput:
    name: str
    type: InputType | None
    has_default: bool
    default: Value = None


Effect: TypeAlias = AskModel | UseTool | GetInput
