"""A sheet's row as the texts of one product, before they are read as values."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from zedbot_scrapy.sources.sheets import Row
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.values.catalogue import ExportRow

# These are taken from their next column where the first is empty.
_FALLING_BACK = frozenset(("image", "brand", "description", "gtin", "category"))
_FROM_PARENT = ("brand", "url", "image", "description", "category", "tags")
_NO_FIELDS: frozenset[str] = frozenset()


@dataclass(slots=True)
class Line:
    """The filled cells of a row, by field. A platform's layout completes them."""

    number: int
    texts: dict[str, str]
    numbers: frozenset[str] = _NO_FIELDS
    """The fields that a workbook holds as numbers."""
    links: tuple[str, ...] = ()
    """Competitors' addresses."""
    sale_doubt: str | None = None
    """Why the row's sale cannot be taken."""
    export: ExportRow | None = None
    """The row's place in its platform's export. Its id and its prices are filled in when they have been read."""

    def inherit(self, parent: "Line", fields: Iterable[str] = _FROM_PARENT) -> None:
        """Take from the product's row what a variant's row leaves empty."""
        for field in fields:
            if field in parent.texts and field not in self.texts:
                self.texts[field] = parent.texts[field]
                if field in parent.numbers:
                    self.numbers |= {field}

    def name_after(self, title: str, options: Sequence[str]) -> None:
        """Name a variant by its product and its options, unless it has a name of its own."""
        if title and self.texts.get("name", title) == title:
            self.texts["name"] = f"{title} - {' / '.join(options)}" if options else title

    def put(self, field: str, text: str) -> None:
        """Set a field's text, or drop the field if the text is empty."""
        if text:
            self.texts[field] = text
        else:
            self.texts.pop(field, None)


def line_of(row: Row, columns: Mapping[str, Sequence[int]]) -> Line:
    line = Line(row.line, {})
    for field, places in columns.items():
        for column in places if field in _FALLING_BACK else places[:1]:
            text = row.cells[column]
            if field in ("url", "image"):
                text = row.links.get(column, text)
            if text:
                line.texts[field] = storable(text)
                if column in row.numbers:
                    line.numbers |= {field}
                break
    return line


def identify_variants(variants: Sequence[tuple[Line, str]]) -> None:
    """Give each line its SKU as its id, or the stand-in beside it where it has none or shares it."""
    uses = Counter(line.texts.get("sku") for line, _ in variants)
    for line, stand_in in variants:
        sku = line.texts.get("sku")
        if "id" not in line.texts:
            line.put("id", sku if sku and uses[sku] == 1 else stand_in)
