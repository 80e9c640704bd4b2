"""Today, the settings and a shop's settings, in real Chromium."""

import io
import re

from openpyxl import Workbook
from playwright.sync_api import expect

from tests.market import GOODS, NORTH, SOUTH, crawl, offer, write_catalogue
from tests.monitor.alerts.conftest import mailbox  # noqa: F401
from tests.nights import night, run_command
from tests.serving import PASSWORD, Team
from tests.studio import first_day
from tests.studio.accessibility import serious_findings
from tests.studio.first_day import submit, type_in
from zedbot_scrapy.configuration import read_configuration
from zedbot_scrapy.demo.server import Reply
from zedbot_scrapy.operations.accounts.users import invite_first_admin

PHONE = {"width": 390, "height": 800}


def assert_fit_to_use(user):
    """The screen fits a phone, and axe-core finds nothing serious."""
    size = user.page.viewport_size
    user.page.set_viewport_size(PHONE)
    expect(user.page.locator(".loading")).to_have_count(0)
    assert serious_findings(user.page) == [], user.page.url
    assert user.overflowing() == [], user.page.url
    user.page.set_viewport_size(size)


def visit(user, address, title):
    user.go(address)
    expect(user.page.locator("h1")).to_contain_text(title)


def test_a_team_goes_from_nothing_to_a_night_a_mail_and_a_file_of_prices(user, workspace, shop, mailbox, monkeypatch):  # noqa: F811
    page = user.page
    monkeypatch.setenv("ZEDBOT_GUARDED", "1")
    workspace.configuration = read_configuration()

    def look(_name=None):
        assert_fit_to_use(user)

    with Team(workspace) as team:
        first_day.make_first_admin(user, f"{team.url}/#/first-admin?key={invite_first_admin(workspace)}")
        look()
        first_day.load_catalogue(user, look)
        first_day.add_competitor(user, look, shop)
        first_day.set_schedule(user, look, "03:00")
        first_day.set_up_mail(user, look, re.search(r":(\d+)", mailbox.url)[1])

        shop.products[1].price -= 8
        user.follow("Schedule")
        expect(page.locator("main")).to_contain_text("Every night at 03:00")
        user.press("Run the night now")
        expect(user.row("Kim")).to_contain_text("Done")
        look()
        assert shop.products[1].name in mailbox.messages[-1].get_body(["plain"]).get_content()
        user.row("Kim").get_by_role("link").click()
        user.press("Show the log")
        expect(page.get_by_role("dialog")).to_contain_text("sent a digest")
        look()
        visit(user, "today", "Today")
        expect(page.locator("main")).not_to_contain_text("First steps")
        expect(user.row(shop.products[1].name)).to_contain_text(f"→ {shop.products[1].price} EUR")
        look()
        assert "A-1" in first_day.accept_prices(user)

        first_day.add_viewer(user, look, "Sam")
        look()
        user.follow("Backups")
        user.press("Back up now")
        expect(page.locator("tbody tr")).to_have_count(2)
        look()
        user.press("Log out")

        first_day.log_in(user, "Sam")
        expect(page.locator(".key-figures")).to_be_visible()
        usable = {
            ("today", "Today"): [],
            ("catalogue", "Catalogue"): [],
            ("terms", "Terms"): [],
            ("shops", "Shops"): [],
            ("shop?id=1", "127.0.0.1"): [],
            ("night?id=1", "Night of"): [],
            ("schedule", "Schedule"): [],
            ("alerts", "Alerts"): ["Preview"],
        }
        for (address, title), buttons in usable.items():
            visit(user, address, title)
            expect(page.locator("main :is(button, input, a.button[href*=channels])")).to_have_text(buttons)
        expect(page.locator(".section-tabs a")).to_have_text(["Schedule", "Alerts", "My login", "API"])
        visit(user, "users", "This page is not open to you")

        visit(user, "account", "My login")
        user.press("New token…")
        type_in(user, label="Spreadsheet")
        submit(user, "Make token")
        program = team.stranger(Authorization=f"Bearer {page.locator('pre').inner_text()}")
        assert program.get("/session").json()["name"] == "Sam"
        user.press("Close")
        look()
        user.press("Revoke Spreadsheet")
        submit(user, "Revoke token")
        assert program.get("/session").status_code == 401
        user.press("Change password…")
        type_in(user, old_password=PASSWORD, password="another long one", repeated="another long one")
        submit(user, "Change password")
        assert team.stranger().post("/session", json={"name": "Sam", "password": "another long one"}).is_success


def test_today_leads_to_a_shop_which_is_named_paused_and_removed_by_keyboard(user, capfd):
    page = user.page
    run_command(capfd, "load", write_catalogue({1: 100, 2: 10}))
    for price in ("105.00", "94.50"):
        crawl(NORTH, offer(NORTH, 1, price), offer(NORTH, 2, "11.00"))
    crawl(SOUTH, offer(SOUTH, 1, "120.00"))
    night([], {f"{SOUTH}/p/{number}": (503, None) for number in range(100, 120)}, shop=SOUTH, wrapper="south")
    run_command(capfd, "match")
    page.reload()
    expect(page.locator("h1")).to_be_focused()
    expect(page.locator(".key-figures")).to_contain_text("Undercut 1 of 2 products")
    expect(user.row(GOODS[1])).to_contain_text("−10.0%105.00 → 94.50 EUR100.00 EURUndercut")
    expect(page.locator(".entries li")).to_contain_text(["Unreachable"])
    user.press("Hide")
    expect(page.locator("main")).not_to_contain_text("First steps")

    page.locator(".entries a").press("Enter")
    expect(page.locator("main")).to_contain_text("could not be fetched")
    expect(page.locator("main")).not_to_contain_text("accept the run")
    user.button("Settings…").press("Enter")
    page.keyboard.type("South & Sons")
    page.keyboard.press("Tab")
    page.keyboard.type("2.5")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert_fit_to_use(user)
    page.get_by_label("Name").press("Enter")
    expect(page.locator(".facts")).to_contain_text("Only my productsNightsTue, Wed, Thu, Fri, Sat, SunDelay2.5 s")
    expect(user.button("Settings…")).to_be_focused()
    page.keyboard.press("Enter")
    page.get_by_label("Paused").check()
    submit(user, "Save")
    expect(page.locator("h1")).to_have_text("South & SonsPaused")
    assert_fit_to_use(user)

    user.button("Remove…").press("Enter")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.press("Enter")
    submit(user, "Remove shop")
    expect(user.toast).to_contain_text("South & Sons is removed")
    expect(page.locator("tbody a")).to_have_text(["north.test"])
    for address in ("shops", "products", "product?id=1", "changes", "terms"):
        user.go(address)
        expect(page.locator(".card").first).to_be_visible()
        assert_fit_to_use(user)


def test_a_catalogue_comes_from_a_workbook_with_notes_and_from_an_address_that_is_cut_short(user, shop):
    page = user.page
    rows = [("id", "name", "price", "currency")] + [(f"A{n}", f"Lamp {n}", "10.00", "EUR") for n in range(60)]
    workbook = Workbook()
    workbook.active.append(["Read me first", "Prices are valid until May"])
    workbook.active.append(["Name", "Ask the office before you change it"])
    products = workbook.create_sheet("Range")
    for row in rows:
        products.append(row)
    stream = io.BytesIO()
    workbook.save(stream)
    visit(user, "catalogue", "Catalogue")
    file = {"name": "range.xlsx", "mimeType": "application/zip", "buffer": stream.getvalue()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_label("Column of ID")).to_contain_text("id: A0")
    expect(page.locator("main")).not_to_contain_text("Read me first")

    shop.intercept = lambda *_: Reply("\n".join(map(",".join, rows)), content_type="text/csv")
    user.press("From an address…")
    type_in(user, url=f"{shop.url}/feed.csv")
    submit(user, "Read it")
    expect(page.get_by_role("status")).to_contain_text("60 new")
    user.press("Load")
    expect(user.toast).to_contain_text("read again each night")

    del rows[6:]
    visit(user, "catalogue", "Catalogue")
    user.press("Reload now")
    expect(page.get_by_role("dialog")).to_contain_text("lacks 55 of your 60 products")
    submit(user, "Set them aside")
    expect(page.locator("h2").first).to_contain_text("5 products from")
    assert_fit_to_use(user)
    page.get_by_role("button", name="Stop reloading").click()
    expect(user.button("Reload now")).to_have_count(0)
