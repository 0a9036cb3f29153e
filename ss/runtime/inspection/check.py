"""A program's errors and warnings."""

from ss.lang.analysis.warnings import warnings
from ss.lang.diagnostics import Diagnostic
from ss.lang.masking import masked
from ss.runtime.loading.loader import Loaded
from ss.runtime.loading.pins import unchecked

# With a line missing or a block unbalanced, the warnings that follow the program's flow would be guesses.
_GAPS = ("syntax", "unclear-line", "bad-block")
_LINE_BY_LINE = ("typed-key", "prompt-without-data")


def check(loaded: Loaded) -> list[Diagnostic]:
    """The program's errors and then its warnings, with keys masked."""
    whole = not any(problem.code in _GAPS for problem in loaded.problems)
    found = [each for each in warnings(loaded.program) if whole or each.code in _LINE_BY_LINE]
    return [*map(masked, loaded.problems), *unchecked(loaded), *found]


def as_json(found: Diagnostic) -> dict[str, object]:
    span = found.span
    return {
        "file": span.file if span else None,
        "line": span.line if span else None,
        "source": span.source if span else None,
        "severity": found.severity,
        "code": found.code,
        "message": found.title,
        "fix": found.hint,
    }
