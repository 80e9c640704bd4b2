"""The steps of a team's first day, each as a person takes it in a browser."""

import re

from playwright.sync_api import expect

from tests.serving import PASSWORD
from zedbot_scrapy.demo.competition import my_catalogue


def type_in(user, **texts):
    """Fill the controls that have these names."""
    for name, text in texts.items():
        user.page.locator(f"dialog[open] [name={name}]").fill(str(text))


def submit(user, button):
    dialog = user.page.get_by_role("dialog").filter(has=user.button(button))
    dialog.get_by_role("button", name=button, exact=True).click()
    expect(dialog).to_have_count(0)


def log_in(user, name):
    user.page.get_by_label("Name").fill(name)
    user.page.get_by_label("Password").fill(PASSWORD)
    user.page.keyboard.press("Enter")
    expect(user.page.locator("#user")).to_contain_text(name)


def make_first_admin(user, link):
    user.page.goto(link)
    user.page.get_by_label("Name").fill("Kim")
    user.page.get_by_label("Password").first.fill(PASSWORD)
    user.page.get_by_label("Password again").fill(PASSWORD)
    user.press("Create admin")
    expect(user.page.locator("main")).to_contain_text("0 of 4 done")


def load_catalogue(user, look):
    rows = [f"{each.id},{each.name},{each.gtin},{each.price},{each.cost},EUR" for each in my_catalogue(6)]
    content = "\n".join(["id,name,gtin,price,cost,currency", *rows]).encode()
    user.press("Load your catalogue")
    user.page.locator("input[type=file]").set_input_files(
        {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
    )
    expect(user.page.get_by_role("status")).to_contain_text("6 new")
    look("columns")
    user.press("Load")
    expect(user.page.locator("main")).to_contain_text("1 of 4 done")


def add_competitor(user, look, shop):
    """It lies on the server's own machine, so it is refused until the admin allows that."""
    page = user.page
    user.press("Add a competitor")
    type_in(user, url=shop.url)
    user.press("Add shop")
    expect(page.get_by_role("dialog")).to_contain_text("no admin has allowed it")
    with page.expect_popup() as opened:
        user.follow("Open Allowed hosts")
    opened.value.get_by_label("Host", exact=True).fill("127.0.0.1")
    opened.value.keyboard.press("Enter")
    expect(opened.value.locator(".entries")).to_contain_text("127.0.0.1")
    opened.value.close()
    submit(user, "Add shop")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"and you have 6.*First crawl: \d+ pages"))
    look("scope")
    submit(user, "Start crawling")
    expect(page.locator(".key-figures")).to_contain_text("Over 6 products")


def set_schedule(user, look, at):
    user.press("Set the time")
    type_in(user, at=at, zone="Atlantis")
    user.press("Save")
    expect(user.page.get_by_role("dialog")).to_contain_text("no time zone")
    look("schedule-dialog")
    type_in(user, zone="UTC")
    submit(user, "Save")


def set_up_mail(user, look, port):
    user.press("Set up the mail")
    type_in(user, to="kim@shop.test", host="127.0.0.1", port=port, **{"from": "zedbot@shop.test"})
    user.page.get_by_label("Encryption").select_option("None")
    look("mail-dialog")
    submit(user, "Save")
    user.follow("Test it")
    user.press("Test Mail")
    expect(user.page.locator(".entries .badge")).to_have_text(["Sent"])
    look("channels")


def accept_prices(user):
    """Return the text of the file for the shop."""
    page = user.page
    user.follow("My prices")
    page.get_by_role("link", name="Prices to set").click()
    user.follow("Add the first rule")
    user.press("Save rule")
    user.follow("Today")
    page.get_by_role("link", name=re.compile(r"\d prices to set")).click()
    page.get_by_role("button", name="Accept all").click()
    page.get_by_role("dialog").locator("button.primary").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    user.follow("File for my shop")
    with page.expect_download() as saved:
        user.press("Download the file")
    return saved.value.path().read_text("utf-8")


def add_viewer(user, look, name):
    user.follow("Settings")
    user.follow("Users")
    user.press("Add a user…")
    type_in(user, name=name, password=PASSWORD)
    look("user-dialog")
    submit(user, "Add user")
    expect(user.page.locator(".entries")).to_contain_text(f"{name} Viewer")
