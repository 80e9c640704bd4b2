"""The XML parts of an XLSX file, as far as a report needs them.

A large report has two million cells, on which XlsxWriter alone spends more time than the whole report may take.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONSHIPS = f"{_SCHEMAS}/officeDocument/2006/relationships"
NAMESPACES = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_RELATIONSHIPS}"'
_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml"

_LONGEST_TEXT = 32_767
_DAY_ZERO = datetime(1899, 12, 30)
_DAY = timedelta(days=1)
_FIRST_OWN_FORMAT = 164
"""The numbers below are those of the formats that are built in."""
_NEEDS_CARE = re.compile("[&<>\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_x")
# What XML cannot hold is written as _xHHHH_, so a text that reads like that needs its underscore written so.
_NEEDS_A_CODE = re.compile("[\x01-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_UNWRITABLE = re.compile("[\x00\ud800-\udfff]")
_UNSAFE_IN_A_URL = re.compile(r'["<>\\^`{|}\[\]]')


@dataclass(frozen=True, slots=True)
class Style:
    """How a cell looks. Colours are written as RRGGBB."""

    number_format: str = "General"
    colour: str = "000000"
    background: str | None = None
    is_bold: bool = False
    is_italic: bool = False
    is_underlined: bool = False
    is_wrapped: bool = False


@dataclass(frozen=True, slots=True)
class Sheet:
    title: str
    columns: int
    rows: int
    """Without the header."""


def column_letters(place: int) -> str:
    """Return A for 0, and AA for 26."""
    before, last = divmod(place, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def cell_text(text: str) -> str:
    text = text[:_LONGEST_TEXT]
    if not _NEEDS_CARE.search(text):
        return text
    text = _UNWRITABLE.sub("", text)
    return escape(_NEEDS_A_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", text))


def day_number(moment: datetime) -> float:
    return (moment - _DAY_ZERO) / _DAY


def links_part(urls: Sequence[str]) -> str:
    """Return a sheet's relationships, in which the link of each place has the id `rId` and that place, from 1."""
    targets = (_UNSAFE_IN_A_URL.sub(lambda found: quote(found[0]), url).replace("&", "&amp;") for url in urls)
    return _relationships([("hyperlink", f'Target="{target}" TargetMode="External"') for target in targets])


def workbook_parts(sheets: Sequence[Sheet], styles: Sequence[Style]) -> dict[str, str]:
    """Return every part but the sheets' own, by its name in the archive."""
    paths = [f"worksheets/sheet{number}.xml" for number in range(1, len(sheets) + 1)]
    related = [("worksheet", f'Target="{path}"') for path in paths]
    related.append(("styles", 'Target="styles.xml"'))
    return {
        "[Content_Types].xml": _content_types(paths),
        "_rels/.rels": _relationships([("officeDocument", 'Target="xl/workbook.xml"')]),
        "xl/workbook.xml": _workbook(sheets),
        "xl/_rels/workbook.xml.rels": _relationships(related),
        "xl/styles.xml": _styles(styles),
    }


def _relationships(related: Sequence[tuple[str, str]]) -> str:
    entries = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONSHIPS}/{kind}" {target}/>'
        for number, (kind, target) in enumerate(related, 1)
    )
    return f'{DECLARATION}<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{entries}</Relationships>'


def _content_types(sheet_paths: Sequence[str]) -> str:
    kinds = {"workbook.xml": "sheet.main", "styles.xml": "styles"} | dict.fromkeys(sheet_paths, "worksheet")
    parts = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_TYPES}.{kind}+xml"/>' for path, kind in kinds.items()
    )
    return (
        f'{DECLARATION}<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{parts}</Types>'
    )


def _workbook(sheets: Sequence[Sheet]) -> str:
    listed = []
    filters = []
    for place, sheet in enumerate(sheets):
        listed.append(f'<sheet name={quoteattr(sheet.title)} sheetId="{place + 1}" r:id="rId{place + 1}"/>')
        title = escape(sheet.title.replace("'", "''"))
        area = f"'{title}'!$A$1:${column_letters(sheet.columns - 1)}${sheet.rows + 1}"
        filters.append(
            f'<definedName name="_xlnm._FilterDatabase" localSheetId="{place}" hidden="1">{area}</definedName>'
        )
    return (
        f"{DECLARATION}<workbook {NAMESPACES}><bookViews><workbookView/></bookViews>"
        f"<sheets>{''.join(listed)}</sheets><definedNames>{''.join(filters)}</definedNames></workbook>"
    )


def _styles(styles: Sequence[Style]) -> str:
    """Each style has a font of its own, and a fill where it has a background. The first two fills are prescribed."""
    own_formats = sorted({style.number_format for style in styles} - {"General"})
    format_ids = {code: number for number, code in enumerate(own_formats, _FIRST_OWN_FORMAT)}
    formats = [f'<numFmt numFmtId="{number}" formatCode={quoteattr(code)}/>' for code, number in format_ids.items()]
    fills = ['<fill><patternFill patternType="none"/></fill>', '<fill><patternFill patternType="gray125"/></fill>']
    cells = []
    for place, style in enumerate(styles):
        fill_id = 0
        if style.background:
            fill_id = len(fills)
            colour = f'<fgColor rgb="FF{style.background}"/>'
            fills.append(f'<fill><patternFill patternType="solid">{colour}</patternFill></fill>')
        alignment = '<alignment vertical="top" wrapText="1"/>' if style.is_wrapped else ""
        cells.append(
            f'<xf numFmtId="{format_ids.get(style.number_format, 0)}" fontId="{place}" fillId="{fill_id}" borderId="0"'
            f' xfId="0" applyNumberFormat="1" applyFont="1" applyFill="1" applyAlignment="1">{alignment}</xf>'
        )
    lists = [
        _counted("numFmts", formats),
        _counted("fonts", [_font(style) for style in styles]),
        _counted("fills", fills),
        _counted("borders", ["<border><left/><right/><top/><bottom/><diagonal/></border>"]),
        _counted("cellStyleXfs", ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>']),
        _counted("cellXfs", cells),
        _counted("cellStyles", ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
    ]
    return f"{DECLARATION}<styleSheet {NAMESPACES}>{''.join(lists)}</styleSheet>"


def _font(style: Style) -> str:
    marks = {"<b/>": style.is_bold, "<i/>": style.is_italic, "<u/>": style.is_underlined}
    effects = "".join(mark for mark, is_set in marks.items() if is_set)
    return f'<font>{effects}<sz val="11"/><color rgb="FF{style.colour}"/><name val="Calibri"/><family val="2"/></font>'


def _counted(name: str, entries: Sequence[str]) -> str:
    return f'<{name} count="{len(entries)}">{"".join(entries)}</{name}>' if entries else ""
