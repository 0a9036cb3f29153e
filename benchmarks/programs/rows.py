import csv


def read(name):
    with open(name, newline="") as file:
        return [row | {"id": int(row["id"]), "amount": float(row["amount"])} for row in csv.DictReader(file)]


invoices, payments = read("invoices.csv"), read("payments.csv")
big = [row for row in invoices if row["amount"] > 500 and row["status"] != "void"]
totals = {}
for row in invoices:
    total = totals.setdefault(row["customer"], {"customer": row["customer"], "count": 0, "amount": 0})
    total["count"] += 1
    total["amount"] += row["amount"]
unclaimed = {row["id"]: row for row in payments}
matched, left_only = [], []
for row in invoices:
    if paid := unclaimed.pop(row["id"], None):
        matched.append(row | {f"{name} 2" if name in row else name: cell for name, cell in paid.items()})
    else:
        left_only.append(row)
print(len(big), round(next(iter(totals.values()))["amount"]), len(matched), len(unclaimed), sep="\n")
