"""The ledger: a verdict, with its reason, on each known divergence."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from ss.host import disk
from ss.lang import limits
from ss.lang.diagnostics import Diagnostic, Problem, Refused, Span
from ss.mcp.contracts.compare import Divergence, Kind
from ss.mcp.contracts.schema import as_json

VERSION = 1
_STRICTEST_FIRST = ("FIXED", "OPEN", "UPSTREAM", "KEEP")
_HINTS = {
    "version": f"Start the file with the line: version = {VERSION}",
    "verdict": 'In a [[verdict]] table, set verdict to "FIXED", "KEEP", "UPSTREAM" or "OPEN".',
    "reason": 'Say why, as in: reason = "The port is right here."',
    "kind": 'Set kind to "tool", "param", "type", "enum" or "required".',
}
_LAYOUT = (
    "A ledger has a version, [[verdict]] tables (skill, tool, kind, param, left, right, verdict, reason) "
    "and [[exclude]] tables (skill, reason). Put texts in quotes."
)

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelled key would widen a verdict unnoticed


class Verdict(_Table):
    """One [[verdict]] table: a decision on the divergences that match every field that it sets."""

    skill: Words | None = None
    tool: Words | None = None
    kind: Kind | None = None
    param: Words | None = None
    left: Any = None
    right: Any = None
    verdict: Literal["FIXED", "KEEP", "UPSTREAM", "OPEN"]
    reason: Words

    @property
    def scope(self) -> dict[str, Any]:
        """The fields that a divergence must match."""
        return self.model_dump(exclude={"verdict", "reason"}, exclude_none=True)

    def covers(self, found: Divergence) -> bool:
        return all(_unordered(getattr(found, key)) == _unordered(value) for key, value in self.scope.items())


class Exclusion(_Table):
    skill: Words
    reason: Words


class Ledger(_Table):
    version: Literal[1]
    verdict: list[Verdict] = []
    exclude: list[Exclusion] = []

    def verdict_on(self, found: Divergence) -> Verdict | None:
        """The most specific verdict that covers this divergence. Of two that tie, the stricter."""
        covering = (each for each in self.verdict if each.covers(found))
        return min(covering, key=lambda v: (-len(v.scope), _STRICTEST_FIRST.index(v.verdict)), default=None)


def _unordered(value: Any) -> Any:
    return sorted(map(repr, value)) if isinstance(value, list) else repr(value)


def read_ledger(path: Path) -> tuple[Ledger, list[Span]]:
    """The ledger, and where each of its verdicts stands."""
    text = disk.read_text(path, 20 * limits.SOURCE_BYTES)

    def place(table: object, index: int) -> Span:
        lines = [n for n, line in enumerate(text.split("\n"), 1) if re.match(rf"\s*\[\[\s*{table}\s*]]", line)]
        return Span(str(path), lines[index] if index < len(lines) else 0)

    try:
        data = tomllib.loads(text)
        if isinstance(version := data.get("version"), int) and version > VERSION:
            raise Problem("This ledger comes from a newer Strusky.", "Upgrade Strusky.", Span(str(path), 0))
        ledger = Ledger.model_validate(data)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        where = Span(str(path), int(line[1]) if line else 0)
        raise Problem(f"This ledger is not valid TOML: {error}.", _LAYOUT, where) from None
    except ValidationError as error:
        problems = []
        for each in error.errors():
            steps, key = each["loc"], str(each["loc"][-1])
            where = place(steps[0], steps[1]) if steps[1:] and isinstance(steps[1], int) else Span(str(path), 0)
            fault = {"missing": "is missing", "extra_forbidden": "is not a key here", "string_too_short": "is empty"}
            title = f"`{key}` {fault.get(each['type'], 'has a value that it cannot have')}."
            problems.append(Diagnostic(title, _HINTS.get(key, _LAYOUT), where))
        raise Refused(problems) from None
    places = [place("verdict", index) for index in range(len(ledger.verdict))]
    scopes = [verdict.scope for verdict in ledger.verdict]
    for index, (scope, where) in enumerate(zip(scopes, places, strict=True)):
        if not {"skill", "tool"} & set(scope):
            raise Problem("This verdict does not say what it is about.", "Give it a skill, a tool or both.", where)
        if scope in scopes[:index]:
            raise Problem("An earlier verdict is about the very same thing.", "Keep one of the two.", where)
    return ledger, places


def markdown(ledger: Ledger) -> str:
    def row(*cells: str | None) -> str:
        return "| " + " | ".join(_plain(cell or "") for cell in cells) + " |"

    lines = [
        "# Contract verdicts",
        "",
        row("Skill", "Tool", "Kind", "Parameter", "Verdict", "Reason"),
        "|---" * 6 + "|",
    ]
    for each in ledger.verdict:
        sides = [f"{side} {_shown(each.scope[side])}" for side in ("left", "right") if side in each.scope]
        kind = ", ".join(filter(None, [each.kind, *sides]))
        lines.append(row(each.skill, each.tool, kind, each.param, each.verdict, each.reason))
    if ledger.exclude:
        lines += ["", "## Excluded", "", row("Skill", "Reason"), "|---|---|"]
        lines += [row(each.skill, each.reason) for each in ledger.exclude]
    return "\n".join(lines)


def _shown(value: Any) -> str:
    try:
        return as_json(value)
    except TypeError:  # TOML has dates, which JSON lacks
        return str(value)


def _plain(text: str) -> str:
    """Escape text for a Markdown table cell. An underscore inside a word means nothing to Markdown, so it stays."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text).replace("\n", "<br>")
