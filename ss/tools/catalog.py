"""Every standard tool. A new subject adds its Toolbox here."""

from ss.effects import Signature
from ss.tools.documents.declarations import DocumentTools
from ss.tools.files.declarations import FileTools
from ss.tools.memory.declarations import MemoryTools
from ss.tools.reports.declarations import ReportTools
from ss.tools.system.declarations import SystemTools
from ss.tools.tables.declarations import TableTools
from ss.tools.toolbox import Toolbox
from ss.tools.web.declarations import WebTools
from ss.vm.pure import APPEND, PURE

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
