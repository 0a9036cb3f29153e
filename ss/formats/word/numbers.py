"""The numbers and bullets that Word puts before list items and headings. The file holds only the rules for them."""

import re
from collections.abc import Callable
from string import ascii_lowercase
from xml.etree.ElementTree import Element

from ss.formats.word.package import is_on, value, whole
from ss.formats.word.styles import Properties, Styles, properties
from ss.formats.word.symbols import in_font

_LARGEST = 4_000  # past this, letters and Roman numerals grow too long, and digits are used
_LABEL_LENGTH = 255  # Word's own limit for the pattern of a number
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5}
_ROMAN |= {"iv": 4, "i": 1}
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"


def _roman(number: int) -> str:
    text = ""
    for letters, worth in _ROMAN.items():
        times, number = divmod(number, worth)
        text += letters * times
    return text


def _letters(alphabet: str) -> Callable[[int], str]:
    return lambda number: alphabet[(number - 1) % len(alphabet)] * ((number - 1) // len(alphabet) + 1)


def _ordinal(number: int) -> str:
    return str(number) + ("th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th"))


def _chinese(number: int) -> str:
    if number > 99:
        return str(number)
    digits, (tens, ones) = ["", *"一二三四五六七八九"], divmod(number, 10)
    return (digits[tens] if tens > 1 else "") + ("十" if tens else "") + digits[ones]


_FORMATS: dict[str, Callable[[int], str]] = {
    "none": lambda number: "",
    "bullet": lambda number: "",
    "decimalZero": "{:02}".format,
    "decimalEnclosedCircle": lambda number: chr(ord("①") + number - 1) if number <= 20 else str(number),
    "lowerLetter": _letters(ascii_lowercase),
    "upperLetter": _letters(ascii_lowercase.upper()),
    "russianLower": _letters(_RUSSIAN),
    "russianUpper": _letters(_RUSSIAN.upper()),
    "lowerRoman": _roman,
    "upperRoman": lambda number: _roman(number).upper(),
    **dict.fromkeys(("ordinal", "ordinalText"), _ordinal),
    **dict.fromkeys(("chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCounting"), _chinese),
}


def written(number: int, form: str) -> str:
    return _FORMATS.get(form, str)(number) if 0 < number < _LARGEST else str(number)


class Numbering:
    """Counts numbered paragraphs. Lists with the same definition share their counts, unless one starts again."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {each.get("numId", ""): each for each in root.findall("num")}
        self._definitions = {each.get("abstractNumId", ""): each for each in root.findall("abstractNum")}
        self._rules: dict[str, tuple[str, dict[int, Element], dict[int, int]]] = {}
        self._counts: dict[str, dict[int, int]] = {}
        self._used: set[tuple[str, int]] = set()

    def label(self, paragraph: Properties, style: str) -> str:
        """Count a paragraph, and give what stands before its text."""
        if (key := paragraph.get("numId", "0")) == "0" or key not in self._lists:
            return ""
        if key not in self._rules:
            self._rules[key] = self._read(key)
        definition, levels, restarts = self._rules[key]
        by_style = next((depth for depth, level in levels.items() if value(level, "pStyle") == style), 0)
        if (level := levels.get(depth := whole(paragraph.get("ilvl"), by_style))) is None:
            return ""
        counts = self._counts.setdefault(definition, {})
        if depth in restarts and (key, depth) not in self._used:
            counts.pop(depth, None)
        self._used.add((key, depth))
        for other, rule in levels.items():
            start = restarts.get(other, whole(value(rule, "start")))
            if other < depth:
                counts.setdefault(other, start)
            elif other == depth:
                counts[depth] = counts.get(depth, start - 1) + 1
            elif depth < whole(value(rule, "lvlRestart"), other):
                counts.pop(other, None)
        label = _filled(level, levels, counts).strip()
        if not label or is_on(level, "rPr/vanish"):
            return ""
        return ("  " * depth if value(level, "numFmt") == "bullet" else "") + label + " "

    def _read(self, key: str) -> tuple[str, dict[int, Element], dict[int, int]]:
        """A list's definition, its levels, and the numbers at which it starts them again."""
        name = value(self._lists[key], "abstractNumId")
        if linked := value(self._definitions.get(name), "numStyleLink"):
            name = value(self._lists.get(self._styles.of(linked, "pPr").get("numId", "")), "abstractNumId", name)
        rules = [*self._definitions.get(name, Element("")).iter("lvl"), *self._lists[key].iter("lvl")]
        levels = {depth: rule for rule in rules if 0 <= (depth := whole(rule.get("ilvl"))) <= 9}
        starts = {
            whole(each.get("ilvl")): value(each, "startOverride") for each in self._lists[key].iter("lvlOverride")
        }
        return name, levels, {depth: whole(start) for depth, start in starts.items() if start}


def _filled(level: Element, levels: dict[int, Element], counts: dict[int, int]) -> str:
    """A level's pattern, such as `%1.%2`, with the counts put in."""
    pattern = value(level, "lvlText")[:_LABEL_LENGTH]
    if value(level, "numFmt") == "bullet":
        bullet = in_font(properties(level.find("rPr")).get("rFonts", ""), pattern)
        return bullet if bullet.strip() in "☐☑☒✓✔✗✘" else "•"

    def number(found: re.Match[str]) -> str:
        if (depth := int(found[1]) - 1) not in counts:
            return ""
        form = value(levels.get(depth), ".//numFmt")
        return written(counts[depth], "decimal" if is_on(level, "isLgl") and form != "decimalZero" else form)

    return re.sub("%([1-9])", number, pattern)
