"""The name and the SKILL.md of an exported program."""

import re
import shlex
import unicodedata
from itertools import takewhile

import yaml

from ss.host.config import Config
from ss.host.version import VERSION
from ss.lang import opcodes as op
from ss.lang.compiler.agent_skills import is_agent_skill
from ss.lang.diagnostics import shorten
from ss.lang.syntax import printer
from ss.runtime.exporting.contents import Contents
from ss.runtime.inspection.audit import SECTIONS, Audit, audit
from ss.runtime.inspection.explain import explain
from ss.runtime.loading.loader import Loaded

_LONGEST_NAME, _LONGEST_DESCRIPTION = 64, 1024  # by the specification
_MOST_LISTED = 20  # in one section
_NOT_TOLD = ("models", "inputs", "depends", "reads", "loose", "undecoded")  # of the audit's sections
_TYPES = {"file": "a file's path", "json": "JSON"}
# What the user must know if the audit has anything in this section.
_NEEDS = {
    "commands": "`--allow-shell` lets it run other programs, which can do anything. Ask the user before the first run.",
    "servers": "It uses MCP servers. Once the user has agreed to them, add `--trust`.",
    "infers": "Its `infer` lines ask the model in the user's `config.toml`. With none, Strusky downloads a small one.",
    "mail": "It needs `[mail]` in the user's `config.toml`.",
}


def skill_name(stem: str) -> str:
    """A file's name in small letters, digits and single hyphens. Latin letters lose their accents."""
    bare = "".join(each for each in unicodedata.normalize("NFKD", stem) if not unicodedata.combining(each)).casefold()
    letters = bare if bare.isascii() else unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", stem).lower())
    name = "-".join(re.findall(r"[^\W_]+", letters))[:_LONGEST_NAME]
    return name.encode()[:200].decode(errors="ignore").strip("-") or "program"  # a disk limits a name's bytes


def data_files(loaded: Loaded) -> list[str]:
    """What the program reads besides its imports, with the default of each input that names it."""
    inputs = (line.opcode for line in loaded.program.lines() if isinstance(line.opcode, op.Input))
    defaults = {f"${each.name}": printer.value(each.default) for each in inputs if each.default and each.type != "file"}
    own = {f"%{alias}.file" for module in loaded.program.modules for alias in module.agent_skills}
    own |= {printer.line(line.opcode) for line in loaded.program.lines() if _imports_skill(line.opcode)}
    reads = []
    for detail in dict.fromkeys(each.detail for each in audit(loaded, Config()).sections["reads"]):
        if detail not in own and detail.partition(" ")[0] not in own:
            named = [f"{name} is {defaults[name]}" for name in re.findall(r"\$\w+", detail) if name in defaults]
            reads.append(detail + (f" (unless it is given, {', '.join(named)})" if named else ""))
    return reads


def _imports_skill(opcode: op.Opcode) -> bool:
    return isinstance(opcode, op.Import) and is_agent_skill(opcode.source)


def skill_text(name: str, loaded: Loaded, contents: Contents, reads: list[str]) -> str:
    found, about = audit(loaded, Config()), _about(loaded)
    ending = " Use it when the user asks for that. It runs a Strusky program."
    summary = re.sub(r"-{3,}", "--", about)  # the reference parser ends the front matter at any ---
    front = {
        "name": name,
        "description": shorten(summary, _LONGEST_DESCRIPTION - len(ending) - 1) + ending,
        "compatibility": f"Needs the strusky command, from the Python package strusky-vm {VERSION} or later.",
    }
    parts = [
        f"---\n{yaml.safe_dump(front, allow_unicode=True, sort_keys=False, width=10 * _LONGEST_DESCRIPTION)}---",
        f"# {name}\n\n{shorten(about, 4 * _LONGEST_DESCRIPTION)}",
        _running(loaded, contents.program, found),
        _section("Inputs", "Give each as `NAME=VALUE`.", _inputs(loaded)),
        _section("Files that it reads", "They are not in this folder. Paths start where you run it.", _coded(reads)),
        _section("Left out", "", [f"{_code(place)}: {why}." for place, why in contents.left_out.items()]),
        _abilities(found),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _one_line(text: str) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def _about(loaded: Loaded) -> str:
    """The program's opening comment, or else its steps in English."""
    source = loaded.sources[-1]
    lines = (line.strip() for line in source.text.lstrip().split("\n") if not line.startswith("#!"))
    comments = [*takewhile(lambda line: line[:1] in ("#", ""), lines)]
    opens_with_input = bool(source.module.lines) and isinstance(source.module.lines[0].opcode, op.Input)
    if opens_with_input and "" in comments:  # the comment straight above an input is about that input
        comments = comments[: len(comments) - comments[::-1].index("")]
    about = _one_line(" ".join(line.strip("#") for line in comments if any(map(str.isalnum, line))))
    if not about or (opens_with_input and len(comments) == 1):
        steps = " ".join(sentence for row in explain(loaded) for sentence in row.sentences)
        about = _one_line(f"{about}{'.' if about[-1:].isalnum() else ''} {source.path.name} does this: {steps}")
    return about + ("." if about[-1].isalnum() else "")


def _running(loaded: Loaded, program: str, found: Audit) -> str:
    inputs = (line.opcode for line in loaded.program.lines() if isinstance(line.opcode, op.Input))
    required = dict.fromkeys(f"{each.name}=VALUE" for each in inputs if each.default is None)
    words = ["strusky", "run", f"SKILL_FOLDER/{program}", *required, "--decode", "never"]
    command = shlex.join([*words, *(["--allow-shell"] if found.sections["commands"] else [])])
    notes = [
        "Results go to standard output and to the files named below, and messages to standard error.",
        "The exit status is 0 if it finished, 1 if it failed, and 2 if it was refused. Each error says how to fix it.",
        "`--dry-run` lists what it would write, and changes nothing. `strusky undo` puts back the files of a run.",
        *(note for section, note in _NEEDS.items() if found.sections[section]),
    ]
    where = "Run it in the folder that has the user's files. `SKILL_FOLDER` stands for the folder of this file."
    return _section("How to run it", f"{where}\n\n```sh\n{command}\n```", notes)


def _inputs(loaded: Loaded) -> list[str]:
    rows = []
    for line in loaded.program.lines():
        if isinstance(wanted := line.opcode, op.Input):
            kind = _TYPES.get(wanted.type or "", wanted.type or "text")
            default = f"default {_code(printer.value(wanted.default))}" if wanted.default else "required"
            rows.append(f"`{wanted.name}` ({kind}, {default}){': ' if line.above else ''}{_one_line(line.above)}")
    return rows


def _abilities(found: Audit) -> str:
    rows = []
    for section, heading in SECTIONS.items():
        details = [*dict.fromkeys(each.detail for each in found.sections[section])]
        if details and section not in _NOT_TOLD:
            more = [f"and {len(details) - _MOST_LISTED:,} more"] if details[_MOST_LISTED:] else []
            rows.append("\n  - ".join([f"{heading}:", *_coded(details[:_MOST_LISTED]), *more]))
    about = "`strusky audit` of the program lists all this in full, and `strusky explain` says each step in English."
    return _section("What it can do", about, rows or ["It only reads, calculates and prints."])


def _section(heading: str, opening: str, items: list[str]) -> str:
    listing = "\n".join(f"- {item}" for item in items)
    return "\n\n".join(filter(None, [f"## {heading}", opening, listing])) if items else ""


def _coded(texts: list[str]) -> list[str]:
    return [*map(_code, texts)]


def _code(text: str) -> str:
    """Markdown's code span, which the text cannot end."""
    text = shorten(_one_line(text), 200)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
