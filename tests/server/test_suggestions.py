"""Pricing rules, suggestions and import files through the API."""

from pathlib import Path

from tests.market import GOODS, gtin
from zedbot_scrapy.operations.catalogue import load_file
from zedbot_scrapy.operations.suggestions import update_suggestions


def test_only_the_suggestions_that_were_seen_are_accepted_and_written(database_url, market, editor, workspace):
    rule = editor.post("/pricing-rules", json={"aim": "cheapest", "amount": "-0,10"}).json()
    assert (rule["rule"]["amount"], rule["made_by"]) == ("-0.10", "editor")
    assert editor.get("/pricing-rules/preview?aim=cheapest&percent=--1").status_code == 400
    update_suggestions(workspace)
    seen = editor.get("/suggestions?status=open&limit=1").json()
    rest = editor.get("/suggestions", params={"status": "open", "limit": 1, "cursor": seen["next"]}).json()
    assert [each["id"] for each in seen["items"] + rest["items"]] == ["A3", "A1"]

    editor.put(f"/pricing-rules/{rule['id']}", json={"aim": "cheapest"})
    update_suggestions(workspace)
    assert editor.post("/suggestions/accept", json={"version": seen["version"]}).status_code == 409
    version = editor.get("/suggestions").json()["version"]
    assert editor.post("/suggestions/accept", json={"version": version, "brand": ["Sony"]}).json()["prices"] == 1

    assert editor.get("/import-files/google").json()["prices"] == 1
    assert editor.get("/suggestions/1").json()["status"] == "accepted"
    assert "A1\t90.00 EUR" in editor.post("/import-files/google", json={}).json()["content"]
    assert editor.get("/suggestions/1").json()["status"] == "written"


def test_a_loaded_export_with_no_new_price_is_not_taken_for_a_missing_one(market, editor, workspace):
    assert editor.get("/import-files/shopify").json()["code"] == "no-export"
    header = "Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Barcode,Variant Price"
    rows = [f"item-{n},{GOODS[n]},Title,Default Title,A{n},{gtin(n)},100.00" for n in GOODS]
    Path("export.csv").write_text("\n".join([header, *rows]), "utf-8")
    load_file(workspace, Path("export.csv"))
    assert {"platform": "shopify", "has_export": True} in editor.get("/import-files").json()["items"]
    assert editor.get("/import-files/shopify").json() == {"prices": 0, "rows": 0, "held": [], "notes": []}
