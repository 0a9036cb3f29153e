"""One section of an Excel pattern for numbers, such as £#,##0.00."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

from ss.stdlib.texts.pattern_tokens import Token, not_understood

_EXACT = Context(prec=1200, rounding=ROUND_HALF_UP)
_UNUSED = {"0": "0", "#": "", "?": " "}  # what each place shows when the number has no digit for it
_SHAPE = re.compile(r"(?P<whole>(?:[0#?]+(?:,[0#?]{2,3})*,[0#?]{3}|[0#?]*)),*(?:\.(?P<decimals>[0#?]*),*)?")


class NumberSection:
    def __init__(self, tokens: list[Token], pattern: str) -> None:
        places = [at for at, token in enumerate(tokens) if token.code in _UNUSED or token.code == "general"]
        start, end = (places[0], places[-1] + 1) if places else (0, 0)
        start -= start > 0 and tokens[start - 1].code == "."
        while places and end < len(tokens) and tokens[end].code in (",", "."):
            end += 1
        before, self._body, after = tokens[:start], tokens[start:end], tokens[end:]
        shape = "".join(token.code for token in self._body)
        self._is_general = shape == "general"
        found = _SHAPE.fullmatch("" if self._is_general else shape)
        if not found or any(token.code not in ("", "%", ".", ",") for token in before + after):
            raise not_understood(pattern, 'its digits must have "," between thousands and "." before decimals')
        if Token("", "/") in self._body and not set(shape) <= {"0"}:
            raise not_understood(pattern, "fractions are not supported")
        self._before, self._after = ("".join(token.text for token in side) for side in (before, after))
        self._whole, self._decimals = found["whole"].replace(",", ""), found["decimals"] or ""
        self._spec = ",f" if "," in found["whole"] else "f"
        thousands = shape.count(",") - found["whole"].count(",")
        self._scale = 2 * sum(token.code == "%" for token in tokens) - 3 * thousands
        self._step = Decimal(1).scaleb(-len(self._decimals))
        usual = re.fullmatch(r"#*0(?:\.0+)?", shape.replace(",", ""))
        self._is_usual = bool(usual) and all(token.code for token in self._body)

    def written(self, number: int | float, signed: bool) -> str:
        """With `signed`, a negative number gets a minus, unless it rounds to zero."""
        if not self._body:
            return self._after
        size = Decimal(repr(abs(number)))
        if self._scale:
            size = size.scaleb(self._scale, _EXACT)
        if self._is_general:
            digits = f"{size.normalize(_EXACT):f}"
        else:
            size = _EXACT.quantize(size, self._step)
            digits = format(size, self._spec) if self._is_usual else self._placed(size)
        return f"{'-' if signed and number < 0 and size else ''}{self._before}{digits}{self._after}"

    def _placed(self, size: Decimal) -> str:
        whole, _, decimals = f"{size:f}".partition(".")
        whole, decimals = whole.lstrip("0"), decimals.rstrip("0")
        digits = [*(_UNUSED[place] for place in self._whole[: max(0, len(self._whole) - len(whole))]), *whole]
        if self._spec == ",f":
            for at in range(len(digits) - 4, -1, -3):
                digits[at] += "," if digits[at].strip() else digits[at]
        extra = len(digits) - len(self._whole)  # these go before the first place
        rest = iter([*digits[extra:], *decimals, *(_UNUSED[place] for place in self._decimals[len(decimals) :])])
        shown = (next(rest) if token.code in _UNUSED else token.text for token in self._body if token.code != ",")
        return "".join([*digits[:extra], *shown])
