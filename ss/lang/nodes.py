"""The base of every opcode, expression and shape: a frozen dataclass that costs little to define.

pydantic validates them where a model has had a hand in them. The parser's own need no check, so
a program in exact form starts without importing it.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self, dataclass_transform


class Constraint(NamedTuple):
    """In `Annotated`, a setting of pydantic's for that value."""

    setting: str
    value: object

    def __get_pydantic_core_schema__(self, source: object, handler: Any) -> Any:
        return {**handler(source), self.setting: self.value}


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Node:
    __pydantic_config__: ClassVar = {"revalidate_instances": "always", "regex_engine": "python-re", "strict": True}
    _defaults: ClassVar[dict[str, object]] = {}

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or dataclass would work one out, slowly
        fields = dataclass(init=False, repr=False, eq=False, kw_only=True, match_args=False)(cls).__dataclass_fields__  # type: ignore[attr-defined]
        cls._defaults = {name: each.default for name, each in fields.items()}

    def __init__(self, **given: object) -> None:
        self.__dict__.update(self._defaults, **given)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A {type(self).__name__} cannot be changed.")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.__dict__ == self.__dict__

    def __hash__(self) -> int:
        return hash(tuple(self.__dict__.values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={each!r}' for name, each in self.__dict__.items())})"

    def but(self, **changes: object) -> Self:
        """A copy with these fields changed."""
        return type(self)(**self.__dict__ | changes)


def as_json(node: object) -> object:
    if isinstance(node, Node):
        return {name: as_json(each) for name, each in node.__dict__.items()}
    return [*map(as_json, node)] if isinstance(node, tuple) else node
