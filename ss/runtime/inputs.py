"""Gives a program's inputs their values before it starts: from the caller, the config or a default."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ss.host.config import Config, Withheld
from ss.host.config.inputs import configured_input
from ss.host.console import Console
from ss.lang import opcodes as op
from ss.lang import values
from ss.lang.compiler.program import DecodedProgram
from ss.lang.diagnostics import Diagnostic, Problem, Refused, Span, nearest
from ss.lang.values import Value
from ss.stdlib.files.folder import Files


class Missing(Problem):
    """An input has no value from anywhere."""


def declared(program: DecodedProgram) -> list[tuple[op.Input, Span]]:
    """Every `input` statement of the program and its imports, with its span."""
    return [(line.opcode, line.span) for line in program.lines() if isinstance(line.opcode, op.Input)]


async def ask_for_missing(
    program: DecodedProgram, given: Mapping[str, Value], files: Files, config: Config, console: Console
) -> dict[str, Value]:
    """Ask the person for each input that has no other source, and return those answers with `given`.

    `settle` reports any that are still missing.
    """
    answers, inputs = dict(given), [(line.opcode, line.above) for line in program.lines()]
    if given.keys() - {wanted.name for wanted, _ in declared(program)}:  # a misspelt name is to be fixed first
        return answers
    for wanted, above in inputs:
        if not isinstance(wanted, op.Input) or wanted.default or wanted.name in config.inputs:
            continue
        question = f"{above}\n{wanted.name} ({wanted.type or 'text'}):".lstrip()
        while wanted.name not in answers:
            if (answer := await console.ask(question)) is None:
                return answers
            try:
                files.bounds.allow_named(paths_in({wanted.name: answer}, config))
                convert(answer, wanted.type, files)
                answers[wanted.name] = answer
            except Problem as problem:
                console.note(f"{problem.diagnostic.title} {problem.diagnostic.hint}")
    return answers


def settle(
    program: DecodedProgram, given: Mapping[str, Value], files: Files, config: Config, withheld: Withheld
) -> dict[str, Value]:
    """Convert each given, configured or constant default value to its input's type. Raises Refused.

    Any other input takes its default when its line runs.
    """
    problems, settled = [*_unknown_inputs(program, given)], dict[str, Value]()
    for wanted, span in declared(program):
        try:
            settled |= settle_one(wanted, given, files, config, withheld)
        except Problem as problem:
            title, hint = problem.diagnostic.title, problem.diagnostic.hint
            if isinstance(problem, Missing):
                hint = f"Run: strusky {program.main.file} {wanted.name}=..."
            problems.append(Diagnostic(f"The input ${wanted.name} needs a value. {title}", hint, span))
    if problems:
        raise Refused(problems)
    return settled


def _unknown_inputs(program: DecodedProgram, given: Mapping[str, Value]) -> Iterator[Diagnostic]:
    names = [wanted.name for wanted, _ in declared(program)]
    for name in (name for name in given if name not in names):
        guess = f"Did you mean {meant}? " if (meant := nearest(name, names)) else ""
        hint = f"{guess}Its inputs are: {', '.join(names)}." if names else f"To take one, add the line: input ${name}"
        yield Diagnostic(f"This program has no input called {name}.", hint, Span(program.main.file, 0))


def refuse_unknown_inputs(program: DecodedProgram, given: Mapping[str, Value]) -> None:
    if problems := [*_unknown_inputs(program, given)]:
        raise Refused(problems)


def settle_one(
    wanted: op.Input, given: Mapping[str, Value], files: Files, config: Config, withheld: Withheld
) -> dict[str, Value]:
    """One input's value under its name, or nothing if its default is computed when its line runs. Raises Problem."""
    try:
        source = _source(wanted, given, config, withheld)
        return {wanted.name: convert(source[0], wanted.type, files, typed=source[1])} if source else {}
    except Problem as problem:
        if wanted.name in given or wanted.name not in config.inputs:
            raise
        title = f"{problem.diagnostic.title} It comes from [inputs] in {config.path or 'the config'}."
        raise Problem(title, problem.diagnostic.hint) from None


def paths_in(given: Mapping[str, Value], config: Config) -> Iterator[Value]:
    """The user's own inputs, as `Bounds.allow_named` takes them. One that is typed may be a JSON list of paths."""
    for name in () if config.from_folder else config.inputs:
        with suppress(Problem):
            yield _as_value(configured_input(config, name, ()))
    for value in given.values():
        with suppress(Problem):  # `settle` reports it
            yield (value := _as_value(value))
            if isinstance(value, str) and value.startswith(("[", "{")):
                yield values.as_input(value, "json", True)


def input_files(program: DecodedProgram, given: Mapping[str, Value], config: Config, withheld: Withheld) -> list[str]:
    """The files that `settle` has read."""
    sources = (_source(wanted, given, config, withheld) for wanted, _ in declared(program) if wanted.type == "file")
    return [values.to_text(source[0]) for source in sources if source]


def _source(
    wanted: op.Input, given: Mapping[str, Value], config: Config, withheld: Withheld
) -> tuple[Value, bool] | None:
    """Find an input's raw value, and whether it came from the user rather than from the program's text.

    None means that its default is computed when its line runs. Raises Missing if it has no value and no default.
    """
    if wanted.name in given:
        return _as_value(given[wanted.name]), True
    if wanted.name in config.inputs:
        return _as_value(configured_input(config, wanted.name, withheld.inputs)), True
    if wanted.default is None:
        raise Missing("It was not given, and has no default.")
    if isinstance(wanted.default, op.Constant) and wanted.default.value is not None:
        return wanted.default.value, False
    return None


def _as_value(given: object) -> Value:
    """Copy a given value through JSON, since a Python caller can pass anything and goes on owning it."""
    try:
        return values.from_json(json.dumps(os.fspath(given) if isinstance(given, os.PathLike) else given))
    except (TypeError, ValueError, RecursionError) as error:
        hint = "Give text, a number, a bool, None, or a list or dict of those."
        raise Problem(f"A register cannot hold what was given: {error}.", hint) from None


def convert(value: Value, kind: op.InputType | None, files: Files, typed: bool = True) -> Value:
    """Convert a raw value to an input's type. For a `file` input, read the file that it names.

    `typed` is false for a value from the program's own text, which need not be valid JSON.
    """
    return files.read(values.to_text(value)) if kind == "file" else values.as_input(value, kind, typed)
