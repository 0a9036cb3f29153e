"""`@frozen`, for the dataclasses that every run imports. The standard one writes six methods a class as it starts."""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    """Like `dataclass(frozen=True, slots=True)`, but it is the type checker that forbids a change."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or dataclass would work one out, slowly
    made: Any = dataclass(slots=True, eq=False, repr=False)(cls)
    compared = [each.name for each in fields(made) if each.compare]
    hashed = [each.name for each in fields(made) if each.compare and each.hash is not False]
    shown = [each.name for each in fields(made) if each.repr]

    def values(record: object, names: list[str]) -> list[object]:
        return [getattr(record, name) for name in names]

    made.__eq__ = lambda self, other: type(other) is type(self) and values(self, compared) == values(other, compared)
    made.__hash__ = lambda self: hash(tuple(values(self, hashed)))
    made.__repr__ = lambda self: f"{cls.__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"
    return made  # type: ignore[no-any-return]
