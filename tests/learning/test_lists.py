"""Lists and nested records, learned from one or two entries on one page and read on another."""

import pytest

from zedbot_scrapy import extract, learn

URL = "https://shop.example/p/1"


def carried(lesson, values, other):
    frame = "<nav><ul><li><a href=/>Shop</a><li><a href=/cart>Cart</a></ul><img src=/logo.png></nav><h1>Saw</h1>{}"
    wrapper = learn([{"url": URL, "html": frame.format(lesson), "values": values}])
    return extract(frame.format(other), URL, wrapper, threshold=0)


@pytest.mark.parametrize("known", [1, 2])
def test_images(known):
    def page(names):
        return "<div class=gallery>" + "".join(f"<a href=#><img data-src=/{name}.jpg></a>" for name in names) + "</div>"

    (record,) = carried(page("abc"), {"images": ["/a.jpg", "/b.jpg"][:known]}, page("wxyz"))
    assert record["images"] == [f"https://shop.example/{name}.jpg" for name in "wxyz"]


def test_texts_that_line_breaks_part():
    page = "<p class=features>{}</p>"
    (record,) = carried(page.format("Light<br>Sharp<br>Red"), {"features": ["Light", "Sharp"]}, page.format("A<br>B"))
    assert record["features"] == ["A", "B"]


@pytest.mark.parametrize("known", [1, 2])
@pytest.mark.parametrize(
    ("holder", "row"),
    [
        ("<table class=specs>{}</table>", "<tr><th>{}<td>{}"),
        ("<table class=specs>{}</table>", "<tr><td>{}<td>{}"),
        ("<dl class=specs>{}</dl>", "<dt>{}<dd>{}"),
        ("<ul class=specs>{}</ul>", "<li>{}: {}"),
        ("<p class=specs>{}</p>", "<b>{}</b> {}<br>"),
    ],
)
def test_specification_rows(holder, row, known):
    def page(pairs):
        return holder.format("".join(row.format(*pair) for pair in pairs))

    def entries(pairs):
        return [{"name": name, "value": value} for name, value in pairs]

    lesson = [("Colour", "Red"), ("Length", "40 cm"), ("Handle", "Ash")]
    other = [("Weight", "2 kg net"), ("Blade type", "Steel"), ("Colour", "Dark blue")]
    (record,) = carried(page(lesson), {"attributes": entries(lesson[:known])}, page(other))
    assert record["attributes"] == entries(other)


def test_rows_share_their_groups_heading():
    def page(groups):
        rows = {name: "".join(f"<tr><td>{key}<td>{key}1" for key in keys) for name, keys in groups.items()}
        return "<table class=specs>" + "".join(f"<thead><tr><td>{n}<tbody>{r}" for n, r in rows.items()) + "</table>"

    def entry(group, name):
        return {"group": group, "name": name, "value": f"{name}1"}

    lesson = {"attributes": [entry("Size", "Len"), entry("Power", "Volt")]}
    (record,) = carried(page({"Size": ["Len"], "Power": ["Volt"]}), lesson, page({"Body": ["Hue", "Mass"]}))
    assert record["attributes"] == [entry("Body", "Hue"), entry("Body", "Mass")]


def test_a_missing_value_in_flat_stores_shifts_nothing():
    lesson = "<div id=stores><h3>Quay</h3>Dock 4<p>3 left</p><h3>Mill</h3>Lane 7<p>8 left</p></div>"
    other = "<div id=stores><h3>North</h3>Hill 1<h3>South</h3><p>2 left</p><h3>East</h3>Bay 9<p>0 left</p></div>"
    (record,) = carried(lesson, {"stores": [{"name": "Quay", "address": "Dock 4", "stock": 3}]}, other)
    assert record["stores"] == [
        {"name": "North", "address": "Hill 1"},
        {"name": "South", "stock": 2, "availability": "InStock"},
        {"name": "East", "address": "Bay 9", "stock": 0, "availability": "OutOfStock"},
    ]


def test_a_nested_record():
    page = "<p class=stars><b class=mean>{}</b> from <i class=votes>{}</i> votes</p>"
    (record,) = carried(page.format(4.5, 12), {"rating": {"value": 4.5, "count": 12}}, page.format(3, 7))
    assert record["rating"] == {"value": 3, "count": 7}


def test_tiles_on_a_listing():
    def page(tiles):
        tile = "<li class=tile><a href=/{0}>{0}</a><span class=cost>{1}</span></li>"
        return f"<ul class=tiles>{''.join(tile.format(*entry) for entry in tiles)}</ul>"

    lesson = page([("Axe", "$5.00"), ("Adze", "$6.00"), ("Awl", "$7.00")])
    records = carried(lesson, [{"name": "Axe", "price": "5", "url": "/Axe"}], page([("File", ""), ("Rasp", "$2.00")]))
    assert [(record["name"], record.get("price"), record["url"]) for record in records] == [
        ("File", None, "https://shop.example/File"),
        ("Rasp", "2.00", "https://shop.example/Rasp"),
    ]
