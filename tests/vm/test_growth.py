"""Loops that grow a value copy nothing, and the quick ways agree with the plain ones. No test here is timed."""

import random
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.journals import restore
from support.loading import load

from ss.formats.csv import appender
from ss.lang import values
from ss.lang.compiler.link import link
from ss.lang.diagnostics import Problem
from ss.lang.values import seeking
from ss.runtime.journal import database
from ss.vm import hot, steps
from ss.vm.indexes import Indexes
from ss.vm.machine import Machine
from ss.vm.registers import Registers, _add_by_c_api, _add_text

START = '$t = ""\n$l = []\n$r = {"text": "", "list": []}\n'
SKILLS = """
def size $list:
    return %length $list
end
def pushed $list $item:
    %append $list $item
    return $list
end
def plus $list $item:
    return $list + [$item]
end
def noted $text $item:
    return "$text $item"
end
"""


def finished(source, max_steps=10**7):
    """The top-level registers at the end, and the error if there was one."""
    machine = Machine(link(load(source).runnable()), {}, max_steps)
    try:
        while not machine.finished:
            assert machine.run() is None
    except Problem as problem:
        return machine.registers, str(problem)
    return machine.registers, None


@pytest.mark.parametrize(
    ("body", "size"),
    [
        ("$l = $l + [$i]", "%length $l"),
        ("$r.list = $r.list + [$i] + []", "%length $r.list"),
        ('$r["k$i"] = (%get $r "k$i" 0) + 1', "(%length $r) - 2"),
        ("$l = $l + [(%size $r)]", "%length $l"),
        ("$r[7] = (%get $r 7 []) + [$i]", "%length $r[7]"),
        ("%append $l (%size $l)", "%length $l"),
        ("$l = %pushed $l $i", "%length $l"),
        ("$l = %plus $l $i", "%length $l"),
        ("if $i not in $l and $l != [0]:\n%append $l $i\nend", "%length $l"),
        ('if {"n": $i} not in $r.list:\n$r.list = $r.list + [{"n": $i}]\nend', "%length $r.list"),
        ("%append $l $i\nif $i == 1000:\nupdate each $n in $l:\n$n = %size $l\nend\nend", "$l[5]"),
    ],
)
def test_work_grows_with_the_turns(monkeypatch, body, size):
    touched, same = [], seeking.same
    monkeypatch.setattr(Registers, "afford", lambda _, value: touched.append(len(value)) or value)
    monkeypatch.setattr(seeking, "same", lambda left, right: touched.append(1) or same(left, right))
    registers, error = finished(f"{START}for each $i in %range 1 1000:\n{body}\nend\n$size = {size}{SKILLS}")
    assert (error, registers["size"]) == (None, 1000) and sum(touched) < 12_000


@pytest.mark.parametrize("body", ['$t = "$t $i"', '$r.text = "$r.text $i"', "$t = %noted $t $i"])
def test_a_text_grows_in_place(monkeypatch, body):
    made, lengthen = [], Registers.lengthen
    monkeypatch.setattr(Registers, "lengthen", lambda *given: made.append(lengthen(*given)) or made[-1])
    registers, _ = finished(f"{START}for each $i in %range 1 300:\n{body}\nend{SKILLS}")
    assert made == [True] * 300 and registers["t"] + registers["r"]["text"] == "".join(f" {n}" for n in range(1, 301))


@pytest.mark.parametrize("add", [_add_text, _add_by_c_api], ids=["this Python's way", "the C API"])
@pytest.mark.parametrize("body", ['$t = "$t line $i"', '$r.text = "$r.text é $i"', "$t = %noted $t $i"])
def test_a_growing_text_is_seldom_copied(monkeypatch, add, body):
    """A copy is made while the old text is alive, so it has another id."""
    copied = []

    def counted(holder, key, piece):
        before = id(holder[key])
        add(holder, key, piece)
        copied.append(id(holder[key]) != before)

    monkeypatch.setattr("ss.vm.registers._add_text", counted)
    assert finished(f"{START}for each $i in %range 1 5000:\n{body}\nend{SKILLS}")[1] is None
    assert len(copied) == 5000 and sum(copied) < 500


@pytest.mark.parametrize("piece", ["", "b", "é", "😀"])
def test_the_c_api_leaves_a_shared_text_and_its_count_as_they_were(piece):
    shared = "".join(["a"] * 9)
    alone, holder = sys.getrefcount(shared), [shared]
    _add_by_c_api(holder, 0, piece)
    assert (holder.pop(), shared) == ("a" * 9 + piece, "a" * 9)
    assert sys.getrefcount(shared) == alone


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ('$t = "a"\n$kept = $t\n$t = "${t}b"', "a"),
        ("$l = [1]\n$kept = $l\n$l = $l + $l\n$l = %pushed $l 2", [1]),
        ("$kept = [1]\ntry:\n$kept = %bad $kept\non error:\nend\ndef bad $x:\n%append $x 2\n%fail 1\nend", [1]),
        ("$kept = [1]\n$kept = %peek $kept\ndef peek $x:\n%append $x 2\nreturn $kept\nend", [1]),
        ("$kept = [1]\n$kept = %stop $kept\ndef stop $x:\n%append $x 2\nhalt\nend", [1]),
        ("$kept = [1]\ntry:\n$kept = $kept + [2] + 3\non error:\nend", [1]),
        ("$kept = [1]\n$_ = %more\ndef more:\nreturn $kept + [2]\nend", [1]),
        ('$r = {"1": [1], "true": [2]}\n$r[true] = $r[1] + [3]\n$kept = $r[true]', [1, 3]),
        ("$l = [1]\n$kept = $l + [(%more)]\ndef more:\n%append $l 2\nreturn 3\nend", [1, 3]),
        ('$kept = "a"\n$kept = "$kept.txt"', "a.txt"),
        (
            "$l = %range 1 99\n" + "$_ = 0 in $l\n" * 9 + "$kept = [5 in $l]\n$l[4] = 0\n%append $kept (5 in $l)",
            [True, False],
        ),
        (
            "$l = [[1]] + (%range 1 99)\n"
            + "$_ = 0 in $l\n" * 9
            + "$kept = [[1] in $l]\n%append $l[0] 2\n%append $kept ([1, 2] in $l)",
            [True] * 2,
        ),
    ],
)
def test_values_still_behave_as_copies(source, kept):
    assert finished(source + SKILLS)[0]["kept"] == kept


ITEMS = st.recursive(
    st.sampled_from([7, "7", "07", 7.5, "£7", "a", True, 1, None, ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=3,
)


@given(st.lists(ITEMS, max_size=6), ITEMS)
def test_an_index_finds_what_a_search_does(some, item):
    whole = [*range(100, 140), *some]
    indexes = Indexes()
    assert not any(indexes.finds(-1, whole) for _ in range(9))
    assert indexes.finds(item, whole) == values.contains(whole, item)


def random_lines(dice, depth=0):
    def value():
        atoms = ["$i", "$a", "$b", "$late", "2", "-1", "0.5", '"3"', "(%length $l)", "$r.n"]
        left, right = dice.choices(atoms, [9, 9, 9, 0.2, 5, 3, 1, 1, 2, 2], k=2)
        return f"{left} {dice.choice(['+', '+', '-', '/', '<', '==', '>=', 'or'] if depth else '++-')} {right}"

    for _ in range(dice.randint(1, 4)):
        match dice.randrange(9 if depth < 2 else 6):
            case 0 | 1 | 2:
                yield f"{dice.choice(['$a', '$b', '$r.n', '$late'])} = {value()}"
            case 3:
                yield dice.choice(["%append $l $a", "$l = $l + [$i]", "$copy = $l", '$t = "$t$i"', "$i = $i + 1"])
            case 4 | 5:
                yield dice.choice(["continue", "break", "$a = $i"]) if depth else "$b = $b + $i"
            case 6 | 7:
                yield from [f"if $i > {dice.randrange(40)}:", *random_lines(dice, depth + 1)]
                yield from ["else:", *random_lines(dice, depth + 1), "end"] if dice.random() < 0.5 else ["end"]
            case 8:
                yield from ["try:", *random_lines(dice, depth + 1), "on error $e:", "$caught = $e", "end"]


def test_a_joined_loop_does_what_its_steps_do(monkeypatch):
    dice, used, joined = random.Random(0), [], hot.joined
    monkeypatch.setattr(hot, "joined", lambda *given: used.append(joined(*given)) or used[-1])
    for _ in range(300):
        header = dice.choice(["for each $i in %range 1 40:", "while $i < 40:\n$i = $i + 1"])
        body, most = "\n".join(random_lines(dice)), dice.choice([30, 1000, 1000])
        source = f"{START}$r.n = 1\n$i = 0\n$a = 1\n$b = 2\nif false:\n$late = 0\nend\n{header}\n{body}\nend"
        outcomes = []
        for turns in (dice.randint(1, 5), 10**9):
            monkeypatch.setattr(steps, "_COLD_TURNS", turns)
            outcomes.append(finished(source, most))
        assert outcomes[0] == outcomes[1], source
    assert sum(map(bool, used)) > 200


@pytest.mark.parametrize(
    "deep", ["(1 + " * 60 + "$n" + ")" * 60, "$n" + " + 1" * 99, "(%add 1 " * 45 + "$n" + ")" * 45]
)
def test_the_deepest_expressions_compile(deep):
    registers, error = finished(f"$n = 0\nfor each $i in %range 1 200:\n$n = {deep}\nend")
    assert (error, registers["n"]) == (None, 200 * deep.count("1"))


def test_a_programs_texts_never_become_code():
    registers, _ = finished("""$é = "'\\")\\nraise SystemExit #"\n$r = {$é: "$é"}""")
    assert registers["r"] == {registers["é"]: registers["é"]}


def test_a_file_that_is_read_in_a_loop_is_journaled_once(run, strusky):
    Path("big.txt").write_text("word " * 100_000)
    source = "$n = 0\nfor each $i in %range 1 40:\n$n = $n + (%length (%read big.txt))\nend\n%print $n"
    assert run(source).out == "20000000\n" == strusky("replay").out
    assert sum(path.stat().st_size for path in database.runs_folder().iterdir()) < 1_500_000


def test_appending_rows_does_not_parse_the_table_again(run):
    appender._layout.cache_clear()
    assert run('for each $i in %range 1 600:\n%append_to_file a.csv {"n": $i, "m": 1}\nend').status == 0
    assert appender._layout.cache_info().misses <= 200 and len(Path("a.csv").read_text().splitlines()) == 601


def test_a_version_3_journal_gives_its_long_results_back(strusky, folder):
    restore("journal-v3.sql", folder)
    assert strusky("replay").out == "2200\n"
