"""Show a part of the manual: a topic, a tool or the code of a warning."""

import argparse
import re

from ss.apps.cli import DONE
from ss.lang.diagnostics import Diagnostic, Refused, nearest
from ss.prompts import SHIPPED

# topic: what it is about, its page, and the sections of that page (all, if none is named)
TOPICS = {
    "quickstart": ("a first program, step by step", "guide", ()),
    "syntax": ("the whole language", "language", ()),
    "tools": ("every standard tool", "tools", ()),
    "inputs": ("a program's inputs and outputs", "language", ("Inputs and outputs",)),
    "examples": ("programs to start from", "examples", ()),
    "composition": ("skills, and sharing them between files", "language", ("Skills", "Imports")),
    "mcp": ("calling the tools of MCP servers", "mcp", ()),
    "lint-codes": ("the errors and warnings of `check`", "checks", ()),
}
_ALSO = {"lint": "lint-codes", "codes": "lint-codes"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="*", metavar="TOPIC", help="leave it out to list the topics")


def execute(args: argparse.Namespace) -> int:
    topic = "-".join(" ".join(args.topic).lower().split())
    print(_about(_ALSO.get(topic, topic)).rstrip() if topic else _contents())
    return DONE


def _pages() -> list[str]:
    return sorted(path.stem for path in (SHIPPED / "docs").glob("*.md"))


def _page(name: str) -> str:
    if name == "tools":
        from ss.runtime.inspection.tools import reference
        from ss.stdlib.catalog import BUILTINS

        return reference(BUILTINS.values())
    if name == "examples":
        rows = []
        for path in sorted((folder := SHIPPED / "examples").glob("*.ss")):
            first = path.read_text(encoding="utf-8").partition("\n")[0]
            rows.append(f"  {path.name:<20} {first.removeprefix('# ')}")
        return "\n".join([f"These are in {folder}. `strusky help hello.ss` shows one.\n", *rows])
    return (SHIPPED / "docs" / f"{name}.md").read_text(encoding="utf-8")


def _contents() -> str:
    listing = "\n".join(f"  {name:<12} {about}" for name, (about, _, _) in TOPICS.items())
    return (
        f"usage: strusky help TOPIC\n\ntopics:\n{listing}\n\npages: {', '.join(_pages())}\n\n"
        "A tool or a code works too, as in `strusky help %sort` or `strusky help unused-result`."
    )


def _entries() -> dict[str, str]:
    """The help on each code of `check`, and on each standard tool."""
    from ss.runtime.inspection.tools import summary
    from ss.stdlib.catalog import BUILTINS

    rows = re.findall(r"(?m)^\| `([\w-]+)` \| (.*) \|$", _page("checks"))
    codes = {code: "\n  ".join([code, *cells.split(" | ")]) for code, cells in rows}
    return codes | {f"%{name}": summary(tool) for name, tool in BUILTINS.items()}


def _about(topic: str) -> str:
    if topic in TOPICS:
        _, page, wanted = TOPICS[topic]
        sections = re.split(r"(?m)^(?=## )", _page(page))
        return "".join(each for each in sections if not wanted or each.partition("\n")[0][3:] in wanted)
    if topic in _pages():
        return _page(topic)
    examples = {path.name: path for path in (SHIPPED / "examples").glob("*.ss")}
    if topic in examples:
        return examples[topic].read_text(encoding="utf-8")
    entries = _entries()
    if entry := entries.get(topic) or entries.get(f"%{topic}"):
        return entry
    meant = nearest(topic, [*TOPICS, *_ALSO, *_pages(), *examples, *entries])
    hint = f"Did you mean `strusky help {meant}`?" if meant else f"The topics are: {', '.join(TOPICS)}."
    raise Refused([Diagnostic(f"There is no help on {topic}.", hint)])
