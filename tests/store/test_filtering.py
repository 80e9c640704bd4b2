import random

import pytest

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.filters import check_filter
from zedbot_scrapy.store.gaps import Selection, selected_products
from zedbot_scrapy.store.my_products import insert_products, listed_entries
from zedbot_scrapy.values.catalogue import CatalogueEntry
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter

BRANDS = ["Acme", "ACME ", "Örn"]
CATEGORIES = ["Tools", "Tools > Saws", "tools>SAWS > Blades", "Power tools", "Saws", "100%", "1_0%"]
TAGS = ["sale", "Sale", "wholesale", "Größe L", "50%"]


def some(rng, names):
    return tuple(rng.sample(names, rng.choice([0, 0, 1, 2])))


def test_the_query_admits_what_the_filter_admits(database):
    rng = random.Random(1)
    entries = [
        CatalogueEntry(
            id=str(number),
            name="Saw",
            brand=rng.choice([None, *BRANDS]),
            category=rng.choice([None, *CATEGORIES]),
            tags=some(rng, TAGS) or None,
            stock=rng.choice([None, -1, 0, 3, 9]),
            is_in_stock=rng.choice([None, True, False]),
            map=rng.choice([None, 5]),
        )
        for number in range(200)
    ]
    with database.write() as connection:
        insert_products(connection, entries, is_added=False)
    stored = listed_entries(database)
    for _ in range(100):
        only = CatalogueFilter(
            brands=some(rng, BRANDS),
            categories=some(rng, CATEGORIES),
            tags=some(rng, TAGS),
            in_stock=rng.choice([None, True, False]),
            min_stock=rng.choice([None, None, 1]),
            max_stock=rng.choice([None, None, 3]),
            has_map=rng.choice([None, True, False]),
        )
        admitted = [number for number, entry in stored.items() if only.admits(entry)]
        assert selected_products(database, Selection(only=only)) == admitted
    with pytest.raises(ZedBotError, match="has the tag 'whole'"):
        check_filter(database, CatalogueFilter(tags=("whole",)))
