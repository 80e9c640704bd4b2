"""The market, the doubts and the groups in real Chromium, and every pricing screen as a viewer has it."""

import re

from playwright.sync_api import expect

from tests.market import GOODS, NORTH, crawl, offer, write_catalogue
from tests.nights import run_command
from tests.serving import PASSWORD, Team
from tests.studio.accessibility import serious_findings
from tests.studio.trading import add_past_indexes, open_market
from zedbot_scrapy.operations.pricing_rules import add_pricing_rule
from zedbot_scrapy.operations.suggestions import update_suggestions
from zedbot_scrapy.values.pricing_rule import Aim, PricingRule

PHONE = {"width": 390, "height": 800}
TABLET = {"width": 820, "height": 1000}
SHOWN = {
    "position": "no rate from USD to EUR",
    "my-product?id=2": "ships in 2 days",
    "suggestions": "Rule 1 aims at the cheapest",
    "rules": "Aim at the cheapest",
    "import-file": "No new price is ready",
    "doubts": "19.90 or 24.90",
    "review": "1 of 3",
    "review-groups": "3 pairs",
    "market?by=category": "Audio",
    "promotions?tag=core": "18.2%",
    "breaches": "92.00 EUR",
    "room": "+30.0%",
    "sole-stock": "There are none",
    "missing": "Garden gnome 100",
}
"""Something that each screen says of the market."""
READING_BUTTONS = re.compile(r"Filters|XLSX|Download the history|(Previous|Next) page|Back|Next|Trend of .*")


def test_a_viewer_reads_every_screen_on_a_phone_and_is_offered_no_decision(user, workspace):
    page = user.page
    open_market(workspace)
    add_pricing_rule(workspace, PricingRule(Aim.CHEAPEST), by="Kim")
    update_suggestions(workspace)
    add_past_indexes(workspace)
    page.set_viewport_size(PHONE)
    with Team(workspace) as team:
        page.goto(f"{team.url}/#/position")
        page.get_by_label("Name").fill(team.user("viewer"))
        page.get_by_label("Password").fill(PASSWORD)
        user.press("Log in")
        for address, text in SHOWN.items():
            user.go(address)
            expect(page.locator("main")).to_contain_text(text)
            buttons = page.locator("main button:not(.card)")
            names = buttons.evaluate_all("(all) => all.map((each) => each.ariaLabel ?? each.textContent)")
            assert [name for name in names if not READING_BUTTONS.fullmatch(name)] == [], address
            assert user.overflowing() == [], address
            assert serious_findings(page) == [], address

        user.go("market")
        expect(page.get_by_role("img", name="The price index, from 102.0 to 95.0")).to_be_visible()
        user.button("Trend of south.test").press("Enter")
        expect(page.locator(".index-figure")).to_have_text("105.3 over 1 product")


def test_doubts_and_groups_are_decided_and_taken_back(user, workspace):
    page = user.page
    open_market(workspace)
    page.set_viewport_size(TABLET)
    user.go("position?tag=core")
    assert user.row("Sony").locator("td").first.bounding_box()["width"] > 180
    assert user.overflowing() == []
    expect(user.row("Sony").locator(".undercuts").first).to_contain_text("was 110.00")
    expect(page.locator(".intro")).to_contain_text("Your prices are of")
    page.get_by_label("Lowest advertised price").select_option("With a MAP")
    expect(page.locator("tbody tr")).to_have_count(1)
    assert "the tag core; products with a lowest advertised price" in str(user.download())

    page.set_viewport_size(PHONE)
    user.go("review")
    places = [user.button(name).bounding_box() for name in ("Same", "Not the same")]
    user.press("Skip")
    expect(page.get_by_role("status")).to_have_text("2 of 3")
    page.locator(".side h2").first.evaluate("(name) => name.append(' with a much longer name'.repeat(9))")
    assert [user.button(name).bounding_box() for name in ("Same", "Not the same")] == places

    user.follow("By groups")
    user.press("None is the same…")
    user.press("Reject")
    expect(page.locator("main")).to_contain_text("No group waits")
    user.press("Undo")
    user.follow("Go through them")
    expect(page.get_by_role("status")).to_have_text("1 of 3")

    user.go("my-product?id=5")
    same = page.get_by_role("button", name=re.compile("^Same"))
    pressed = same.bounding_box()
    same.click()
    expect(page.get_by_role("button", name="Undo confirmation")).to_be_visible()
    opposite = page.get_by_role("button", name="Not the same").bounding_box()
    assert opposite["x"] + opposite["width"] < pressed["x"]

    user.go("doubts")
    expect(user.row("5.59")).to_contain_text("Not ranked")
    expect(page.get_by_role("link", name="Point at the price")).to_have_attribute("href", "#/settle?shop=1&layout=a1")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Dismiss price").press("Enter")
    expect(page.locator("main")).to_contain_text("No price is in doubt")
    page.get_by_label("Show").select_option("Waiting and decided")
    expect(user.row("5.59")).to_contain_text("Dismissed")
    page.get_by_role("button", name="Undo dismissal").click()
    expect(user.row("5.59")).to_contain_text("Not ranked")


def test_a_shops_line_follows_its_cheapest_variant_of_each_night(user, capfd):
    for green in ("47.30", "38.50"):
        colours = [{"name": "Red", "price": "44.00"}, {"name": "Green", "price": green}]
        crawl(NORTH, offer(NORTH, 4, "44.00", gtin=None, variants=colours))
    run_command(capfd, "load", write_catalogue({4: 45}))
    for variant in ("p1v1", "p1v2"):
        run_command(capfd, "review", "--confirm", "A4", variant)
    run_command(capfd, "match")
    user.go("my-product?id=1")
    expect(user.page.locator("h1")).to_have_text(GOODS[4])
    dots = user.page.locator("circle").filter(has_text="north")
    expect(dots).to_have_text([re.compile("44.00"), re.compile("38.50")])
