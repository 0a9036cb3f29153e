"""A program's inputs are settled before it starts."""

import json
import os
from collections.abc import Mapping

from ss import opcodes as op
from ss import values
from ss.compiler.program import Program
from ss.diagnostics import Diagnostic, Problem, Refused, Span, nearest
from ss.tools.files import Files
from ss.values import Value


def declared(program: Program) -> list[tuple[op.Input, Span]]:
    return [(line.opcode, line.span) for line in program.lines() if isinstance(line.opcode, op.Input)]


def settle(program: Program, given: Mapping[str, Value], files: Files) -> dict[str, Value]:
    """Each given value in its input's type. An input that is left out takes its default when its line runs."""
    inputs, problems, settled = declared(program), [], {}
    names = [wanted.name for wanted, _ in inputs]
    for name in (name for name in given if name not in names):
        guess = f"Did you mean {meant}? " if (meant := nearest(name, names)) else ""
        hint = f"{guess}Its inputs are: {', '.join(names)}." if names else f"To take one, add the line: input ${name}"
        problems.append(Diagnostic(f"This program has no input called {name}.", hint, Span(program.main.file, 0)))
    for wanted, span in inputs:
        try:
            if wanted.name in given:
                settled[wanted.name] = convert(_as_value(given[wanted.name]), wanted.type, files)
            elif wanted.default is None:
                raise Problem(
                    "It was not given, and has no default.", f"Run: strusky {program.main.file} {wanted.name}=..."
                )
            elif isinstance(wanted.default, op.Constant) and wanted.default.value is not None:
                settled[wanted.name] = convert(wanted.default.value, wanted.type, files, typed=False)
        except Problem as problem:
            title, hint = problem.diagnostic.title, problem.diagnostic.hint
            problems.append(Diagnostic(f"The input ${wanted.name} needs a value. {title}", hint, span))
    if problems:
        raise Refused(problems)
    return settled


def _as_value(given: object) -> Value:
    """A Python caller can pass anything, and goes on owning what it passed."""
    try:
        return values.from_json(json.dumps(os.fspath(given) if isinstance(given, os.PathLike) else given))
    except (TypeError, ValueError, RecursionError) as error:
        hint = "Give text, a number, a bool, None, or a list or dict of those."
        raise Problem(f"A register cannot hold what was given: {error}.", hint) from None


def convert(value: Value, kind: op.InputType | None, files: Files, typed: bool = True) -> Value:
    """`typed` is false for a value from the program's own text, which is never JSON waiting to be parsed."""
    return files.read(values.to_text(value)) if kind == "file" else values.as_input(value, kind, typed)
