"""A pricing manager's screens, in real Chromium."""

import re

from playwright.sync_api import expect

from tests.market import GOODS, NORTH, SOUTH, crawl, gtin, offer, write_catalogue
from tests.nights import Receiver, night, run_command
from zedbot_scrapy.configuration import read_configuration
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.match_lists import MatchFilter, count_candidates
from zedbot_scrapy.store.watching import MatchStatus


def choose_file(user, text, encoding="utf-8"):
    file = {"name": "März.csv", "mimeType": "text/csv", "buffer": text.encode(encoding)}
    user.page.locator(".card input[type=file]").set_input_files(file)


def decided():
    with Database() as database:
        return {
            str(status): count
            for status, count in count_candidates(database, MatchFilter(list(MatchStatus))).items()
            if count
        }


def test_a_catalogue_is_loaded_once_its_encoding_columns_and_decimal_mark_are_confirmed(user):
    page, alert = user.page, user.page.get_by_role("alert")
    crawl(NORTH, offer(NORTH, 1, "1200.00"))
    user.follow("My prices")
    user.follow("Load your catalogue")
    choose_file(user, f"Preisliste März\nKey;Thing;EAN;Preis\nA1;{GOODS[1]};{gtin(1)};1.500\nA2;<b>Säge;12;9", "cp1252")
    expect(alert).to_have_text("März.csv: the file is not UTF-8. Choose its encoding below, or save it as CSV UTF-8.")
    page.get_by_label("Encoding").select_option("windows-1252")
    expect(alert).to_contain_text("Choose the decimal mark")
    expect(user.button("Load")).to_be_disabled()
    page.get_by_label("Decimal mark").select_option(",")
    page.get_by_label("Column of Name").select_option(f"Thing: {GOODS[1]}")
    expect(alert).to_have_text(re.compile(r"line 2: no column is known as the id\..* Choose the column of ID below"))
    page.get_by_label("Column of ID").select_option("Key: A1")
    expect(user.row("GTIN").first).to_contain_text(f"1 of 2{gtin(1)}")
    expect(page.locator("main")).to_contain_text("line 4: EAN '12' is left out")
    user.press("Load")
    expect(page.locator(".standings")).to_be_visible()
    expect(user.row("Sony")).to_contain_text("1500.00 EUR+20.0%2 of 21200.00north")
    expect(user.row("A2")).to_contain_text("<b>Säge")

    user.follow("Catalogue")
    choose_file(user, f"Key;Thing;EAN;Preis\nA1;{GOODS[1]};{gtin(1)};1.100")
    expect(page.get_by_role("status")).to_contain_text("1 loaded product that this file lacks will be set aside")
    page.get_by_label("only a part").check()
    expect(page.get_by_role("status")).to_have_text("0 new, 1 changed, 0 unchanged.")
    user.press("Load")
    expect(page.locator(".standings button")).to_have_text([re.compile(f" {n}$") for n in (0, 0, 1, 1)])


def test_matches_are_reviewed_by_keyboard(user, shop, capfd):
    page, theirs = user.page, user.page.get_by_role("region", name="demo")
    picture = f"{shop.url}/images/1-1.svg"
    offers = (offer(shop.url, n, "80.00", name=f"{GOODS[n]}, 2 pcs", gtin=None, main_image=picture) for n in (1, 3, 4))
    night(offers, shop=shop.url)
    run_command(capfd, "load", write_catalogue({1: 100, 3: 100, 4: 100}))
    run_command(capfd, "match")
    user.go("review")
    expect(page.get_by_role("status")).to_have_text("1 of 3")
    expect(theirs.locator("mark")).to_have_text(["2", "pcs"])
    expect(page.locator(".reason")).to_contain_text("likely")
    expect(theirs.locator("dt")).to_contain_text(["SKU"])
    expect(theirs.frame_locator("iframe").locator("img")).not_to_have_js_property("naturalWidth", 0)
    first = theirs.locator("h2").inner_text()

    for key, last in (("s", "Skipped"), ("y", "Confirmed"), ("n", "Rejected")):
        page.keyboard.press(key)
        expect(page.locator(".last")).to_contain_text(last)
    expect(page.locator(".empty")).to_contain_text("You skipped 1 pair")
    assert decided() == {"review": 1, "confirmed": 1, "rejected": 1}
    for place in ("2 of 2", "2 of 3", "1 of 3"):
        page.keyboard.press("z")
        expect(page.get_by_role("status")).to_have_text(place)
    expect(theirs.locator("h2")).to_have_text(first)
    assert decided() == {"review": 3}

    # A second key, before the next pair has shown, decides nothing.
    page.evaluate("[1, 2].map(() => document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'y', bubbles: 1})))")
    expect(page.get_by_role("link", name="Review")).to_have_text("Review2")
    user.follow("Position")
    expect(page.locator(".standings .undercut")).to_have_text("Undercut 1")
    assert decided() == {"review": 2, "confirmed": 1}


def test_a_pages_variants_of_one_price_are_confirmed_together(user, capfd):
    prices = {"Red": "80.00", "Blue": "80.00", "Gold": "95.00"}
    colours = [{"name": name, "price": price} for name, price in prices.items()]
    crawl(NORTH, offer(NORTH, 4, "80.00", gtin=None, variants=colours))
    run_command(capfd, "load", write_catalogue({4: 80}))
    run_command(capfd, "match")
    user.go("review")
    expect(user.page.locator(".alike")).to_have_text(re.compile("at that price: (Red|Blue)$"))
    user.page.keyboard.press("a")
    expect(user.page.get_by_role("region", name="north.test")).to_contain_text("Gold")
    assert decided() == {"confirmed": 2, "review": 1}
    user.press("Undo")
    expect(user.page.get_by_role("status")).to_have_text("1 of 3")


def test_linking_a_page_with_variants_offers_a_choice_and_takes_nothing_in_silence(user, capfd):
    sizes = [{"name": "Small", "price": "30.00"}, {"name": "Large", "price": "45.00"}]
    crawl(NORTH, offer(NORTH, 7, "30.00", name="Leuchte", variants=sizes))
    run_command(capfd, "load", write_catalogue({4: 50, 3: 70}))
    run_command(capfd, "review", "--confirm", "A3", "p1v2")
    user.go("my-product?id=1")
    user.page.get_by_label("Address of an offer").fill(f"{NORTH}/p/7")
    user.page.get_by_role("button", name="Link offer").click()
    user.page.get_by_label("Leuchte - Large: 45.00").check()
    user.page.get_by_role("button", name="Link", exact=True).click()
    user.page.get_by_label("Take it from the other product").check()
    user.page.get_by_role("button", name="Confirm", exact=True).click()
    expect(user.page.locator(".toast")).to_contain_text("taken from A3")
    expect(user.page.locator(".tiles")).to_contain_text("+10.0%")


def test_the_position_is_filtered_downloaded_and_followed_to_one_products_history(user, capfd):
    page, names = user.page, user.page.locator("tbody a.strong")
    for price in ("100.00", "90.00"):
        crawl(NORTH, offer(NORTH, 1, price), offer(NORTH, 2, "9.70"), offer(NORTH, 3, "120.00"))
    crawl(SOUTH, offer(SOUTH, 1, "190.00", currency="USD"), offer(SOUTH, 3, "50.00", availability="OutOfStock"))
    run_command(capfd, "load", write_catalogue({3: 100, 2: 10, 1: 100, 4: 100}))
    user.follow("My prices")
    expect(names).to_have_text([GOODS[n] for n in (1, 2, 3, 4)])
    expect(user.row("Sony").locator(".unranked")).to_have_text("190.00 USDsouth.testno rate from USD to EUR")
    expect(user.row("Bosch").locator(".unranked")).to_have_text("50.00south.testOut of stock")
    page.get_by_label("Order").select_option("Most room first")
    user.press("Undercut 2")
    expect(names).to_have_text([GOODS[2], GOODS[1]])
    assert [(row[0], row[8]) for row in user.download()["Position"]] == [("A2", 3), ("A1", 10)]
    user.press("Filters")
    page.get_by_label("Gap").select_option("5")
    expect(names).to_have_count(1)
    page.reload()
    expect(names).to_have_text([GOODS[1]])
    user.go("position?brand=Bosch&shop=2")
    expect(page.locator(".offers li")).to_have_text([re.compile("south")])

    user.follow("Terms")
    page.get_by_label("Exchange rate").fill("1 EUR = 2 USD")
    user.press("Add rate")
    page.get_by_role("button", name="Edit north").click()
    page.get_by_label("Free from").fill("95")
    user.press("Save")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_have_text("Free delivery needs a delivery charge.")
    page.get_by_label("Delivery").fill("2,50")
    user.press("Save")
    expect(page.locator(".entries").first).to_contain_text("delivery 2.50, free from 95")
    user.follow("Position")
    user.follow(GOODS[1])
    expect(page.locator(".legend li")).to_have_text(["Me100.00 EUR", "north.test92.50 EUR", "south.test95.00 EUR"])
    expect(page.locator("circle").filter(has_text="north")).to_have_text([re.compile("100.00"), re.compile("92.50")])
    user.row("north").get_by_role("button", name="Not the same").click()
    expect(page.locator(".tiles")).to_contain_text("+5.0%")
    page.get_by_label("Address of an offer").fill(f"{NORTH}/p/1")
    user.press("Link offer")
    expect(page.locator(".tiles")).to_contain_text("+7.5%")

    page.set_viewport_size({"width": 390, "height": 800})
    ready = {"my-product?id=3": "circle", "position": ".offers", "review?status=sure": ".side", "terms": ".entries"}
    for address, selector in (ready | {"catalogue": ".card .intro", "alerts": ".card .empty"}).items():
        user.go(address)
        expect(page.locator(selector).first).to_be_visible()
        assert user.overflowing() == [], address


def test_a_doubtful_price_is_accepted_and_a_rate_is_removed(user, capfd):
    run_command(capfd, "load", write_catalogue({1: 60}))
    run_command(capfd, "rates", "1 EUR = 108 USD")
    for price in ("55.90", "6.00"):
        crawl(NORTH, offer(NORTH, 1, price))
        run_command(capfd, "match")
    user.go("my-product?id=1")
    expect(user.row("north")).to_contain_text("doubtful price")
    user.page.get_by_role("button", name="Accept price").click()
    expect(user.page.locator(".tiles")).to_contain_text("+90.0%")
    user.go("terms")
    user.page.get_by_role("button", name="Remove 1 EUR").click()
    expect(user.page.locator("main")).not_to_contain_text("108 USD")


def test_alert_rules_are_added_previewed_and_tested(user, capfd, monkeypatch, workspace):
    page = user.page
    crawl(NORTH, offer(NORTH, 1, "90.00"), offer(NORTH, 3, "99.00"))
    run_command(capfd, "load", write_catalogue({1: 100, 3: 100}))
    with Receiver() as hook, Receiver(500) as broken:
        urls = (f"json://me:secret@127.0.0.1:{server.server_port}" for server in (hook, broken))
        monkeypatch.setenv("ZEDBOT_ALERT_URLS", " ".join(urls))
        workspace.configuration = read_configuration()
        user.go("alerts")
        user.press("Add a rule…")
        page.get_by_label("By more than").fill("five")
        user.press("Add rule")
        expect(page.get_by_role("alert")).to_contain_text("'five' is no number")
        page.get_by_label("By more than").fill("5 %")
        page.get_by_label("Brand").select_option("Sony")
        user.press("Add rule")
        user.press("Preview")
        expect(page.locator("pre")).to_contain_text(re.compile(r"Undercut \(1\).*Sony", re.DOTALL))
        user.go("channels")
        user.press("Send a test message")
        expect(page.locator(".entries .badge")).to_have_text(["Sent", "Not reached"])
        assert [posted["title"] for posted in hook.taken] == ["ZedBot: a test"]
    assert "secret" not in page.content()
    assert "Sony" in run_command(capfd, "alert", "--dry-run")[1]
    user.go("alerts")
    page.get_by_role("button", name=re.compile("Remove A competitor undercuts me by more than 5%.*Sony")).click()
    expect(page.locator("main")).to_contain_text("No rule yet")
