from decimal import Decimal

import pytest

from zedbot_scrapy.values.catalogue import CatalogueEntry
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter

PRODUCTS = [
    CatalogueEntry(
        "saw", brand="Ödland  Tools", category="Tools > Saws", tags=("Sale", "new"), stock=9, map=Decimal(5)
    ),
    CatalogueEntry("blade", brand="Acme", category="Tools>Saws>Blades", tags=("sales",), stock=0),
    CatalogueEntry("seesaw", category="Toys > Seesaws", stock=0, is_in_stock=True),
    CatalogueEntry("bare"),
]


@pytest.mark.parametrize(
    ("limits", "admitted"),
    [
        ({}, "saw blade seesaw bare"),
        ({"brands": ("ödland tools", "ACME")}, "saw blade"),
        ({"categories": ("saws",)}, "saw blade"),
        ({"categories": ("Tools > Blades", "Toy")}, ""),
        ({"categories": ("saws >blades", "toys")}, "blade seesaw"),
        ({"tags": ("SALE",)}, "saw"),
        ({"in_stock": True}, "saw seesaw bare"),
        ({"in_stock": False}, "blade"),
        ({"min_stock": 9}, "saw"),
        ({"max_stock": 8}, "blade seesaw"),
        ({"has_map": True}, "saw"),
        ({"has_map": False, "categories": ("Tools",)}, "blade"),
    ],
)
def test_a_product_must_meet_every_limit(limits, admitted):
    chosen = CatalogueFilter(**limits)
    assert [product.id for product in PRODUCTS if chosen.admits(product)] == admitted.split()
    assert chosen.is_empty == (not limits)
