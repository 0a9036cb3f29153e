"""Every standard tool. A new subject adds its Toolbox here."""

from ss.lang.effects import Signature
from ss.stdlib.documents.declarations import DocumentTools
from ss.stdlib.files.declarations import FileTools
from ss.stdlib.memory.declarations import MemoryTools
from ss.stdlib.pure import APPEND, PURE
from ss.stdlib.reports.declarations import ReportTools
from ss.stdlib.system.declarations import SystemTools
from ss.stdlib.tables.declarations import TableTools
from ss.stdlib.toolbox import Toolbox
from ss.stdlib.web.declarations import WebTools

TOOLBOXES: tuple[type[Toolbox], ...] = (
    DocumentTools,
    TableTools,
    FileTools,
    ReportTools,
    MemoryTools,
    WebTools,
    SystemTools,
)

BUILTINS: dict[str, Signature] = {
    tool.name: tool
    for tool in (
        *(tool for box in TOOLBOXES for tool, _ in box.declared()),
        APPEND,
        *(tool for tool, *_ in PURE.values()),
    )
}
