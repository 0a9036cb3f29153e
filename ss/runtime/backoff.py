"""How long a call waits before each new try, when the other side is too busy to take it."""

from dataclasses import replace

from ss.lang import limits
from ss.lang.diagnostics import Throttled, counted

_GUESSES = (1, 2, 4, 8, 16, 32)  # seconds, if it names no wait; together they outlast a limit by the minute
_SHORTEST = 0.1  # times the number of the try, so that "at once" is no flood


class Backoff:
    """The waits of one call."""

    def __init__(self) -> None:
        self._tries, self._waited, self._guesses = 0, 0.0, iter(_GUESSES)

    def pause_after(self, refusal: Throttled) -> float:
        """The seconds to wait. Past the limits it raises the refusal, with why it is not waited out."""
        self._tries += 1
        pause = next(self._guesses, None) if refusal.seconds is None else max(refusal.seconds, _SHORTEST * self._tries)
        if pause is None or self._tries >= limits.THROTTLED_TRIES:
            why = f"It was tried {counted(self._tries, 'time')} in {self._waited:,.0f} s."
        elif self._waited + pause > limits.THROTTLED_SECONDS:
            why = f"It asks for a wait of {pause:,.0f} s, and a call waits at most {limits.THROTTLED_SECONDS} s in all."
        else:
            self._waited += pause
            return pause
        refusal.diagnostics = [replace(refusal.diagnostic, hint=f"{why} {refusal.diagnostic.hint}")]
        raise refusal
