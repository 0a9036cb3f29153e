"""The standard tool that reads the clock."""

from datetime import date

from ss.lang import access
from ss.stdlib.registry import Toolbox, tool


class ClockTools(Toolbox):
    @tool(access.READS_CLOCK, gives="today's date", example='$date = %today\n%print "Today is $date"', after="wait")
    def today(self) -> str:
        """Today's date, as in 2026-01-31."""
        return date.today().isoformat()
