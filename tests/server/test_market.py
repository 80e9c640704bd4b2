import io
from pathlib import Path

import openpyxl

from tests.market import NORTH, crawl, offer, write_range
from tests.nights import run_command


def test_a_viewer_reads_the_market_in_pages_and_as_workbooks(viewer, capfd):
    assert viewer.get("/today").json()["figures"] is None
    run_command(capfd, "load", Path(write_range({1: 100, 2: 100}, lowest=90)))
    crawl(NORTH, offer(NORTH, 1, "80.00"), offer(NORTH, 2, "85.00"))
    run_command(capfd, "match")

    first = viewer.get("/market/breaches", params={"limit": 1}).json()
    second = viewer.get("/market/breaches", params={"cursor": first["next"]}).json()
    assert [page["items"][0]["advertised"] for page in (first, second)] == ["80.00", "85.00"]
    assert (first["total"], second["next"]) == (2, None)
    assert first["items"][0]["since"].endswith("+00:00")
    assert viewer.get("/market/breaches", params={"tag": "odd"}).json()["total"] == 1
    [shop] = viewer.get("/market/indexes").json()["items"]
    trend = viewer.get("/market/trend", params={"by": "competitor", "key": shop["index"]["key"]}).json()
    assert [day["value"] for day in trend["items"]] == [121.3]
    assert viewer.get("/today").json()["figures"]["undercut"] == 2
    for path, sheet in (("/market/workbook", "Breaches"), ("/market/history", "History")):
        book = openpyxl.load_workbook(io.BytesIO(viewer.get(path, params={"brand": "nivea"}).content))
        assert (book[sheet]["A2"].value, book["Notes"]["B2"].value) == ("A2", "Limited to the brand nivea.")
