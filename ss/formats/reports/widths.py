"""The widths of a table's columns on paper, in twentieths of a point."""

from ss.formats.tables.display import width_of

_LETTER, _MARGINS = 115, 260  # of a cell


def least_widths(rows: list[list[str]], longest: int = 20) -> list[int]:
    """The width of each column at which no word of up to `longest` letters is broken."""
    words = ({word for text in column for word in text.split()} for column in zip(*rows, strict=True))
    return [_MARGINS + _LETTER * min(max(map(width_of, each), default=1), longest) for each in words]


def column_widths(rows: list[list[str]], room: int, longest: int = 20) -> list[int]:
    """Widths that fill at least half of the room. When it is short, the columns of long text give way first."""
    least = least_widths(rows, longest)
    most = [_MARGINS + _LETTER * min(max(1, *map(width_of, column)), 80) for column in zip(*rows, strict=True)]
    if sum(most) <= room:
        return [width * max(sum(most), room // 2) // sum(most) for width in most]
    if sum(least) >= room:
        return [width * room // sum(least) for width in least]
    share = (room - sum(least)) / (sum(most) - sum(least))
    return [int(low + (high - low) * share) for low, high in zip(least, most, strict=True)]
