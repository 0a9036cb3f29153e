import csv

from rapidfuzz import fuzz, process, utils


def read(name):
    with open(name, newline="") as file:
        return list(csv.DictReader(file))


ours, theirs = read("ours.csv"), read("theirs.csv")
names = ([row["name"] for row in rows] for rows in (ours, theirs))
best = process.cdist(*names, scorer=fuzz.ratio, processor=utils.default_process).argmax(1)
print("true" if sum(row["id"] == theirs[at]["id"] for row, at in zip(ours, best, strict=True)) > 9000 else "false")
