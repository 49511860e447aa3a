import argparse
import csv
import json
import re
import sys
from typing import Any, NoReturn
from unicodedata import normalize

parser = argparse.ArgumentParser(description="Adds up the sales of each region.")
parser.add_argument("--encoding", default="utf-8-sig", help="The file's encoding")
parser.add_argument("file", nargs="?", help="The columns product, region, units and price; without it, standard input")
options = parser.parse_args()
regions: dict[str, dict[str, Any]] = {}
spellings: dict[str, str] = {}
count = 0


def reject(reason: str) -> NoReturn:
    sys.exit(f"sales_report: bad CSV in {options.file} at line {sales.line_num + 1}: {reason}")


def totals_of(field: str) -> dict[str, Any]:
    name = normalize("NFC", field.strip())
    if name in regions:
        return regions[name]
    key = re.sub(r"[\W_]", "", normalize("NFKC", name).casefold())
    if not name:
        reject("the region is empty; if this is a row of totals, remove it")
    if key in spellings:
        reject(f'the region "{name}" was spelled "{spellings[key]}" before')
    spellings[key] = name
    return regions.setdefault(name, {"units": 0, "revenue": 0.0, "products": []})


def number(row: dict[str, str], column: str) -> float:
    try:
        return float(row[column])
    except (TypeError, ValueError):
        reject(f'the {column} "{row[column]}" is not a plain number, such as 1234.5')


try:
    with open(options.file or 0, encoding=options.encoding, newline="") as file:
        header = file.readline()
        separator = max(",;\t", key=header.count)
        titles = [title.strip().casefold() for title in next(csv.reader([header], delimiter=separator))]
        sales = csv.DictReader(file, titles, delimiter=separator, skipinitialspace=True)
        if missing := {"product", "region", "units", "price"} - set(titles):
            reject(f"the first row must name the columns, but {missing} is not among {titles}")
        for row in sales:
            if not any(row.values()):
                continue
            units, price = number(row, "units"), number(row, "price")
            if not row["units"].isdigit() and (not units.is_integer() or re.search(r"\.\d\d\d$", row["units"])):
                reject(f'the units "{row["units"]}" are not a plain whole number, such as 1200')
            sums = totals_of(row["region"])
            sums["units"] += int(units)
            sums["revenue"] += units * price
            sums["products"].append(row["product"].strip())
            count += 1
except (OSError, ValueError, csv.Error) as fault:
    sys.exit(f"sales_report: {fault}")
print(json.dumps({"sales": count, "regions": regions}, indent=2, ensure_ascii=False))
