"""The time and memory of `zedbot load`, by default at its limit of rows.

python benchmarks/catalogue.py [ROWS]
"""

import csv
import sys
import tempfile
from pathlib import Path

from measure import print_row, run

from zedbot_scrapy import limits

HEADER = (
    "Handle,Title,Body (HTML),Vendor,Type,Option1 Name,Option1 Value,"
    "Variant SKU,Variant Inventory Qty,Variant Price,Cost per item"
)
SIZES = ("S", "M", "L", "XL")


def write_export(path: Path, rows: int, rise: int) -> None:
    """Write a made-up export of Shopify's, with four variants to a product."""
    with path.open("w", newline="", encoding="utf-8") as file:
        file.write(f"{HEADER}\n")
        writer = csv.writer(file)
        for row in range(rows):
            number, place = divmod(row, len(SIZES))
            product = [""] * 5
            if place == 0:
                text = f"<p>Model {number} is knitted from wool. {'It keeps its shape in the wash. ' * 10}</p>"
                product = [f"Jumper {number}", text, f"Brand {number % 500}", "Knitwear", "Size"]
            price = f"{20 + rise + row % 900}.90"
            writer.writerow([f"jumper-{number}", *product, SIZES[place], f"J-{row}", row % 7, price, "9.50"])


def measure(label: str, path: Path) -> None:
    cost = run(path.parent, "zedbot", "load", path, "--currency", "EUR")
    print_row(label, f"{cost.cpu:.0f} s", f"{cost.megabytes:.0f} MB")


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "export.csv"
        write_export(path, rows, rise=0)
        measure(f"The first load of {rows:,} rows", path)
        write_export(path, rows, rise=1)
        measure("Again, with every price changed", path)
        write_export(path, limits.CATALOGUE_ROWS + 1, rise=0)
        measure("One row past the limit", path)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else limits.CATALOGUE_ROWS)
