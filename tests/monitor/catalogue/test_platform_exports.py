from decimal import Decimal

import pytest

from tests.market import read_file as read
from zedbot_scrapy import ZedBotError


def shown(file, *fields):
    return [tuple(getattr(product, name) for name in fields) for product in file.products]


def test_shopify():
    file = read(
        "Handle,Title,Vendor,Type,Tags,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Tracker,"
        "Variant Inventory Qty,Variant Inventory Policy,Variant Price,Variant Compare At Price,Image Src,Status\n"
        'tee,Tee,Acme,Shirts,"cotton, new",Size,S,T-S,shopify,0,deny,10.00,15.00,https://cdn.example/1.jpg,active\n'
        "tee,,,,,,M,T,shopify,0,continue,11.00,,,\n"
        "tee,,,,,,L,T,,0,deny,12.00,,,\n"
        "tee,,,,,,,,,,,,,https://cdn.example/2.jpg,\n"
        "jug,Jug,Acme,,,Size,Big,M-1,,,,oops 1 2,,,draft\n"
        "jug,,,,,,Small,J-S,,,,4.00,,,\n"
        "mug,Mug,Acme,,,Title,Default Title,M-1,shopify,4,deny,5.00,,,active\n"
    )
    assert shown(file, "id", "name", "price", "regular_price", "stock", "is_in_stock") == [
        ("T-S", "Tee - S", 10, 15, 0, False),
        ("tee/M", "Tee - M", 11, None, 0, True),
        ("tee/L", "Tee - L", 12, None, None, True),
        ("M-1", "Mug", 5, None, 4, True),
    ]
    inherited = ("Acme", "Shirts", ("cotton", "new"), "https://cdn.example/1.jpg")
    assert shown(file, "brand", "category", "tags", "image")[1] == inherited
    assert file.notes == ["mine.csv: 2 of the rows left out: drafts, or otherwise not on sale."]


def test_shopifys_newer_headings():
    file = read(
        "Title,URL handle,Product category,Published on online store,SKU,Option1 name,Option1 value,Price,"
        "Price / International,Compare-at price,Cost per item\n"
        "Mug,mug,Home > Mugs,TRUE,M-1,Title,Default Title,5.00,7.00,,2.00\n"
        "Jug,jug,,FALSE,J-1,Title,Default Title,5.00,7.00,,2.00\n"
    )
    assert shown(file, "id", "price", "cost", "category") == [("M-1", 5, 2, "Home > Mugs")]


def test_an_export_that_ends_within_a_row_is_refused():
    with pytest.raises(ZedBotError, match="line 2: the file ends within this row"):
        read("Handle,Title,Option1 Value,Variant Price,Status\nmug,Mug,Default Title,1")


@pytest.mark.parametrize(
    "header",
    [
        "ID,Type,SKU,Name,Published,Date sale price ends,Sale price,Regular price,Parent,Brands,"
        "Attribute 1 name,Attribute 1 value(s)",
        "ID,Type,UGS,Nom,Publié,Date de fin de promo,Tarif promo,Tarif régulier,Parent,Marques,"
        "Nom de l’attribut 1,Valeur(s) de l’attribut 1",
        "ID,Típus,Cikkszám,Név,Published,Akciós ár vége,Akciós ár,Normál ár,Szülő,Márka,"
        "1. tulajdonság neve,1. tulajdonság értéke(i)",
    ],
)
def test_woocommerce(header):
    file = read(
        f"""{header}
1,variable,TEE,Tee,1,,,,,Acme,Size,"S, M"
2,variation,,Tee - S,1,2099-05-10 23:59:59,8,10,TEE,,Size,S
3,"variation, virtual",,Tee,1,2020-05-09 23:59:59,8,10,id:1,,Size,M
4,simple,MUG,Mug,1,,,5,,,,
5,simple,JUG,Jug,-1,,,5,,,,
6,grouped,SET,Set,1,,,,,,,
"""
    )
    assert shown(file, "id", "name", "brand", "price") == [
        ("2", "Tee - S", "Acme", 8),
        ("3", "Tee - M", "Acme", 10),
        ("4", "Mug", None, 5),
    ]
    assert [entry.sku for entry in file.entries] == [None, None, "MUG"]


def test_woocommerces_whole_export_is_read_in_a_language_of_which_no_word_is_known():
    headings = ["ID", *(f"სვეტი {letter}" for letter in "აბგდევზთიკლმნოპჟრსტუფქღყშჩცძწჭხჯჰaqz")]
    headings[19:23] = ["წონა (kg)", "სიგრძე (cm)", "სიგანე (cm)", "სიმაღლე (cm)"]
    cells = {0: "7", 1: "simple", 2: "S-7", 3: "4006381333931", 4: "Saw", 5: "1", 7: "visible", 14: "1", 15: "6"}
    cells |= {11: "2020-01-31 12:00:00", 25: "8", 26: "10", 27: '"Tools, Tools > Saws"'}
    row = [cells.get(column, "") for column in range(len(headings))]
    file = read(f"{','.join(headings)}\n{','.join(row)}\n")
    assert shown(file, "id", "name", "gtin", "price", "stock", "category") == [
        ("7", "Saw", "4006381333931", 10, 6, "Tools > Saws")
    ]


def test_magento():
    file = read(
        "sku,store_view_code,product_type,categories,name,product_online,price,special_price,special_price_from_date,"
        "special_price_to_date,map_price,additional_attributes,qty,is_in_stock,configurable_variations\n"
        'T-S,,simple,,Tee S,1,20.000000,15.000000,11/20/21,11/30/21,18,"cost=7.5,manufacturer=Acme, Inc",3.0000,1,\n'
        "T-S,fr,simple,,Maillot S,,25.000000,,,,,,,,\n"
        'T,,configurable,"Default Category/Men,Default Category/Men/Tees",Tee,1,,,,,,,0,1,"sku=T-S,size=S"\n'
        "K,,simple,,Kettle,1,12.500000,9.000000,1/2/20,,,,0.0000,0,\n"
        "B,,bundle,,Box,1,100,80,,,,,0,1,\n"
        "O,,simple,,Old,2,5,,,,,,0,0,\n"
    )
    assert shown(file, "id", "price", "is_in_stock") == [("T-S", 20, True), ("K", 9, False), ("B", 100, True)]
    assert shown(file, "brand", "cost", "map", "category", "stock")[0] == ("Acme, Inc", 7.5, 18, "Men > Tees", 3)


def test_prestashop():
    file = read(
        "Product ID;Active (0/1);Name *;Categories (x,y,z...);Price tax excluded;Tax rules ID;Wholesale price;"
        "Discount amount;Discount percent;Discount from (yyyy-mm-dd);Discount to (yyyy-mm-dd);Reference #;Unit price\n"
        "1;1;Tea;Home,Drinks;6;1;3.2;;;;;T-1;24\n"
        "2;1;Pot;;19.99;1;;;10;2020-01-01;2099-01-01;P-1;\n"
        "3;1;Cup;;10;0;;2;;2020-01-01;2020-02-01;C-1;\n"
        "4;1;Tin;;10;1;;2;;;;N-1;\n"
        "5;0;Old;;10;1;;;;;;O-1;\n"
    )
    assert shown(file, "id", "price") == [("1", 6), ("2", Decimal("17.99")), ("3", 10), ("4", 10)]
    assert shown(file, "cost", "category")[0] == (Decimal("3.2"), "Drinks")
    assert file.is_without_tax
    assert "the discount may include it" in file.notes[-1]


def test_wixs_older_export():
    file = read(
        "handleId,fieldType,name,collection,sku,price,surcharge,visible,discountMode,discountValue,inventory,"
        "productOptionDescription1,brand\n"
        "p1,Product,Tee,Shirts;New,,20.0,,true,PERCENT,10.0,InStock,S;L;XL,Acme\n"
        "p1,Variant,,,T-S,,-2.0,true,,,4,S,\n"
        "p1,Variant,,,,,5.0,true,,,OutOfStock,L,\n"
        "p1,Variant,,,T-XL,,,false,,,1,XL,\n"
        "p2,Product,Mug,,M-1,8.0,,true,AMOUNT,0.0,InStock,,\n"
    )
    assert shown(file, "id", "name", "price", "is_in_stock", "category") == [
        ("T-S", "Tee - S", Decimal("16.20"), True, "Shirts"),
        ("p1/L", "Tee - L", Decimal("22.50"), False, "Shirts"),
        ("M-1", "Mug", 8, True, None),
    ]


def test_wixs_newer_export():
    file = read(
        "handle,fieldType,name,visible,media,price,strikethroughPrice,inventory,sku,productOptionChoices1\n"
        "mug,PRODUCT,Mug,TRUE,,30,,,,#FFFFFF:White;#000000:Black\n"
        "mug,VARIANT,,,,30,35,6,M-W,#FFFFFF:White\n"
        "mug,VARIANT,,,,32,,OUT_OF_STOCK,M-B,Black\n"
        "mug,MEDIA,,,a.jpg,,,,,\n"
    )
    assert shown(file, "name", "price", "regular_price", "is_in_stock") == [
        ("Mug - White", 30, 35, True),
        ("Mug - Black", 32, None, False),
    ]
