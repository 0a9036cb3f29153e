"""What a program can call, for people and as JSON."""

from collections.abc import Iterable

from ss.lang.compiler.json_schema import fields
from ss.lang.compiler.schemas import Inputs, result_schema, wanted
from ss.lang.effects import Param, Signature
from ss.lang.masking import mask
from ss.lang.values import to_json

_GROUPS = {
    "Files": ("read", "write"),
    "Charts": ("drawing",),
    "The web": ("network",),
    "Mail": ("mail",),
    "Memory": ("memory",),
    "The screen, questions and time": ("console", "pause", "clock"),
    "Commands": ("shell",),
    "Lists, records, texts, numbers and dates": ("pure",),
}
_PRINTS = "  # prints: "  # after a line of a tool's example: what that line prints
_INTRODUCTION = """# Standard tools

Each heading names a tool and the values that it takes, called its arguments. Those in `[ ]` may be left out. Give them
in that order, or by name: `%round 3.14159 2` and `%round 3.14159 digits=2` are the same. `$by` is the name of a field,
for a list of records.

Most tools give a result and leave their arguments as they were. `$total = %add 2 3` keeps the result, and
`%print (%add 2 3)` shows it. A box under an example holds what it prints.

[The language](language.md) explains lists and records. [Files](files.md), [the web](web.md) and [memory](memory.md)
have the details of those tools. `strusky help %sort` shows one tool.
"""
_CLOSING = "This page is generated from the tools. To renew it: `strusky help tools > docs/tools.md`\n"


def reference(tools: Iterable[Signature]) -> str:
    """The manual's page on the standard tools."""
    ordered, parts = sorted(tools, key=lambda tool: tool.name), [_INTRODUCTION]
    for heading, reaches in _GROUPS.items():
        parts += [f"## {heading}\n", *(_entry(tool) for tool in ordered if tool.access.reach in reaches)]
    return "\n".join([*parts, "---\n", _CLOSING])


def listing(tools: Iterable[Signature]) -> str:
    """The standard tools with the first sentence on each, for Strusky's own SKILL.md."""
    ordered, parts = sorted(tools, key=lambda tool: tool.name), ["Arguments in `[ ]` may be left out.\n"]
    for heading, reaches in _GROUPS.items():
        rows = (
            f"- `{tool}`: {tool.about.split('. ')[0].rstrip('.')}" for tool in ordered if tool.access.reach in reaches
        )
        parts += [f"### {heading}\n", *rows, ""]
    return "\n".join(parts)


def example_of(tool: Signature) -> tuple[list[str], list[str]]:
    """The lines of a tool's example, and the lines that its `# prints:` comments say it prints."""
    lines = [line.partition(_PRINTS) for line in tool.wording.example.splitlines()] if tool.wording else []
    return [code for code, _, _ in lines], [printed for _, marked, printed in lines if marked]


def needs_setting_up(tool: Signature) -> bool:
    """Whether its example needs a person, a website, mail or --allow-shell, and so cannot run as the others do."""
    return tool.access.asks_person or tool.access.runs_command or tool.access.audit in ("network", "mail")


def _entry(tool: Signature) -> str:
    code, printed = example_of(tool)
    lines = [f"### `{tool}`", "", tool.about, "", "```ss fragment" if needs_setting_up(tool) else "```ss", *code, "```"]
    if printed:
        lines += ["", "```output", *printed, "```"]
    return "\n".join([*lines, ""])


def summary(tool: Signature) -> str:
    """One tool's entry in the manual, for a terminal."""
    code, printed = example_of(tool)
    lines = [str(tool), f"  {tool.about}"]
    for heading, body in (("Example:", code), ("It prints:", printed)):
        if body:
            lines += ["", heading, *(f"  {line}" for line in body)]
    return "\n".join(lines)


def _origin(tool: Signature) -> str:
    if tool.server:
        return f"Server {tool.server.alias} ({mask(tool.server.source)})"
    if tool.agent_skill:
        return f"Agent skill {tool.agent_skill.file}"
    return "Skills" if tool.is_skill else "Standard tools"


def _takes(tool: Signature, param: Param) -> str:
    inputs = Inputs(tool.listed)
    return wanted(inputs.schemas[param.name], inputs.root) if tool.server else param.kind


def _respelled(name: str, theirs: str) -> str:
    return "" if name == theirs else f" (the server calls it {to_json(theirs)})"


def as_text(tools: list[Signature]) -> str:
    groups: dict[str, list[str]] = {}
    for tool in tools:
        lines = groups.setdefault(_origin(tool), [])
        theirs = _respelled(tool.name.removeprefix(f"{tool.server.alias}."), tool.listed["name"]) if tool.server else ""
        lines += [f"  {tool}{theirs}", *([f"      {tool.about}"] if tool.about else [])]
        if tool.server:
            keys = Inputs(tool.listed).keys
            for param in tool.params:
                theirs = _respelled(param.name, keys.get(param.name, param.name))
                lines.append(f"      ${param.name}: {_takes(tool, param)}{theirs}")
        if result := result_schema(tool.listed):
            inside = f" with {', '.join(fields(result))}" if fields(result) else ""
            lines.append(f"      Gives {wanted(result, tool.listed['outputSchema'])}{inside}.")
    return "\n\n".join("\n".join([f"{heading}:", *lines]) for heading, lines in groups.items())


def as_json(tool: Signature) -> dict[str, object]:
    return {
        "name": tool.name,
        "signature": str(tool),
        "description": tool.about,
        "parameters": [{"name": p.name, "takes": _takes(tool, p), "required": p.required} for p in tool.params],
        "reach": tool.access.reach,
        "server": tool.server.alias if tool.server else None,
    }
