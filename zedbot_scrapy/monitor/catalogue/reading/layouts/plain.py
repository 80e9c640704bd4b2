"""A plain sheet, and what every platform's layout starts from."""

from collections import Counter
from collections.abc import Iterable, Sequence

from zedbot_scrapy.monitor.catalogue.reading.columns import Columns
from zedbot_scrapy.monitor.catalogue.reading.lines import Line
from zedbot_scrapy.sources.sheets import Row, heading_key
from zedbot_scrapy.store.rows import storable

NOT_ON_SALE = "drafts, or otherwise not on sale"

Rows = Iterable[tuple[Row, Line]]


class Layout:
    """A sheet with one row for each product or variant."""

    platform: str | None = None
    decimal_mark: str | None = None
    """The mark that the platform writes. It counts where the file's amounts show none."""
    makes_ids = False

    def __init__(self, headings: Sequence[str], sample: Sequence[Row]) -> None:
        self.headings = headings
        self.sample = sample
        self.left_out = Counter[str]()
        """The rows that are no products of the catalogue, by what they are."""
        self._places: dict[str, int] = {}
        for column, heading in enumerate(headings):
            self._places.setdefault(heading_key(heading), column)

    def fits(self) -> bool:
        return True

    def columns(self) -> Columns:
        """Return the columns that the platform fixes. An empty list keeps a field from being read."""
        return {}

    def lines(self, rows: Rows) -> list[Line]:
        """Return one whole line for each product or variant that is on sale."""
        return [line for _, line in rows]

    def places(self, *keys: str) -> list[int]:
        """Return the columns that have these headings, which are given as `heading_key` spells them."""
        return [self._places[key] for key in keys if key in self._places]

    def cell(self, row: Row, *keys: str) -> str:
        """Return the cell under the first of these headings that the sheet has."""
        places = self.places(*keys)
        return storable(row.cells[places[0]]) if places else ""

    def present(self, columns: Columns) -> Columns:
        """Leave it to the known headings to find the fields for which the platform's own are missing."""
        return {field: places for field, places in columns.items() if places}


def is_off(text: str) -> bool:
    return text.casefold() in ("0", "false", "no", "falsch", "faux", "falso")


def deepest(paths: Iterable[Sequence[str]]) -> str:
    """Return the first of the longest paths of categories, as in `Tools > Saws`."""
    longest: Sequence[str] = max(paths, key=len, default=())
    return " > ".join(longest)
