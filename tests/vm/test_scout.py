"""Plain loops run side by side, and every --jobs gives what --jobs 1 gives."""

import json
import random
import re
import shutil
import time
import zlib

import anyio
import pytest
from support.model_server import ModelServer

from ss.lang.diagnostics import Problem
from ss.models.base import Reply
from ss.stdlib.web.client import Web


class Fake:
    """A model and a site whose answers depend only on the question. Time is counted in turns of the event loop."""

    name, jobs = "fake", 8

    def __init__(self, folder):
        self.folder = folder
        self.reset(lambda: 50)

    def reset(self, delay):
        self.asked, self.flying, self.peak, self.delay = [], 0, 0, delay

    async def answer(self, question):
        self.asked.append(question)
        self.flying += 1
        self.peak = max(self.peak, self.flying)
        try:
            for _ in range(self.delay()):
                await anyio.lowlevel.checkpoint()
        finally:
            self.flying -= 1
        number = zlib.crc32(question.encode())
        if "risky" in question and number % 4 == 0:
            raise Problem("It went wrong.", "Try again.")
        return number

    async def complete(self, request):
        number = await self.answer(request.messages[0]["content"].split("\n\n")[0])
        return Reply(json.dumps({"answer": number % 3 == 0}) if request.schema else str(number % 7), 3, 2)

    async def fetch(self, url):
        page = self.folder / url.rpartition("/")[2]
        text = page.read_text() if page.exists() else ""
        return f"{await self.answer(url) % 5}{text}"


@pytest.fixture
def fake(folder, monkeypatch):
    fake = Fake(folder)
    monkeypatch.setattr("ss.models.pool.Models.inference", lambda *_: fake)
    monkeypatch.setattr(Web, "fetch", fake.fetch)
    return fake


LOOP = "$l = []\n$n = 0\nfor each $i in %range 1 24:\n{}\nend\n%print $l\n%print $n\n"
PARALLEL = {
    "read, infer, if, write": LOOP.format(
        '$t = %read "in/$i.txt"\n$a = infer "q $t" as yes/no\nif $a:\n%write "out/$i.txt" $t\nelse:\n%print $i\nend'
    ),
    "a name from the answer": LOOP.format('$t = %read "in/$i.txt"\n$a = infer $t\n%write "out/$a.txt" $t replace=true'),
    "a path made earlier": LOOP.format('$a = infer (%read "in/$i.txt")\n$p = "out/$a.txt"\n%write $p $i replace=true'),
    "a folder from the answer": LOOP.format('$t = %read "in/$i.txt"\n$a = infer $t\n%write "$a/$i.txt" $t'),
    "a skill in a try": LOOP.format("try:\n%print $i\n%f $i\non error:\n$n = $n + 1\nend")
    + 'def f $x:\n$t = %read "in/$x.txt"\n$a = infer "risky $t"\n%write "out/$x.txt" (infer "b $x")\nend',
    "chained": LOOP.format('$a = infer "a $i"\n$b = infer "b $i $a"\n%print $b'),
    "append and count": LOOP.format('$a = infer "a $i"\n%append $l $a\nif $a > 3:\n$n = $n + 1\nend'),
    "a skill": LOOP.format("%append $l (%f $i)")
    + 'def f $x:\nif infer "f $x" as yes/no:\nreturn 1\nend\nreturn 2\nend',
    "try": LOOP.format('try:\n%append $l (infer "risky $i")\non error $e:\n%print $e.message\nend'),
    "continue": LOOP.format('if infer "c $i" as yes/no:\ncontinue\nend\n%append_to_file log.txt $i'),
    "fetch": LOOP.format('$p = %fetch "http://a.test/$i"\n%append_to_file log.txt (infer "s $i $p")'),
    "the same prompt": LOOP.format('%append $l (infer "a joke")'),
    "while": '$n = 0\nwhile $n < 24:\n$n = $n + 1\n%print (infer "w $n")\nend',
    "no loop": "".join(f'$a{n} = infer "n {n}"\n' for n in range(10)) + '%print "$a0 $a9"',
}


def outcome(run, folder, source, jobs, *flags):
    for path in folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    (folder / "in").mkdir()
    for n in range(25):
        (folder / f"in/{n}.txt").write_text(f"text {n}")
    (folder / "state.txt").write_text("0")
    got = run(source, "--jobs", jobs, *flags)
    files = {str(path): path.read_text() for path in folder.rglob("*") if path.is_file()}
    return (
        got.status,
        got.out,
        re.sub(r"To go on.*|If you (edit|run).*|.*sent ahead and not used.*", "", got.err).strip(),
        files,
    )


@pytest.mark.parametrize("name", PARALLEL)
def test_it_stays_parallel_and_wastes_nothing(run, folder, fake, name):
    alone = outcome(run, folder, PARALLEL[name], 1)
    asked = sorted(fake.asked)
    assert (alone[0], fake.peak) == (0, 1), alone[2]
    fake.reset(fake.delay)
    assert outcome(run, folder, PARALLEL[name], 8) == alone
    assert (fake.peak, sorted(fake.asked)) == (8, asked)


@pytest.mark.parametrize(
    "body",
    [
        '$s = %read state.txt\n%write state.txt (infer "s $i $s")',
        '$n = infer "n $i $n"',
        'if (infer "h $i") == 0:\nhalt\nend',
        'if (infer "b $i") == 0:\nbreak\nend',
        '%append $l (%fetch "http://a.test/state.txt")\n%write state.txt $i',
        'if infer "private? $i" as yes/no:\n%fail "private"\nend\n$a = infer "send $i"',
        '$a = (infer "ok? $i") != 0 or (%fail "private")\n$b = infer "send $i"',
        '%fail (infer "why $i")\n$b = infer "send $i"',
        '$t = %read "in/$i.txt"\n$a = infer "a $t"\n%write "in/$a.txt" "new"',
        '$t = %read "in/$i.txt"\n$a = %trim (infer "a $t")\n%write (%join ["in/", $a, ".txt"] "") "new"',
        '$t = %read "in/$i.txt"\n$a = infer "a $t"\n$p = "in/$a.txt"\n$a = 99\n%write $p "new"',
        '$a = infer "a $i"\n%write "in/new$i" $a\n$b = infer (%list_files "in/*")\nbreak',
    ],
)
def test_nothing_is_guessed(run, folder, fake, body):
    alone, asked = outcome(run, folder, LOOP.format(body), 1), fake.asked
    fake.reset(fake.delay)
    assert outcome(run, folder, LOOP.format(body), 8) == alone
    assert fake.asked == asked


@pytest.mark.parametrize(
    "source",
    [
        'try:\nfor each $i in %range 1 49:\n$a = infer "risky $i"\nend\non error:\n%print $i\nend',
        LOOP.format('try:\n$a = infer "risky $i"\n$b = infer "next $i"\non error:\n$b = infer "sorry $i"\nend'),
        LOOP.format('try:\n$a = 1 / (infer "a $i")\n$b = infer "next $i"\non error:\n%print $i\nend'),
        LOOP.format('try:\n%write ../outside.txt $i\n$b = infer "next $i"\non error:\n$b = infer "b $i"\nend'),
        LOOP.format('try:\n%guard $i\n$b = infer "send $i"\non error:\n%print $i\nend')
        + 'def guard $x:\nif infer "private? $x" as yes/no:\n%fail "no"\nend\nend',
    ],
)
def test_a_caught_error_costs_no_extra_call(run, folder, fake, source):
    alone, asked = outcome(run, folder, source, 1), sorted(fake.asked)
    fake.reset(fake.delay)
    assert outcome(run, folder, source, 8) == alone
    assert (alone[0], sorted(fake.asked)) == (0, asked)


def test_a_write_through_a_link_is_seen(run, folder, fake):
    (folder / "real.txt").write_text("old")
    (folder / "link.txt").symlink_to("real.txt")
    assert run('%write link.txt (infer "a")\n$b = infer (%read real.txt)').status == 0
    assert "old" not in fake.asked


def test_an_empty_answer_that_came_early_is_an_error_at_its_own_line(run, folder):
    def reply(body):
        time.sleep(0.2 * ("slow" in (prompt := body["messages"][-1]["content"])))
        return "" if "empty" in prompt else "fine"

    with ModelServer(reply) as server:
        (folder / "config.toml").write_text(server.config)
        got = run('%print (infer "slow")\ntry:\n$a = infer "empty"\non error $e:\n%print $e.line\nend\ninfer "empty"')
    assert (got.status, got.out) == (1, "fine\n3\n") and "main.ss:7: error" in got.err


def test_a_failing_run_starts_only_a_few_calls_that_it_never_uses(run, fake):
    assert run('for each $i in %range 1 1000:\n$a = infer "q $i"\n$b = $a / ($i - 3)\nend', "--jobs", 4).status == 1
    assert 3 <= len(fake.asked) <= 3 + 4 * 4


def test_max_calls_stops_at_the_same_line_for_every_jobs(run, folder, fake):
    alone = outcome(run, folder, PARALLEL["chained"], 1, "--max-calls", 7)
    fake.reset(fake.delay)
    assert outcome(run, folder, PARALLEL["chained"], 8, "--max-calls", 7)[:2] == alone[:2]
    assert (alone[0], alone[1].count("\n"), len(fake.asked)) == (1, 3, 7)


def random_lines(chance, depth, in_loop=False, in_skill=False):
    lines = []
    for _ in range(chance.randint(1, 4)):
        a, b = chance.choice(["$a", "$b"]), chance.choice(["$a", "$b", "$i"])
        kinds = [
            f'{a} = infer "q {b} $i"',
            f'{a} = infer "q {b} $i"',
            f'{a} = infer "risky {b} $i"',
            f'{a} = %length (%fetch "http://a.test/{chance.choice(["$i", "state.txt", "risky$i"])}")',
            f"{a} = {b} + 1",
            f"{a} = 6 / {b}",
            f"{a} = %length $l",
            f"{a} = %length (%read state.txt)",
            f"%append $l {b}",
            f"$r[{b}] = $l",
            f'%write state.txt "{b}{a}"',
            f"%append_to_file state.txt {b}",
            f'%print "{a} {b} $l $r"',
            f'if {b} == 6:\n%fail "guard"\nend',
            f'%write "in/{b}.txt" {a}',
            f'{a} = infer (%read "in/$i.txt")',
        ]
        kinds += [f"return {b}"] if in_skill else [f"{a} = %f {b}", f"if {b} == 5:\nhalt\nend"]
        kinds += [f"if {b} > 3:\n{word}\nend" for word in ("break", "continue") if in_loop]
        if depth and chance.random() < 0.5:
            inner, other = (random_lines(chance, depth - 1, in_loop, in_skill) for _ in range(2))
            looped = random_lines(chance, depth - 1, True, in_skill)
            kinds = [
                f"if {b} > 2:\n{inner}\nend",
                f'if {b} > 4 or (infer "c {a}" as yes/no):\n{inner}\nelif {a} == 1:\n%print 1\nelse:\n{other}\nend',
                f"try:\n{inner}\non error $e:\n%print $e.line\n{other}\nend",
                f"for each $i in %range 1 {chance.choice(['3', '(%g ' + b + ')'])}:\n{looped}\nend",
            ]
        lines.append(chance.choice(kinds))
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(120))
def test_random_programs_do_the_same_at_every_jobs(run, folder, fake, seed):
    chance = random.Random(seed)
    source = (
        f"$a = 1\n$b = 2\n$l = []\n$r = {{}}\nfor each $i in %range 1 6:\ntry:\n{random_lines(chance, 2, True)}\n"
        f"on error:\n%write state.txt $i\nend\nend\n{random_lines(chance, 1)}\noutput $l\n"
        f"def f $i:\n{random_lines(chance, 1, in_skill=True)}\nreturn $a\nend\n"
        "def g $x:\nif $x > 2:\nreturn 2\nend\nreturn 1\nend\n"
    )
    if seed % 2:  # with no `try` around it, the scout goes furthest
        source = source.replace("try:\n", "if true:\n", 1).replace("on error:\n%write state.txt $i\n", "", 1)
    fake.reset(lambda: chance.randint(0, 30))
    alone = outcome(run, folder, source, 1)
    assert alone[0] != 2, alone[2]
    asked, by_design = sorted(fake.asked), alone[0] == 0 or "own %fail" in alone[2]
    for jobs in (2, 16):
        fake.reset(fake.delay)
        assert outcome(run, folder, source, jobs) == alone, source
        assert fake.peak <= jobs
        assert sorted(fake.asked) == asked or not by_design, source
