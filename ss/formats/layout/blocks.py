"""Cuts a page into blocks that are read one after another, and writes the blocks of a document."""

from dataclasses import dataclass, replace

from ss.formats.layout import columns, grids, headings, spacing
from ss.formats.layout.lines import Line, lines
from ss.formats.layout.rules import Rules
from ss.formats.layout.words import Word


@dataclass(eq=False)
class Block:
    lines: list[Line]
    rows: grids.Rows  # its cells, if it is a ruled table


def blocks(words: list[Word], rules: Rules) -> list[Block]:
    page, done = lines(words, rules), 0
    found: list[Block] = []
    for start, end, rows in [*grids.tables(page, rules), (len(page), len(page), [])]:
        headings.align(page[done:start], rules)
        found += [Block(region, []) for region in columns.regions(page[done:start], rules)]
        found.append(Block(page[start:end], rows))
        done = end
    # A long document is kept until its end, and its words are most of that.
    return [Block([[replace(p, words=[]) for p in line] for line in one.lines], one.rows) for one in found if one.lines]


def texts(pages: list[list[Block]]) -> list[str]:
    """The text of each page. A table that runs on over several is written as one, to stay under its headings."""
    written: dict[Block, list[str]] = {}
    for run in _runs(pages):
        if all(block.rows and len(block.rows[0]) == len(run[0].rows[0]) for block in run):
            written |= {block: ["\t".join(row) if any(row[1:]) else row[0] for row in block.rows] for block in run}
        else:
            spaced = iter(spacing.written([line for block in run for line in block.lines]))
            written |= {block: [next(spaced) for _ in block.lines] for block in run}
    return ["\n".join(line for block in page for line in written[block]) for page in pages]


def _runs(pages: list[list[Block]]) -> list[list[Block]]:
    """The blocks, each together with those of the next pages that have its columns."""
    runs: list[list[Block]] = []
    earlier: list[tuple[set[int], list[Block]]] = []
    for page in pages:
        current = []
        for block in page:
            edges = _edges(block)
            same = (run for known, run in reversed(earlier) if 2 * sum(map(known.isdisjoint, edges)) < len(edges))
            if (run := next(same, None)) is None:
                runs.append(run := [])
            run.append(block)
            earlier = [each for each in earlier if each[1] is not run]
            current.append(({edge + off for three in edges for edge in three for off in (-3, 0, 3)}, run))
        earlier = current
    return runs


def _edges(block: Block) -> list[tuple[int, int, int]]:
    """The left, right and middle of each phrase but the first of its line, as numbers that differ by their kind."""
    phrases = [phrase for line in block.lines for phrase in line[1:]]
    return [(3 * round(p.left), 3 * round(p.right) + 1, 3 * round((p.left + p.right) / 2) + 2) for p in phrases]
