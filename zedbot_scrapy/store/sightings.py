"""What a run's listings, sitemaps and endpoints said of products, as it is stored with each of their links."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, select

from zedbot_scrapy.learning.tiles import TileSample
from zedbot_scrapy.sources.sightings import Sighting
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.rows import in_batches
from zedbot_scrapy.store.tables.crawls import links

_PAGES_AT_ONCE = 4
"""Each has a whole listing's or sitemap's entries."""


@dataclass(frozen=True, slots=True)
class SightedPage:
    """The sightings that one fetch gave."""

    key: int
    group: int
    sightings: Sequence[Sighting]


def sightings_to_json(sightings: Sequence[Sighting], samples: Sequence[TileSample]) -> dict[str, Any]:
    return {"sightings": [sighting.to_json() for sighting in sightings], "samples": samples}


def finds_to_json(finds: dict[str, Any]) -> dict[str, Any]:
    """A targeted run stores what it found in place of sightings."""
    return {"finds": finds}


def run_finds(database: Database, run_id: int) -> Iterator[dict[str, Any]]:
    for row in _rows(database, run_id):
        if "finds" in row.sightings:
            yield row.sightings["finds"]


def run_sightings(database: Database, run_id: int) -> Iterator[SightedPage]:
    for row in _rows(database, run_id):
        sightings = [Sighting.from_json(values, row.fetched_at) for values in row.sightings.get("sightings", ())]
        yield SightedPage(row.key, row.group_key, sightings)


def run_tile_samples(database: Database, run_id: int) -> Iterator[TileSample]:
    for row in _rows(database, run_id):
        yield from map(TileSample._make, row.sightings.get("samples", ()))


def _rows(database: Database, run_id: int) -> Iterator[Row[Any]]:
    query = select(*links.c["number", "key", "group_key", "fetched_at", "sightings"])
    query = query.where(links.c.run_id == run_id, links.c.sightings.is_not(None))
    for batch in in_batches(database, query, links.c.number, size=_PAGES_AT_ONCE):
        yield from batch
