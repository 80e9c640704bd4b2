"""Work the studio: in a browser as a person does, or through its requests as its pages do."""

import base64

from openpyxl import load_workbook
from playwright.sync_api import expect

_BOX_OF_TEXT = """(element, text) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && !walker.currentNode.data.includes(text));
  const range = new Range(), start = walker.currentNode.data.indexOf(text);
  range.setStart(walker.currentNode, start);
  range.setEnd(walker.currentNode, start + text.length);
  const [box, own] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
  return [box.left - own.left, box.right - own.left, box.top + box.height / 2 - own.top];
}"""
_OVERFLOWING = """[...document.querySelectorAll("header, nav, main, main div")]
    .filter((element) => element.scrollWidth > element.clientWidth + 1).map((element) => element.outerHTML)"""


def _html_file(name, html):
    return {"name": name, "mimeType": "text/html", "buffer": html.encode()}


class User:
    def __init__(self, page):
        self.page = page
        self.toast = page.locator(".toast")
        self.shop = page.frame_locator("iframe")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()
        self.settle()

    def overflowing(self):
        return self.page.evaluate(_OVERFLOWING)

    def settle(self):
        expect(self.page.locator("body")).not_to_have_attribute("aria-busy", "true")

    def go(self, address):
        self.page.goto(f"{self.page.url.partition('/#')[0].rstrip('/')}/#/{address}")
        self.settle()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def row(self, text):
        return self.page.locator("tbody tr").filter(has_text=text)

    def download(self):
        """The rows of each sheet of the screen's workbook."""
        with self.page.expect_download() as saved:
            self.press("XLSX")
        with saved.value.path().open("rb") as file:
            return {sheet.title: list(sheet.values)[1:] for sheet in load_workbook(file)}

    def begin(self, url):
        self.page.get_by_label("Address of a product page").fill(url)
        self.press("Open page")
        self.shop.locator("body *").first.wait_for(state="attached")

    def begin_with_file(self, html):
        self.page.locator("input[type=file]").set_input_files(_html_file("first.html", html))
        self.shop.locator("body *").first.wait_for(state="attached")

    def add_file(self, html, name="second.html"):
        self.page.get_by_role("button", name="Add page").click()
        self.page.get_by_label("Or a saved page").set_input_files(_html_file(name, html))
        self.page.get_by_role("dialog").get_by_role("button", name="Add page").click()
        expect(self.page.get_by_role("dialog")).to_have_count(0)

    def edit(self, name):
        """Open a saved wrapper from the start page."""
        self.go("wrappers")
        self.page.reload()
        self.press(f"Edit {name}")

    def add_page(self, url):
        self.page.get_by_role("button", name="Add page").click()
        self.page.get_by_role("dialog").get_by_label("Address").fill(url)
        self.page.keyboard.press("Enter")
        self.settle()

    def choose(self, *names):
        for name in names:
            self.page.get_by_role("option", name=name, exact=True).click()
        self.settle()

    def mark(self, selector, *names, text=None, button="left"):
        """Click an element, or a text within it, and choose a field from the menu."""
        if text is None:
            self.shop.locator(selector).click(button=button)
        else:
            left, right, y = self._span(selector, text)
            self.page.mouse.click((left + right) / 2, y, button=button)
        self.choose(*names)

    def drag_over(self, selector, text):
        left, right, y = self._span(selector, text)
        # Playwright's own dragging waits for a timer in every frame, and none fires where scripts are off.
        session, held = self.page.context.new_cdp_session(self.page), {"button": "left", "buttons": 1, "clickCount": 1}
        for kind, x in (
            ("mousePressed", left),
            ("mouseMoved", left + 9),
            ("mouseMoved", right),
            ("mouseReleased", right),
        ):
            session.send("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, **held})

    def field(self, path):
        return self.page.locator(f'.field[data-field="{path}"] > .own')

    def value(self, path):
        return self.field(path).locator(".value")

    def boxes(self, path):
        return self.page.locator(f'.box[data-field="{path}"]')

    def _span(self, selector, text):
        element = self.shop.locator(selector)
        element.scroll_into_view_if_needed()
        box, (left, right, y) = element.bounding_box(), element.evaluate(_BOX_OF_TEXT, text)
        return box["x"] + left, box["x"] + right, box["y"] + y


class Refused(Exception):
    pass


class Api:
    def __init__(self, client):
        self.client = client
        self.draft, self.preview, self.page_id = {"wrapper": {"format": 1}}, None, None

    def ask(self, name, /, **body):
        response = self.client.post(f"/api/{name}", json={"draft": self.draft} | body)
        if response.is_client_error:
            raise Refused(response.json()["detail"])
        answer = response.raise_for_status().json()
        self.draft, self.preview = answer.get("draft", self.draft), answer.get("preview", self.preview)
        self.page_id = answer.get("page") or self.page_id
        return answer

    def upload(self, html, name=None, *, keep_suggestions=False):
        content = base64.b64encode(html.encode() if isinstance(html, str) else html).decode()
        self.ask("open", file_name=name or f"{len(self.draft.get('pages', []))}.html", file=content)
        if self.draft["suggested"] and not keep_suggestions:
            self.ask("set_rules", layout=0, addresses=[[name] for name in self.draft["suggested"]], rules=[])
        return self.page_id

    def click(self, path, *texts, part=None):
        """Click the first node that has each text. As in the browser, a text that is alone means its element."""
        rows = self.ask("page", name=self.page_id)["nodes"]

        def number_of(text):
            number, parent, _ = next(row for row in rows if len(row) == 3 and row[2].strip() == text)
            return number if sum(row[1] == parent for row in rows) > 1 else parent

        clicks = [{"page": self.page_id, "node": number_of(text), "part": part} for text in texts]
        return self.ask("annotate", path=path.split("."), clicks=clicks)

    def record(self, page_id=None):
        return self.preview["pages"][page_id or self.page_id]["records"][0]

    def marked(self, path):
        """The texts that are highlighted for a field, one for each match."""
        rows, field = self.ask("page", name=self.page_id)["nodes"], {"children": self.shown["fields"]}
        for name in path.split("."):
            field = next(child for child in field["children"] if child["name"] == name)

        def text_of(number):
            own = (row[2] for row in rows if row[0] == number and len(row) == 3)
            return "".join([*own, *(text_of(row[0]) for row in rows if row[1] == number)])

        return ["".join(map(text_of, numbers)).strip() for numbers in field["marks"]]

    @property
    def shown(self):
        return self.preview["pages"][self.page_id]
