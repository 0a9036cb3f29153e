"""The standard tools for memory."""

from ss.tools.toolbox import Toolbox


class MemoryTools(Toolbox):
    pass
