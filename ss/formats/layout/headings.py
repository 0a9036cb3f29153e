"""Moves a heading over its amounts where upright rules prove that they share a column.

A heading at the left of its column, over amounts at the right, would otherwise leave them nearer the next heading.
"""

from collections import defaultdict
from itertools import takewhile

from ss.formats.layout.lines import Line, Phrase, is_figure
from ss.formats.layout.rules import Rule, Rules

_WIDEST = 20  # ems: more is a frame, and no column


def align(lines: list[Line], rules: Rules) -> None:
    for column in _ruled_columns(lines, rules):
        headings = list(takewhile(lambda phrase: not is_figure(phrase.text), column))
        if not (figures := [phrase for phrase in column if is_figure(phrase.text)]):
            continue
        left, right = max(phrase.left for phrase in figures), min(phrase.right for phrase in figures)
        for heading in headings if left < right else []:
            shift = right - heading.right if heading.right < right else min(left - heading.left, 0)
            if not heading.left < (left + right) / 2 < heading.right:
                heading.left, heading.right = heading.left + shift, heading.right + shift


def _ruled_columns(lines: list[Line], rules: Rules) -> list[list[Phrase]]:
    """The phrases between each pair of neighbouring rules, where no line has two."""
    found: dict[tuple[Rule, Rule], list[tuple[int, Phrase]]] = defaultdict(list)
    for n, line in enumerate(lines):
        crossing = [rule for rule in rules.upright if rule[1] < line[0].y - 0.3 * line[0].size < rule[2]]
        for phrase in line if len(crossing) > 1 else []:
            before = next((rule for rule in reversed(crossing) if rule[0] < phrase.left + 1), None)
            after = next((rule for rule in crossing if rule[0] > phrase.right - 1), None)
            if before and after and after[0] - before[0] < _WIDEST * phrase.size:
                found[before, after].append((n, phrase))
    return [list(by_line.values()) for each in found.values() if len(by_line := dict(each)) == len(each)]
