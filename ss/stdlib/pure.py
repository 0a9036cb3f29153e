"""All the standard tools that need nothing from outside. A new subject adds its module here."""

from ss.lang.effects import Param, Signature, Wording
from ss.stdlib.dates import declarations as dates
from ss.stdlib.lists import declarations as lists
from ss.stdlib.numbers import declarations as numbers
from ss.stdlib.registry import declared
from ss.stdlib.tables import rows, shapes
from ss.stdlib.texts import declarations as texts

PURE = [tool for module in (lists, numbers, rows, shapes, texts, dates) for tool, _ in declared(module)]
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
