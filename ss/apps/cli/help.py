"""Show a part of the manual: a topic, a page, a section, an example, a tool or the code of a warning."""

import argparse
import re

from ss.apps.cli import DONE
from ss.lang.diagnostics import Diagnostic, Refused, nearest
from ss.prompts import SHIPPED

# The pages of docs/, grouped and ordered as in the README.
GROUPS = {
    "start": ("guide", "studio", "preview"),
    "how-to": (
        "rows",
        "values",
        "runs",
        "testing",
        "triggers",
        "mail",
        "memory",
        "web",
        "mcp",
        "trust",
        "workers",
        "python",
        "editors",
        "agents",
        "windows",
    ),
    "reference": (
        "language",
        "tools",
        "commands",
        "checks",
        "files",
        "workbooks",
        "reports",
        "tables",
        "documents",
        "pdf",
        "models",
    ),
    "internals": ("decoder", "speed", "design"),
}
PAGES = [page for pages in GROUPS.values() for page in pages]
# topic: what it is about, its page, and the sections of that page (all, if none is named)
TOPICS = {
    "quickstart": ("a first program, step by step", "guide", ()),
    "syntax": ("the whole language", "language", ()),
    "tools": ("every standard tool", "tools", ()),
    "inputs": ("a program's inputs and outputs", "language", ("Inputs and outputs",)),
    "examples": ("programs to start from", "examples", ()),
    "composition": ("skills, and sharing them between files", "language", ("Skills", "Imports")),
    "mcp": ("calling the tools of MCP servers", "mcp", ()),
    "skill": ("a SKILL.md that teaches a coding agent to write programs", "skill", ()),
    "lint-codes": ("the errors and warnings of `check`", "checks", ()),
}
_ALIASES = {"lint": "lint-codes", "codes": "lint-codes"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="*", metavar="TOPIC", help="leave it out to list the topics")


def execute(args: argparse.Namespace) -> int:
    topic = _slug(" ".join(args.topic))
    print(_about(_ALIASES.get(topic, topic)).rstrip() if topic else _contents())
    return DONE


def _slug(words: str) -> str:
    return "-".join(words.lower().split())


def _page(name: str) -> str:
    if name == "tools":
        from ss.runtime.inspection.tools import reference
        from ss.stdlib.catalog import BUILTINS

        return reference(BUILTINS.values())
    if name == "skill":
        from ss.runtime.inspection.tools import listing
        from ss.stdlib.catalog import BUILTINS

        text, heading, _ = (SHIPPED / "skills/strusky/SKILL.md").read_text(encoding="utf-8").partition("\n## Tools\n")
        return f"{text}{heading}\n{listing(BUILTINS.values())}"
    if name == "examples":
        rows = []
        for path in sorted((folder := SHIPPED / "examples").glob("*.ss")):
            first = path.read_text(encoding="utf-8").partition("\n")[0]
            rows.append(f"  {path.name:<20} {first.removeprefix('# ')}")
        return "\n".join([f"These are in {folder}. `strusky help hello.ss` shows one.\n", *rows])
    return (SHIPPED / "docs" / f"{name}.md").read_text(encoding="utf-8")


def _sections(page: str) -> dict[str, str]:
    """The text of each main section of a page, by its heading."""
    _, *sections = re.split(r"(?m)^(?=## )", _page(page))
    return {text.partition("\n")[0].removeprefix("## "): text for text in sections}


def _contents() -> str:
    listing = "\n".join(f"  {name:<12} {about}" for name, (about, _, _) in TOPICS.items())
    pages = "\n".join(f"  {group:<12} {', '.join(names)}" for group, names in GROUPS.items())
    return (
        f"usage: strusky help TOPIC\n\ntopics:\n{listing}\n\npages:\n{pages}\n\n"
        "A heading, a tool or a code works too: `strusky help pdf`, `strusky help %sort`, `strusky help unused-result`."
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
        return "".join(_sections(page)[heading] for heading in wanted) or _page(page)
    if topic in PAGES:
        return _page(topic)
    examples = {path.name: path for path in (SHIPPED / "examples").glob("*.ss")}
    if topic in examples:
        return examples[topic].read_text(encoding="utf-8")
    entries = _entries()
    sections = [(page, _slug(heading), text) for page in PAGES for heading, text in _sections(page).items()]
    found = [entries[name] for name in (topic, f"%{topic}") if name in entries]
    found += [text for page, heading, text in sections if topic in (heading, f"{page}-{heading}")]
    if found:
        return "\n\n".join(text.rstrip() for text in found)
    meant = nearest(topic, [*TOPICS, *_ALIASES, *PAGES, *examples, *entries, *(heading for _, heading, _ in sections)])
    hint = f"Did you mean `strusky help {meant}`?" if meant else f"The topics are: {', '.join(TOPICS)}."
    raise Refused([Diagnostic(f"There is no help on {topic}.", hint)])
