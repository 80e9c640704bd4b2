import gzip
import io
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from openpyxl import Workbook

from zedbot_scrapy import ZedBotError, limits
from zedbot_scrapy.sources.sheets import heading_key, open_sheet


def known(cells):
    return len({"name", "price", "url"} & set(map(heading_key, cells)))


def read(content, score=known, **options):
    with open_sheet(io.BytesIO(content), score, name="in.csv", **options) as sheet:
        return sheet, list(sheet.rows())


def saved(workbook):
    workbook.save(stream := io.BytesIO())
    return stream.getvalue()


def workbook_of(*rows):
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('name,price\nKäsi,"9,50"\n'.encode(), 2),
        ("\ufeffNAME;Price *\r\nKäsi;9,50\r\n".encode(), 2),
        ("name\tprice\rKäsi\t9,50".encode("utf-16"), 2),
        ("sep=;\nname;price\n;\nKäsi;9,50;;\n\n".encode(), 4),
        ('Price list, "May\n\n "Name" , price\n Käsi , "9,50" \n'.encode(), 4),
        ("name|price\nName|Price\nKäsi|'9,50\n".encode(), 3),
        ('"name\n";price\nKäsi;="9,50"\n'.encode(), 3),
        (gzip.compress("name;price\nKäsi;9,50\n".encode()), 2),
        (saved(workbook_of(["Price list"], [], [" Name", "PRICE"], [], ["Käsi ", "9,50", "a remark"])), 5),
    ],
    ids=range(9),
)
def test_a_table_reads_the_same_however_it_was_saved(content, line):
    sheet, rows = read(content)
    assert [heading_key(cell) for cell in sheet.header.cells] == ["name", "price"]
    assert [(row.line, row.cells) for row in rows] == [(line, ["Käsi", "9,50"])]


def test_another_encoding_is_named():
    content = "name,price\nKäsi,1".encode("cp1252")
    with pytest.raises(ZedBotError, match=r"in\.csv: the file is not UTF-8.*name its encoding"):
        read(content)
    assert read(content, encoding="windows-1252")[1][0].cells == ["Käsi", "1"]
    with pytest.raises(ZedBotError, match="'klingon' is unknown"):
        read(content, encoding="klingon")


def test_lines_are_counted_past_cells_with_line_breaks():
    rows = read(b'name,price\n"Saw\n12"" long",1\nAxe\n5" nail,2')[1]
    assert [(row.line, *row.cells) for row in rows] == [(2, 'Saw\n12" long', "1"), (4, "Axe", ""), (5, '5" nail', "2")]


def test_a_single_column_keeps_its_commas():
    sheet, rows = read(b"https://a.example/1,2\nhttps://a.example/3,4\n", lambda cells: "://" in "".join(cells))
    assert [row.cells for row in (sheet.header, *rows)] == [["https://a.example/1,2"], ["https://a.example/3,4"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no header row"),
        (b"a,b\n1,2", "no header row"),
        (b"name,price\nSaw,9,50", "line 2: more cells than columns"),
        (b"name,price,brand\nSaw,9,50,\n", "line 2: more cells than columns"),
        (b'name,price\nAxe,1\n"Saw,2\nNail,3\n', "line 3: .* open quote"),
        (b'name,price\n"Saw,2\n5" nail,3\n', "line 2: .* open quote"),
        (b'name,price\nSaw,"2\n', "line 2: .* open quote"),
        (gzip.compress(b"name,price\nSaw,2\n")[:-6], "cut short"),
        (b"\xd0\xcf\x11\xe0", "XLS workbook"),
        (saved(workbook_of(["name"]))[:-200], "damaged"),
    ],
    ids=range(10),
)
def test_a_fault_is_named(content, message):
    with pytest.raises(ZedBotError, match=message):
        read(content)


def test_a_missing_file_is_named():
    with pytest.raises(ZedBotError, match=r"gone\.csv: No such file"), open_sheet(Path("gone.csv"), known):
        pass


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("DATA_FILE_BYTES", b"name\n" + b"Saw\n" * 30, "larger than the limit"),
        ("DATA_FILE_ENTRIES", b"name\n" + b"Saw\n" * 101, "more rows"),
        ("DATA_ENTRY_BYTES", b"name\n" + b"a" * 200, "a line is longer"),
        ("DATA_ENTRY_BYTES", gzip.compress(b"name\n" + b"\n" * 200_000), "times its size"),
        ("WORKBOOK_BYTES", saved(workbook_of(["name"])), "unpacks to more"),
    ],
    ids=range(5),
)
def test_limits(monkeypatch, limit, content, message):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(ZedBotError, match=message):
        read(content)


def test_a_workbooks_numbers_and_dates_become_text():
    workbook = workbook_of(["name", *"abcde"], [4006381333931, 0.1 + 0.2, 123, datetime(2026, 5, 1), 10**17 + 1, "1.5"])
    workbook.active["C2"].number_format = "00000"
    (row,) = read(saved(workbook))[1]
    assert row.cells == ["4006381333931", "0.3", "00123", "2026-05-01", "1E+17", "1.5"]
    assert row.numbers == {0, 1, 2, 4}


def test_hyperlinks():
    workbook = workbook_of(["name", "url"], ["Saw", "here"], ["Axe", '=HYPERLINK("https://a.example/axe","there")'])
    workbook.active["B2"].hyperlink = "https://a.example/saw"
    rows = read(saved(workbook), links=True)[1]
    assert [row.links for row in rows] == [{1: "https://a.example/saw"}, {1: "https://a.example/axe"}]


def test_the_first_visible_worksheet_with_a_header_is_read():
    workbook = workbook_of(["Read me"])
    for title in ("Old", "Tools", "Toys"):
        workbook.create_sheet(title).append(["name"])
        workbook[title].append([title])
    workbook["Old"].sheet_state = "hidden"
    sheet, rows = read(content := saved(workbook))
    assert (sheet.where(rows[0]), sheet.other_worksheets) == ("in.csv, sheet 'Tools', line 2", ("Toys",))
    assert read(content, worksheet="toys")[1][0].cells == ["Toys"]
    with pytest.raises(ZedBotError, match="no sheet is named 'Games'"):
        read(content, worksheet="Games")


def test_a_first_sheet_of_notes_is_passed_over():
    workbook = workbook_of(["Notes on this list"], ["Price", "is what the customer pays"])
    workbook.create_sheet("Tools").append(["name", "price"])
    workbook["Tools"].append(["Saw", 5])
    assert read(saved(workbook))[1][0].cells == ["Saw", "5"]


def test_a_workbooks_escaped_line_break_is_a_line_break():
    (row,) = read(saved(workbook_of(["name"], ["Saw_x000D_\nwith case_x000D_"])))[1]
    assert row.cells == ["Saw\nwith case"]


def test_the_apostrophe_of_a_year_stays():
    assert [row.cells for row in read(b"name\n'90s jacket\n'0090\n")[1]] == [["'90s jacket"], ["0090"]]


def test_a_workbook_that_understates_its_size_loses_no_row():
    source, target = zipfile.ZipFile(io.BytesIO(saved(workbook_of(["name"], ["Saw"], ["Axe"])))), io.BytesIO()
    assert b'ref="A1:A3"' in source.read("xl/worksheets/sheet1.xml")
    with zipfile.ZipFile(target, "w") as copy:
        for member in source.namelist():
            copy.writestr(member, source.read(member).replace(b'ref="A1:A3"', b'ref="A1:A1"'))
    assert len(read(target.getvalue())[1]) == 2
