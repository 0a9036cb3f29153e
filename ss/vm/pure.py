"""All the standard tools that need nothing from outside."""

from ss.effects import Param, Signature, Wording
from ss.vm import lists, numbers, registry, rows, texts  # noqa: F401  (importing them fills the table)

PURE = registry.TOOLS

# %append changes its register, so the linker makes it an instruction.
APPEND = Signature(
    "append",
    (Param("list", "list"), Param("item")),
    "Add an item to the end of a list.",
    returns=None,
    wording=Wording(
        does="add {item} to the end of the list {list}",
        example='$basket = ["tea"]\n%append $basket "jam"\n%print $basket  # prints: ["tea", "jam"]',
    ),
)
