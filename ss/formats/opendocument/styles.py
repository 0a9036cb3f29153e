"""How the text of an OpenDocument file looks, and the numbers of its lists and headings."""

import re
from typing import Any

from ss.formats.opendocument.package import name_of, settings, whole
from ss.formats.word.numbers import written

_PARENTS = 20
_NUMBERS = {"": "none", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
OUTLINE = ""  # stands for the list style of headings


class Styles:
    def __init__(self, roots: list[Any]) -> None:
        self._styles: dict[tuple[str, str], Any] = {}
        self._lists: dict[str, dict[int, Any]] = {}
        self._looks: dict[tuple[str, str], dict[str, str]] = {}
        for style in (each for root in roots for group in root if "styles" in name_of(group) for each in group):
            given = settings(style)
            if (kind := name_of(style)) == "style":
                self._styles[given.get("family", ""), given.get("name", "")] = style
            elif kind in ("list-style", "outline-style"):
                name = given.get("name", "") if kind == "list-style" else OUTLINE
                self._lists[name] = {whole(settings(level), "level"): level for level in style}

    def look(self, family: str, name: str) -> dict[str, str]:
        """The settings of a style, with those that it inherits."""
        if (key := (family, name)) not in self._looks:
            found: dict[str, str] = {}
            for _ in range(_PARENTS):
                if (style := self._styles.get((family, name))) is None:
                    break
                for each in (style, *style):
                    found = settings(each) | found
                name = settings(style).get("parent-style-name", "")
            self._looks[key] = found
        return self._looks[key]

    def label(self, style: str, counts: list[int], depth: int, start: int | None) -> str:
        """Count an item at a depth, from 1, and give what stands before its text. `counts` has one for each depth."""
        levels = self._lists.get(style, {})
        del counts[depth:]
        if len(counts) == depth:
            counts[-1] += 1
        counts += [whole(settings(levels.get(each + 1)), "start-value") for each in range(len(counts), depth)]
        counts[-1] = counts[-1] if start is None else start
        if depth not in levels or name_of(levels[depth]).endswith(("bullet", "image")):
            sign = settings(levels.get(depth)).get("bullet-char", "")
            return "" if style == OUTLINE else "  " * (depth - 1) + (sign if sign and sign in "☐☑☒✓✔✗✘" else "•") + " "
        given = settings(levels[depth])
        numbers = [
            written(count, _NUMBERS.get(settings(levels.get(at)).get("num-format", ""), "decimal"))
            for at, count in enumerate(counts, 1)
        ]
        if pattern := given.get("num-list-format"):
            text = re.sub(r"%(\d+)%", lambda found: "".join(numbers[int(found[1]) - 1 : int(found[1])]), pattern)
        else:
            shown = ".".join(filter(None, numbers[-whole(given, "display-levels") :]))
            text = given.get("num-prefix", "") + shown + given.get("num-suffix", "")
        return f"{text.strip()} ".lstrip()


def shift(look: dict[str, str]) -> str:
    """Whether text is raised or lowered: "sup", "sub" or ""."""
    position = look.get("text-position", "0")
    return "sub" if position.startswith(("sub", "-")) else "" if re.match(r"0+(%|\s|$)", position) else "sup"
