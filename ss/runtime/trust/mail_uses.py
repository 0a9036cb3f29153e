"""Which mail servers a program uses."""

from ss.host.config.mail import Protocol
from ss.lang import opcodes as op
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Span


def mail_uses(program: DecodedProgram, dry_run: bool = False) -> dict[Protocol, Span]:
    """Each with the first line that calls on it. A dry run sends nothing."""
    found: dict[Protocol, Span] = {}
    for module in program.modules:
        tools = module.tools(program.builtins)
        for line in module.lines:
            called = (tools.get(node.tool) for node in op.walk(line.opcode) if isinstance(node, op.Calling))
            for access in (tool.access for tool in called if tool and tool.access.audit == "mail"):
                if not (access.sends and dry_run):
                    found.setdefault("smtp" if access.sends else "imap", line.span)
    return found
