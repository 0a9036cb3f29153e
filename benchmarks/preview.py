"""Time the studio's preview after an edit, on a table of 100,000 rows, beside one read of that table."""

import contextlib
import random
import statistics
import tempfile
import time
from pathlib import Path

import anyio

from ss.apps.studio.analysis import Understanding
from ss.apps.studio.folder import Folder
from ss.apps.studio.outcomes import Outcomes
from ss.runtime.settings import Settings

ROWS = 100_000
JOB = """$sales = %read_table sales.csv
update each $row in $sales:
    $row.Region = %title (%trim $row.Region)
    $row.Total = $row.Qty * $row.Price
end
$sales = each $row in $sales where $row.Total > {least}
$sales = %sort (%unique $sales by="Order") by="Date"
$summary = %pivot $sales "Region" "Date" sum="Total" period="month"
%write all.xlsx {{"summary": $summary, "sales": $sales}}
"""


def write_table():
    dice = random.Random(1)
    rows = (
        f"{at},2026-{dice.randint(1, 12):02}-{dice.randint(1, 28):02},{dice.choice(['north ', 'South', 'EAST'])},"
        f"{dice.randint(1, 9)},£{dice.randint(100, 9999) / 100:.2f}\n"
        for at in range(ROWS)
    )
    Path("sales.csv").write_text("Order,Date,Region,Qty,Price\n" + "".join(rows), encoding="utf-8")


async def measure():
    understanding = Understanding(Settings())
    outcomes = Outcomes(Folder(None), understanding)

    async def seconds(text, whole=False):
        began = time.perf_counter()
        await understanding.at_once(Path("job.ss"), text)
        found = await outcomes.outcomes("job.ss", text, {}, whole)
        assert not any(line["stops"] for line in found["lines"])
        return time.perf_counter() - began

    read = await seconds(JOB.partition("\n")[0])
    print(f"reading the file: {read:.2f} s")
    for name, whole in (("an edit's preview, of a sample", False), ("the whole preview that follows", True)):
        taken = statistics.median([await seconds(JOB.format(least=least), whole) for least in range(5)])
        print(f"{name}: {taken:.2f} s, {taken / read:.2f} times the read")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_table()
        anyio.run(measure)
