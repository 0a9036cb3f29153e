"""Five everyday jobs: their plain and exact lines, untidy data for them, and their results, worked out by hand."""

import json
import re
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import docx
import openpyxl

from support import office_files


class Job(NamedTuple):
    plain: str
    exact: str
    prepare: Callable[[], None]
    check: Callable[[str], None]  # is given what the job printed


def workbook(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    Path(path).parent.mkdir(exist_ok=True)
    book.save(path)


def sheets(path):
    return [[list(row) for row in sheet.values] for sheet in openpyxl.load_workbook(path)]


def answer(body):
    """A stand-in for `infer`: it copies its prompt as a letter, and fills a shape from an invoice's text."""
    asked = body["messages"][0]["content"]
    if "response_format" not in body:
        return asked
    found = re.search(r"From (.+?)\s+Invoice (\S+)\s+Items (.+?)\s+Total ([\d.]+)", asked)
    cells = [found[1], found[2], float(found[4]), [*map(float, found[3].split(" and "))]]
    return json.dumps(dict(zip(body["response_format"]["json_schema"]["schema"]["properties"], cells, strict=True)))


def _months():
    header = ["Date", "Region", "Amount"]
    january = [[date(2026, 1, 5), "north ", "£1,200.50"], [date(2026, 1, 20), "SOUTH", "£300"]]
    workbook("monthly/jan.xlsx", ["January sales"], [], header, *january, [date(2026, 1, 31), " North", "£99.50"])
    workbook("monthly/feb.xlsx", ["Region", "date", "amount"], ["south", "3 Feb 2026", "£40.10"])
    Path("monthly/mar.csv").write_text("Date;Region;Amount\n13/03/2026;East;£0.20\n\n02/03/2026;north;£(10)\n", "utf-8")


def _check_summary(printed):
    [[header, *rows]] = sheets("summary.xlsx")
    assert header == ["Region", "2026-01", "2026-02", "2026-03"]
    assert sorted(rows) == [["East", None, None, 0.2], ["North", 1300, None, -10], ["South", 300, 40.1, None]]
    assert printed == "£1,630.30\n"


def _invoices():
    def due(days_ago):
        return (date.today() - timedelta(days_ago)).strftime("%d %b %Y")

    workbook(
        "invoices.xlsx",
        ["Invoice No", "Customer", "Amount", "Due Date", "Status"],
        ["A-1", "Ames", "£1,250.50", due(45), "Unpaid"],
        ["A-2", "Birch", "£80", due(90), "PAID"],
        ["A-3", "Cole", "£15", due(30), "unpaid"],
        [],
        ["A-4", "Dunn", "£700", due(31), None],
        ["A-5", "Ezra", "£9", due(60), "paid "],
    )


def _check_letters(printed):
    letters = {
        path.name: " ".join(p.text for p in docx.Document(path).paragraphs) for path in Path("letters").iterdir()
    }
    assert sorted(letters) == ["A-1.docx", "A-4.docx"]
    assert "£1,250.50" in letters["A-1.docx"] and re.search(r"\b45\b", letters["A-1.docx"])
    assert printed == "2\n"


def _contacts():
    Path("contacts.csv").write_text(
        "Name,Email,Phone\n"
        "zoe o'neil, ZOE@Example.com ,(020) 7946-0018\n"
        "ADA SMITH-JONES,ada@example.com,+44 161 496 0000\n"
        "no mail,,0113 496 0001\n"
        "Zoe O'Neil,zoe@example.com,020 7946 0018\n"
        "\n"
        "bad address,bad.example.com,\n"
        "bo mcdonald,Bo@Example.com,\n",
        "utf-8",
    )


def _check_contacts(printed):
    assert sheets("clean_contacts.xlsx") == [
        [
            ["Name", "Email", "Phone"],
            ["Ada Smith-Jones", "ada@example.com", "441614960000"],
            ["Bo McDonald", "bo@example.com", None],
            ["Zoe O'Neil", "zoe@example.com", "02079460018"],
        ]
    ]


def _bills():
    Path("invoices").mkdir()
    Path("invoices/notes.txt").write_text("Not an invoice")
    for name, supplier, items, total in (("a", "Ames Ltd", "0.1 and 0.2", 0.3), ("b", "Birch", "10 and 5.5", 16.5)):
        page = office_files.lines(f"From {supplier}", f"Invoice {name.upper()}-7", f"Items {items}", f"Total {total}")
        office_files.pdf(Path(f"invoices/{name}.pdf"), page)


def _check_bills(printed):
    [[header, *rows]] = sheets("invoice_check.xlsx")
    assert len(header) == 5
    assert rows == [["Ames Ltd", "A-7", 0.3, 0.3, True], ["Birch", "B-7", 16.5, 15.5, False]]


def _prices():
    old = [["A1", "£10.00"], ["b2 ", "£20.00"], ["C3", "£4.00"], ["D4", "£50.00"], ["F6", "£100.00"]]
    new = [["A1", "£11.00"], ["B2", "£18.00"], ["C3", "£4.10"], ["E5", "£7.00"], ["F6", "£105.00"]]
    workbook("last_week.xlsx", ["Price list"], [], ["SKU", "Price"], *old)
    workbook("this_week.xlsx", ["SKU", "Price"], *new)


def _check_changes(printed):
    (header, *movers), (_, *dropped) = sheets("changes.xlsx")
    assert header == ["SKU", "Price", "Old Price", "Change"]
    assert [(row[0], row[3]) for row in movers] == [("A1", 10), ("B2", -10)]
    assert [row[0] for row in dropped] == ["D4"]


JOBS = {
    "pivot": Job(
        """\
combine all the spreadsheets in the monthly folder into one table called sales
trim the Region column and put it in proper case
add a Month column with the month of the Date
pivot sales with Region down the side and Month across the top, summing Amount, and call it summary
save summary as summary.xlsx
show the total of the Amount column in sales
""",
        """\
$sales = %read_table "monthly"
update each $sale in $sales:
    $sale.Region = %title (%trim $sale.Region)
    $sale.Month = %format $sale.Date "yyyy-mm"
end
$summary = %pivot $sales "Region" "Month" sum="Amount"
%write summary.xlsx $summary
%print (%sum $sales by="Amount")
""",
        _months,
        _check_summary,
    ),
    "chase": Job(
        """\
open invoices.xlsx and call it invoices
keep only the invoices where Status is not Paid
keep only the ones whose Due Date is more than 30 days ago and call them overdue
for each invoice in overdue
    work out the number of days between its Due Date and today and call it days late
    infer a short polite letter chasing the invoice, mentioning the days late, and call it letter
    save the letter as a Word document in the letters folder, named after the Invoice No
end
show how many overdue there are
""",
        """\
$invoices = %read_table invoices.xlsx
$invoices = each $row in $invoices where $row.Status not like "Paid"
$overdue = each $row in $invoices where $row.Due_Date < (%add_days (%today) -30)
for each $invoice in $overdue:
    $days_late = %days_between $invoice.Due_Date (%today)
    $letter = infer "Write a short polite letter chasing $invoice, which is $days_late days late."
    %report "letters/${invoice.Invoice_No}.docx" [$letter]
end
%print (%length $overdue)
""",
        _invoices,
        _check_letters,
    ),
    "clean": Job(
        """\
load contacts.csv as contacts
make the Email column lower case and trim the spaces
put the Name column in proper case
strip everything except digits from the Phone column
remove rows where Email does not contain "@"
remove duplicates based on Email
sort by Name
save the result to clean_contacts.xlsx
""",
        """\
$contacts = %read_table contacts.csv
update each $row in $contacts:
    $row.Email = %lower (%trim $row.Email)
    $row.Name = %title $row.Name
    $row.Phone = %digits $row.Phone
end
$contacts = each $row in $contacts where "@" in $row.Email
%write clean_contacts.xlsx (%sort (%unique $contacts by="Email") by="Name")
""",
        _contacts,
        _check_contacts,
    ),
    "check": Job(
        """\
start an empty table called results
for each PDF in the invoices folder
    read the PDF and call it text
    infer the supplier, invoice number, total and list of line amounts from the text and call it details
    add up the line amounts in details and call it line sum
    add a row to results with the supplier, invoice number, total, line sum and whether the line sum equals the total
end
save results as invoice_check.xlsx
""",
        """\
$results = []
for each $pdf in %list_files "invoices" "*.pdf":
    $text = %read $pdf
    $bill = infer "Read this invoice: $text" as {supplier: text, number: text, total: number, lines: list of number}
    $bill.sum = %sum $bill.lines
    $bill.agrees = $bill.sum == $bill.total
    %append $results $bill
end
%write invoice_check.xlsx (%drop_columns $results "lines")
""",
        _bills,
        _check_bills,
    ),
    "compare": Job(
        """\
open last_week.xlsx and call it old
open this_week.xlsx and call it new
look up each SKU of new in old and bring back the Price as Old Price
add a column Change which is Price minus Old Price as a percentage of Old Price
keep the rows where Change is more than 5 either way and call them movers
find the rows of old whose SKU is not in new and call them dropped
save movers and dropped as two sheets in changes.xlsx
""",
        """\
$old = %read_table last_week.xlsx
$new = %read_table this_week.xlsx
$new = %lookup $new $old "SKU" fields={"Price": "Old Price"}
$known = each $row in $new where $row.Old_Price != ""
update each $row in $known:
    $row.Change = ($row.Price - $row.Old_Price) / $row.Old_Price * 100
end
$movers = each $row in $known where (%absolute $row.Change) > 5
$found = %compare $old $new "SKU"
%write changes.xlsx {"movers": $movers, "dropped": $found.removed}
""",
        _prices,
        _check_changes,
    ),
}
