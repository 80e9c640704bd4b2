"""Google's product data as a table."""

from zedbot_scrapy.monitor.catalogue.reading.layouts.plain import Layout, Rows
from zedbot_scrapy.monitor.catalogue.reading.lines import Line
from zedbot_scrapy.values.catalogue import ExportRow, Platform


class Google(Layout):
    platform = "Google Merchant Center"

    def fits(self) -> bool:
        required = ("id", "title", "link", "price")
        return len(self.places(*required)) == len(required)

    def lines(self, rows: Rows) -> list[Line]:
        lines = []
        for row, line in rows:
            line.export = google_row(self.cell(row, "id"), self.cell(row, "itemgroupid"))
            lines.append(line)
        return lines


def google_row(item_id: str, group_id: str) -> ExportRow:
    product = f"group {group_id}" if group_id else f"item {item_id}"
    return ExportRow(Platform.GOOGLE, product, platform_id=item_id)
