"""Turn example lines into the texts that the adapter is trained on: lessons.py FILE... [--out lessons.json]

Each example is put in a scope with a few names that it does not need, and asked as the decoder would ask it. Those that
the decoder's checks reject are listed: the example is wrong, or a check is too strict.
"""

import argparse
import json
import random
import re
from dataclasses import replace
from pathlib import Path

from ss.decoder.known import ANY, Known
from ss.decoder.line import LooseLine
from ss.decoder.proofs.fitting import check_fit
from ss.decoder.refusals import Objection, Unclear
from ss.decoder.scope import Scope
from ss.decoder.small_model.hints import check_draft
from ss.decoder.small_model.layouts import OVER, Taught
from ss.decoder.translate import prompt
from ss.decoder.translate.reply import opcodes_of
from ss.lang.access import PURE, SKILL
from ss.lang.compiler.program import Line
from ss.lang.diagnostics import Span
from ss.lang.effects import Param, Signature
from ss.lang.syntax.parser import parse
from ss.stdlib.catalog import BUILTINS

HEADERS = {"skill": "def work:", "inside a loop": "while true:", "inside a try": "try:", "after an if": "if true:"}
NEEDS = {
    "skill": r"(?m)^ *return\b",
    "inside a loop": r"(?sm)\A(?!for|while|until).*^ *(break|continue)$",
    "inside a try": r"\Aexcept",
    "after an if": r"\Ael(se|if)",
}
REFUSING = re.compile(r"pass$|(judgement|unclear|no_tool)\(")
OTHER_LISTS = 2  # of standard tools, in another order and with more in them, so that the adapter reads the list
ADDED_TOOLS = 20


def rows(question: str, label: str) -> list[str]:
    return re.findall(rf"(?m)^{label}: (.*)$", question)


def tool_of(row: str) -> Signature:
    name, listed, about = re.match(r"([\w.]+)\((.*?)\)(?:: *(.*))?", row).groups("")
    params = (Param(re.match(r"\w+", each)[0], required="=" not in each) for each in re.findall(r"\w[^,]*", listed))
    return Signature(name, tuple(params), about, SKILL)


def registers_of(question: str) -> dict[str, Known]:
    found = {}
    kinds = r"\b(number|text|date|bool|value|list|table|record) (\w+)(?:\((.*?)\))?"
    for kind, name, listed in re.findall(kinds, "".join(rows(question, "Known")).partition("; it is")[0]):
        record = Known("record", tuple((field, ANY) for field in re.findall(r"\w+", listed)))
        special = {"value": ANY, "bool": Known("yes/no"), "record": record, "table": Known("list", item=record)}
        found[name] = special.get(kind) or Known(kind, item=record if listed else ANY if kind == "list" else None)
    return found


def place(question: str, code: str, spare: dict[str, Known], dice: random.Random) -> LooseLine:
    """The example's line in a scope. `spare` are names that it does not need."""
    known, own = "".join(rows(question, "Known")), registers_of(question)
    scope = Scope({**BUILTINS, **{tool.name: tool for tool in map(tool_of, rows(question, "Tool"))}})
    blocks = [each for each in HEADERS if each in known or re.search(NEEDS[each], code)]
    if spare and not blocks and code not in ("exit()", "pass"):
        blocks = dice.choice([[]] * 8 + [["inside a loop"]] * 2 + [["after an if"]])
    for block in blocks:
        scope.advance(Line(Span("", 0), parse(HEADERS[block])))
    vague = {name: ANY for name, each in own.items() if spare and not each.row.fields and dice.random() < 0.1}
    scope.registers = spare | own | vague
    it = re.search(r"\bit is (\w+)", known)
    scope.last = it[1] if it else dice.choice([*scope.registers, None]) if spare else None
    return LooseLine(question.rpartition("\n")[2][2:], scope)


def complaint(line: LooseLine, code: str, check=check_draft) -> str | None:
    try:
        check(line, opcodes_of(code, line, line.shortened(prompt.TIGHT.text)))
    except Objection as objection:
        return objection.reason
    except Unclear as unclear:
        return None if REFUSING.match(code) else unclear.diagnostic.title
    return None


def slip(line: LooseLine, code: str, dice: random.Random) -> list[tuple[str, str]]:
    """A first try that drops something, with the reason that the checks give."""
    cuts = [r"\n.*\Z", r", [^,()]+(?=\))", r"\A\w+ = ", r" (and|or|[-+*/]) [^:\n]+"]
    wrong = re.sub(dice.choice(cuts), "", code, count=1)
    reason = wrong != code and complaint(line, wrong)
    return [(wrong, reason)] if reason else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--out", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    dice = random.Random(args.seed)
    examples = [each for file in args.files for each in prompt.parse_examples(file.read_text(encoding="utf-8"))]
    dice.shuffle(examples)
    names = [pair for question, _ in examples for pair in registers_of(question).items()]
    lists = [[*BUILTINS.values()] for _ in range(1 + OTHER_LISTS)]
    lessons, rejected = [], 0
    for question, code in examples:
        line = place(question, code, {}, dice)
        if reason := complaint(line, code):
            rejected += 1
            print(f"{question}\n{code}\n  !! {reason}\n")
            if complaint(line, code, check_fit) and "has no value" not in reason:  # the model need not hide that
                continue
        spare = dict(dice.sample(names, 3)) | {word: Known("text") for word in line.stems if dice.random() < 0.01}
        crowded = place(question, code, dict(sorted(spare.items())), dice)
        line = crowded if complaint(crowded, code) == reason else line
        if line.marked and dice.random() < 0.05:  # a name that was never set is copied, so that the checks can say so
            line.scope.registers.pop(line.marked[0], None)
            line = LooseLine(line.source, line.scope)
        among = 0 if dice.random() < 0.7 or "no_tool" in code else dice.randrange(1, len(lists))
        own = [replace(tool, access=PURE) for tool in map(tool_of, rows(question, "Tool")) if tool.about]
        if own and among and len(lists[among]) < len(BUILTINS) + ADDED_TOOLS:
            lists[among] += own
            line.scope.tools = {**line.scope.tools, **{tool.name: tool for tool in own}}
        for short, piece in line.shortened(prompt.TIGHT.text).items():
            code = code.replace(piece.text[1:-1], short)
        tries = slip(line, code, dice) if dice.random() < 0.07 and not reason else []
        lessons.append((among, Taught().asked(prompt.question(line, prompt.TIGHT), tries), code + OVER))
    for tools in lists[1:]:
        dice.shuffle(tools)
    print(f"{len(examples)} examples, {rejected} rejected by the checks, {len(lessons)} lessons")
    if args.out:
        fixed = [Taught().fixed(prompt.instructions(tools)) for tools in lists]
        args.out.with_suffix(".txt").write_text(prompt.instructions(lists[0]) + "\n", encoding="utf-8")
        args.out.write_text(json.dumps({"fixed": fixed, "lessons": lessons}, indent=0), encoding="utf-8")


if __name__ == "__main__":
    main()
