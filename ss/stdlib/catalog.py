"""Every standard tool. A new subject adds its Toolbox here."""

from ss.lang.effects import Signature
from ss.stdlib.dates.clock import ClockTools
from ss.stdlib.documents.declarations import DocumentTools
from ss.stdlib.files.declarations import FileTools
from ss.stdlib.mail.declarations import MailTools
from ss.stdlib.memory.declarations import MemoryTools
from ss.stdlib.pure import APPEND, PURE
from ss.stdlib.registry import LISTED_AFTER, Toolbox, declared
from ss.stdlib.reports.declarations import ReportTools
from ss.stdlib.system.declarations import SystemTools
from ss.stdlib.tables.declarations import TableTools
from ss.stdlib.web.declarations import WebTools

TOOLBOXES: tuple[type[Toolbox], ...] = (
    DocumentTools,
    MailTools,
    TableTools,
    FileTools,
    ReportTools,
    MemoryTools,
    WebTools,
    SystemTools,
    ClockTools,
)


def _in_order() -> dict[str, Signature]:
    """The order of the manual and of the decoder's prompt, on which its adapter was trained."""
    tools = [*(tool for box in TOOLBOXES for tool, _ in declared(box)), APPEND, *PURE]
    for tool in [tool for tool in tools if tool.name in LISTED_AFTER]:
        tools.remove(tool)
        tools.insert([each.name for each in tools].index(LISTED_AFTER[tool.name]) + 1, tool)
    return {tool.name: tool for tool in tools}


BUILTINS = _in_order()
