"""The straight lines that are drawn on a page, in the frame of its words."""

from bisect import bisect_left, bisect_right

from ss.formats.layout.words import Box

Rule = tuple[float, float, float]  # where it lies across its direction, and where it starts and ends
NEAR = 2.5  # points: rules this close together meet


class Rules:
    def __init__(self, boxes: list[Box]) -> None:
        self.upright = _joined([((a + c) / 2, b, d) for a, b, c, d in boxes if d - b > c - a])
        self.level = _joined([((b + d) / 2, a, c) for a, b, c, d in boxes if d - b <= c - a])

    def between(self, left: float, right: float, y: float, size: float) -> bool:
        """Whether an upright rule crosses a line of text between two places."""
        return any(top < y - 0.6 * size and bottom > y for _, top, bottom in within(self.upright, left, right))

    def across(self, top: float, bottom: float, x: float) -> bool:
        """Whether a level rule passes x between two heights."""
        return any(left - 1 <= x <= right + 1 for _, left, right in within(self.level, top, bottom))


def within(rules: list[Rule], low: float, high: float) -> list[Rule]:
    """Those of the sorted rules that lie between two places."""
    return rules[bisect_left(rules, (low,)) : bisect_right(rules, (high,))]


def snapped(places: list[float], reach: float) -> dict[float, float]:
    """For each place, the first of the run of places that are within reach of that first."""
    found: dict[float, float] = {}
    first = float("-inf")
    for place in sorted(set(places)):
        found[place] = first = place if place - first > reach else first
    return found


def _joined(pieces: list[Rule]) -> list[Rule]:
    """Make one rule of the pieces that continue one another, since a border is often drawn cell by cell."""
    places = snapped([place for place, _, _ in pieces], 1)
    found: list[Rule] = []
    for place, start, end in sorted((places[place], start, end) for place, start, end in pieces):
        if found and found[-1][0] == place and start <= found[-1][2] + NEAR:
            found[-1] = (place, found[-1][1], max(end, found[-1][2]))
        else:
            found.append((place, start, end))
    return found
