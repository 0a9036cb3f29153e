"""All the standard tools that need nothing from outside."""

import ss.stdlib.lists.declarations
import ss.stdlib.numbers.declarations
import ss.stdlib.tables.rows
import ss.stdlib.texts.declarations  # noqa: F401  (importing them fills the table)
from ss.lang.effects import Param, Signature, Wording
from ss.stdlib import registry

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
