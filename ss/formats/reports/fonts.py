"""Finds the installed fonts that have a chart's letters."""

import unicodedata

from matplotlib import font_manager

_STANDARD = "DejaVu Sans"  # it comes with matplotlib, so most charts look the same everywhere
_NOT_LETTERS = ("Last Resort", "LastResort", ".", "cm", "STIXNonUnicode", "STIXSize")  # boxes, or parts of formulas


def families_for(text: str) -> tuple[list[str], list[str]]:
    """The font families to draw this text with, and the letters that none of them has."""
    missing = {each for each in set(text) if unicodedata.category(each) not in ("Cc", "Cf")}
    upright = (font for font in font_manager.fontManager.ttflist if font.style == "normal" and font.weight == 400)
    others = sorted({font.name for font in upright if not font.name.startswith(_NOT_LETTERS)})
    families: list[str] = []
    for name in [_STANDARD, *others]:
        try:
            font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[name])))
        except (OSError, RuntimeError):
            continue  # a damaged font, whose letters are then reported as missing
        if (found := {each for each in missing if font.get_char_index(ord(each))}) or not families:
            families.append(name)
        if not (missing := missing - found):
            break
    return families, sorted(missing)
