"""What the scout calls safe does not fail, now that numbers have currencies and texts are dates."""

from contextlib import suppress
from itertools import product
from typing import get_args

import pytest

from ss.lang import opcodes as op
from ss.lang import values
from ss.lang.syntax.parser import parse
from ss.stdlib.catalog import BUILTINS
from ss.vm.indexes import Indexes
from ss.vm.registers import Registers
from ss.vm.scout.abstract_values import AMOUNT, ANY, RECORD, Sketch, known, widened
from ss.vm.scout.failures import AbstractEvaluator, MayFail
from ss.vm.scout.registers import ScoutRegisters
from ss.vm.source import evaluator

POUNDS, DOLLARS = values.add("£2", 0), values.add("$2", 0)
SAMPLES = [
    *(2, 1234, POUNDS, DOLLARS, "€1.234", "2026-02-01", "01/02/2026", "a", True, None),
    *([], ["a"], ["01/02/2026"], [{"a": 1}], {"Ab": 1}, {"Ab": 1, "AB": 2}),
]
CASES = [
    *((value, sketch) for value in SAMPLES for sketch in (known(value), widened(known(value)), ANY)),
    *((POUNDS, AMOUNT), (DOLLARS, AMOUNT), ("2026-02-01", Sketch("date")), ({"Ab": 1, "AB": 2}, RECORD)),
]


def is_safe(scout, node, **sketches):
    held = Registers(None, Indexes())
    held.update({name: each.value for name, each in sketches.items() if each.kind == "known"})
    unknown = {name: each for name, each in sketches.items() if each.kind != "known"}
    with suppress(MayFail):
        return bool(scout.sketch(node, ScoutRegisters(held, held.indexes, unknown)))
    return False


@pytest.mark.parametrize(
    "code", [*(f"$a {sign} $b" for sign in get_args(op.Operator)), "$a.ab", '"ab" in $a', '[(%get value=$a key="ab")]']
)
def test_safe_means_safe(code):
    node, passed = parse(f"$x = {code}").value, 0
    scout, evaluate = AbstractEvaluator(BUILTINS), evaluator(BUILTINS, node)
    for (a, left), (b, right) in product(CASES, CASES):
        if is_safe(scout, node, a=left, b=right):
            registers = Registers(None, Indexes())
            registers.update(a=a, b=b)
            evaluate(registers)
            passed += left.kind != "known"
    assert passed
