"""Opcodes are frozen, and validated when they are built."""

from functools import cache

import pytest
from pydantic import ValidationError

from ss.decoder.line import LooseLine
from ss.decoder.refusals import Objection
from ss.decoder.scope import Scope
from ss.decoder.translate.reply import opcodes_of
from ss.lang import opcodes as op


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        (op.Register, {"nmae": "x"}),
        (op.Register, {"name": "x", "nmae": "x"}),
        (op.Register, {"name": "#3"}),
        (op.Register, {"name": "(result)"}),
        (op.Register, {"name": "x\n"}),
        (op.Register, {"name": "x", "path": ("y",)}),
        (op.Constant, {"value": [1]}),
        (op.Not, {"value": op.Keyword(op="END")}),
        (op.ListShape, {"of": op.Constant(value=1)}),
        (op.ChoiceShape, {"options": ()}),
        (op.Call, {"tool": "two words"}),
    ],
)
def test_a_wrong_node_cannot_be_built(kind, given):
    with pytest.raises(ValidationError):
        kind(**given)


def test_a_node_cannot_be_changed_and_its_copy_is_validated():
    register = op.Register(name="x")
    with pytest.raises(ValidationError, match="frozen"):
        register.name = "y"
    with pytest.raises(ValidationError):
        register.but(name="#3")
    assert register.but(name="y") == op.Register(name="y", path=())


def test_an_internal_register_keeps_its_name_when_copied():
    assert op.internal_register("#3").but(path=(op.Constant(value=0),)).name == "#3"


@pytest.mark.parametrize(("number", "truth"), [(1, True), (0, False)])
def test_a_number_is_not_a_truth_value(number, truth):
    one, other = op.Constant(value=number), op.Constant(value=truth)
    assert one != other and op.Not(value=one) != op.Not(value=other)
    assert len({one, other, op.Constant(value=number)}) == 2
    kind_of = cache(lambda node: type(node.value))
    assert (kind_of(one), kind_of(other)) == (int, bool)


@pytest.mark.parametrize("value", [10**400, "\ud83d", 1.5, None])
def test_a_constant_keeps_its_value(value):
    assert op.Constant(value=value).value is value


@pytest.mark.parametrize(
    "code", ["$#3 = 1", "$(result) = 1", 'x = "${#3}"', 'x = "${(result)}"', "x = [1 for (a, b) in y]"]
)
def test_a_reply_cannot_name_an_internal_register(code):
    with pytest.raises(Objection):
        opcodes_of(code, LooseLine("set x", Scope({}, None)), {})
