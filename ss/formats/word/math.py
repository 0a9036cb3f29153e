"""Word's equations (OMML) as one line of plain text, with brackets wherever the layout did the grouping."""

import re
import unicodedata
from collections.abc import Callable
from itertools import accumulate
from xml.etree.ElementTree import Element

from ss.formats.html.marks import spelled_out
from ss.formats.word.package import is_on, value

_SIMPLE = re.compile(r"(\d+([.,]\d+)?|[∂d]?[^\W\d_]|∞)[⁰¹²³⁴-⁹₀-₉\u0300-\u036f\u20d0-\u20ef]*")
_ROOTS = {"": "√", "2": "√", "3": "∛", "4": "∜"}
_OPEN_ENDED = ("m_nary", "m_func", "m_rad", "m_sSup", "m_sSub", "m_sSubSup", "m_limLow", "m_limUpp")
_OPERATORS = "=+-−±∓×·⋅*<>≤≥≠≈≡→⇒∈,;:"
_STRIKES = ("m_strikeH", "m_strikeV", "m_strikeBLTR", "m_strikeTLBR")


class Equation:
    def __init__(self, run_text: Callable[[Element], str]) -> None:
        self._run_text = run_text

    def text(self, row: Element | None) -> str:
        """Things that stand side by side, kept from running into each other."""
        parts = [(each.tag, text) for each in (() if row is None else row) if (text := self._one(each))]
        line: list[str] = []
        for index, (tag, text) in enumerate(parts):
            before_tag, before = parts[index - 1] if index else ("", "")
            last, first = before.rstrip()[-1:], "".join(text for _, text in parts[index + 1 : index + 2]).lstrip()[:1]
            if tag == "m_f" and "/" in text:
                if before_tag == "m_r" and last.isdecimal() and re.fullmatch(r"\d+/\d+", text):
                    text = text if before.endswith(" ") else " " + text  # a mixed number
                elif last not in _OPERATORS + "([{" or first not in _OPERATORS + ".)]}":
                    text = f"({text})"
            elif before_tag in _OPEN_ENDED or tag in ("m_nary", "m_func"):
                ends_open = before[-1:].isalpha() or before[-1:].isdecimal() or before_tag == "m_nary"
                text = " " + text if ends_open and (text[0].isalnum() or text[0] == "(" or tag == "m_nary") else text
            line.append(text)
        return "".join(line)

    def _one(self, element: Element) -> str:
        def part(name: str) -> str:
            return self.text(element.find("m_" + name)).strip()

        def setting(name: str, default: str = "") -> str:
            return value(element, f"{element.tag}Pr/m_{name}", default)

        def each(parent: Element) -> list[str]:
            return [self.text(item).strip() for item in parent.findall("m_e")]

        def scripts() -> str:
            return _script("sub", part("sub")) + _script("sup", part("sup"))

        match element.tag.removeprefix("m_"):
            case "r":
                return self._run_text(element)
            case "f" if setting("type") == "noBar":
                return f"{_grouped(part('num'))} atop {_grouped(part('den'))}"
            case "f":
                return f"{_grouped(part('num'))}/{_grouped(part('den'))}"
            case "sSup" | "sSub" | "sSubSup":
                base = part("e")
                return (base if base.isalpha() else _grouped(base)) + scripts()
            case "sPre":
                return f"({scripts()} {part('e')})"
            case "rad":
                degree = "" if is_on(element, "m_radPr/m_degHide") else part("deg")
                return _ROOTS[degree] + _grouped(part("e")) if degree in _ROOTS else f"root({degree}, {part('e')})"
            case "nary":
                return f"{setting('chr') or '∫'}{scripts()} {_grouped(part('e'))}".rstrip()
            case "d":
                return setting("begChr", "(") + setting("sepChr", "|").join(each(element)) + setting("endChr", ")")
            case "func":
                name, argument = part("fName"), part("e")
                return name + (argument if _is_bracketed(argument) else f"({argument})")
            case "limLow" | "limUpp":
                base = part("e")
                side = "sub" if element.tag == "m_limLow" else "sup"
                return (base if base.isalpha() else _grouped(base)) + _script(side, part("lim"))
            case "m":
                return "[" + "; ".join(", ".join(each(row)) for row in element.findall("m_mr")) + "]"
            case "eqArr":
                return "; ".join(line.replace("&", "") for line in each(element))  # & only aligns the lines
            case "acc":
                return _accented(part("e"), setting("chr") or "\u0302")
            case "bar":
                return _accented(part("e"), "\u0305" if setting("pos") == "top" else "\u0332")
            case "groupChr":
                return f"{setting('chr') or '⏟'}({part('e')})"
            case "borderBox" if any(is_on(element, f"m_borderBoxPr/{strike}") for strike in _STRIKES):
                return spelled_out("s", part("e"))
            case "phant" if setting("show") in ("0", "false", "off"):
                return ""
            case "box" | "borderBox" | "phant" if element.find("m_e/m_f") is not None:
                return _grouped(part("e"))
        return "" if element.tag.endswith("Pr") else self.text(element)


def _is_bracketed(text: str) -> bool:
    depths = list(accumulate((letter in "([{") - (letter in ")]}") for letter in text))
    return len(text) > 1 and all(depths[:-1]) and not depths[-1]


def _grouped(text: str) -> str:
    return text if not text or _SIMPLE.fullmatch(text) or _is_bracketed(text) else f"({text})"


def _script(side: str, text: str) -> str:
    if re.fullmatch(r"[-−+0-9]*|[′″‴'°]+", text):
        return spelled_out(side, text)
    return ("^" if side == "sup" else "_") + (text if len(text) == 1 or _is_bracketed(text) else f"({text})")


def _accented(text: str, accent: str) -> str:
    if len(text) == 1 and unicodedata.combining(accent[0]):
        return text + accent
    return f"{unicodedata.name(accent[0], 'accent').removeprefix('COMBINING ').lower().replace(' ', '_')}({text})"
