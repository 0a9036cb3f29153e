import json
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.loading import load

from ss.lang import opcodes as op
from ss.lang.compiler.link import link
from ss.lang.syntax.expressions import LEVELS
from ss.lang.syntax.parser import parse
from ss.lang.syntax.printer import line
from ss.lang.syntax.statements import split
from ss.vm.machine import Machine

quick = settings(max_examples=200, suppress_health_check=list(HealthCheck))
one_of = st.sampled_from


def several(item, least=0, **options):
    return st.lists(item, min_size=least, max_size=3, **options).map(tuple)


def maybe(item):
    return st.none() | item


names = one_of(["a", "row", "Å_1", "in", "end"])
texts = st.text("ab1 .$\\\"'{}[]#%\n\t“”’→/", max_size=6)
numbers = st.integers(-99, 10**20) | one_of([0.5, -2.25, 1e-07, 1.5e200])
constants = st.builds(op.Constant, value=st.none() | st.booleans() | numbers | texts)
plain_registers = st.builds(op.Register, name=names, path=several(constants))
templates = st.builds(lambda *parts: op.Template(parts=tuple(filter(None, parts))), texts, plain_registers, texts)
shapes = st.recursive(
    st.builds(op.PlainShape, shape=one_of(["text", "yes/no", "date"]))
    | st.builds(op.NumberShape, between=maybe(st.just((-1, 2.5))))
    | st.builds(op.ChoiceShape, options=several(texts | numbers, 1)),
    lambda inner: (
        st.builds(op.OptionalShape, of=inner)
        | st.builds(op.ListShape, of=maybe(inner))
        | st.builds(op.RecordShape, fields=several(st.tuples(names | texts, inner), 1, unique_by=lambda f: f[0]))
    ),
    max_leaves=3,
)


def calls(inner):
    tool, named = one_of(["f", "a-b.c"]), several(st.tuples(names, inner))
    return st.builds(op.CallExpr, tool=tool, args=several(inner), named=named) | st.builds(
        op.InferExpr, prompt=inner, shape=maybe(shapes), model=maybe(inner), max_tokens=maybe(inner)
    )


expressions = st.recursive(
    constants | plain_registers | templates,
    lambda inner: (
        st.builds(op.Register, name=names, path=several(inner))
        | st.builds(op.ListOf, items=several(inner))
        | st.builds(op.RecordOf, fields=several(st.tuples(inner, inner)))
        | st.builds(op.Not, value=inner)
        | st.builds(op.Binary, operator=one_of(list(LEVELS)), left=inner, right=inner)
        | st.builds(op.Where, name=names, items=inner, condition=inner)
        | calls(inner)
    ),
    max_leaves=5,
)
parameters = several(st.builds(op.Parameter, name=names, default=maybe(expressions)))
opcodes = st.one_of(
    st.builds(op.store, expressions, plain_registers),
    st.builds(op.store, calls(expressions), st.none()),
    st.builds(op.Conditional, op=one_of(["IF", "ELIF", "WHILE"]), condition=expressions),
    st.builds(op.ForEach, name=names, items=expressions, updates=st.booleans()),
    st.builds(op.Keyword, op=one_of(["ELSE", "END", "TRY", "BREAK", "CONTINUE", "HALT"])),
    st.builds(op.OnError, name=maybe(names)),
    st.builds(op.Def, name=names, parameters=parameters),
    st.builds(op.Return, value=maybe(expressions)),
    st.builds(op.Import, name=names, source=texts | one_of(["./a.ss", "uvx://p?--a&--b"])),
    st.builds(op.Input, name=names, type=one_of([None, "text", "yes/no", "file"]), default=maybe(expressions)),
    st.builds(op.Output, value=plain_registers, as_json=st.booleans(), file=st.none()),
    st.builds(op.Output, value=plain_registers, as_json=st.just(False), file=expressions),
)


@quick
@given(opcodes)
def test_an_opcode_prints_as_a_line_that_reads_back(opcode):
    [statement] = split(line(opcode), "a.ss")
    assert statement.problem is None
    assert parse(statement.span.source) == opcode
    assert line(parse(statement.span.source)) == line(opcode)


def survives(source):
    loaded = load(source)
    assert all(problem.span.line and problem.hint and str(problem) for problem in loaded.problems)
    if not loaded.problems:
        Machine(link(loaded.program), {})


WORDS = "$a %print %append infer as if end def try ( ) [ ] { } \" ' “ ” \\ ${ = + - -> . , : 1 # list with output"
pieces = st.lists(one_of([*WORDS.split(), " ", " ", "\n", '"""']) | st.text(max_size=2), max_size=12).map("".join)
PROGRAMS = [path.read_text("utf-8") for path in sorted((Path(__file__).parent / "language/runs").glob("*.ss"))]


@quick
@given(pieces)
def test_any_text_loads_or_is_refused(source):
    survives(source)


@quick
@given(one_of(PROGRAMS), st.integers(0, 2000), st.integers(0, 8), pieces)
def test_a_damaged_program_loads_or_is_refused(source, at, cut, piece):
    at %= len(source)
    survives(source[:at] + piece + source[at + cut :])


def places(value, path):
    if isinstance(value, (list, dict)):
        yield path, value
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, f"{path}[{json.dumps(key)}]")


@settings(quick, max_examples=100)
@given(st.randoms(use_true_random=True))
def test_registers_behave_as_if_every_value_were_copied(random):
    model, lines = {"a": [], "b": {"x": []}}, ["$a = []", '$b = {"x": []}']
    for _ in range(20):
        known = [place for name, value in model.items() for place in places(value, f"${name}")]
        (target, holder), (source, value) = random.choice(known), random.choice(known)
        wraps = [(source, value), (f"[{source}, {source}]", [value, value]), (f"(%same {source})", value), ("[]", [])]
        source, value = random.choice(wraps if len(known) < 60 else wraps[-1:])
        value, name = json.loads(json.dumps(value)), random.choice("abc")
        if random.random() < 0.25:
            lines.append(f"${name} = {source}")
            model[name] = value
        elif isinstance(holder, dict):
            lines.append(f"{target}.{name} = {source}")
            holder[name] = value
        elif isinstance(value, list) and random.random() < 0.4:
            lines.append(f"{target} = {target} + {source}")
            holder += value
        elif holder and random.random() < 0.3:
            lines.append(f"{target}[0] = {source}")
            holder[0] = value
        else:
            lines.append(f"%append {target} {source}")
            holder.append(value)
    machine = Machine(link(load("\n".join([*lines, "def same $v", "return $v", "end"])).runnable()), {})
    assert machine.run() is None and machine.finished
    assert machine.registers == model, "\n".join(lines)
