"""From a first rule to the file for my shop, in real Chromium."""

from playwright.sync_api import expect

from tests.market import GOODS
from tests.studio.accessibility import serious_findings
from tests.studio.trading import LONG_SKU, open_market


def test_rules_suggest_prices_that_are_decided_and_leave_as_a_file(user, workspace):
    page = user.page
    preview = page.locator(".preview")
    rules = page.locator(".pricing-rules strong")
    open_market(workspace)
    user.go("suggestions")
    user.follow("Add the first rule")
    expect(preview).to_contain_text("It covers 7 products.")
    page.get_by_label("By", exact=True).fill("one")
    expect(preview).to_contain_text("'one' is no number")
    page.get_by_label("By", exact=True).fill("1,5")
    page.get_by_label("Price ending").fill("0.90")
    expect(preview.locator("tr", has_text="Bosch")).to_contain_text("119.90 EUR+19.9%")
    expect(preview).to_contain_text("1 stopped by the lowest advertised price")
    assert serious_findings(page) == []
    user.press("Save rule")

    user.follow("Add a rule")
    page.get_by_label("Aim at").select_option("One competitor")
    page.get_by_label("Competitor", exact=True).select_option("south.test")
    page.get_by_label("Brands", exact=True).select_option("Sony")
    user.press("Add to brands")
    page.get_by_label("Brands", exact=True).select_option("Oru")
    expect(preview).to_contain_text("It covers 2 products.")
    expect(preview).to_contain_text("1 priced by an earlier rule")
    user.press("Save rule")
    user.button("Move rule 2 up").press("Enter")
    expect(rules).to_have_text(["Aim at south.test", "Aim at 1.5% under the cheapest"])
    expect(user.button("Move rule 1 up")).to_be_focused()
    user.follow("Edit rule 1")
    user.press("Remove Oru")
    page.get_by_label("Stay").select_option("Amount over it")
    page.get_by_label("By", exact=True).fill("1")
    user.press("Save rule")
    expect(page.locator(".pricing-rules li").first).to_contain_text("over south.testFor the brand SonyA move")

    user.follow("See the suggestions")
    expect(user.row("Sony")).to_contain_text("96.00 EUR−4.0%")
    expect(user.row("Bosch")).to_contain_text("Rule 2 aims at 1.5% under the cheapest (north.test at 130.00 EUR)")
    assert serious_findings(page) == []
    user.press("Accept A3")
    user.press("Undo")
    user.press(f"Change {LONG_SKU}")
    page.get_by_label("Price in EUR").fill("91")
    page.get_by_label("Pin it").check()
    user.press("Set price")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("breaks a guard")
    page.get_by_label("although it breaks a guard").check()
    user.press("Set price")
    expect(user.button("Pinned 1")).to_be_visible()
    assert [row[1] for row in user.download()["Prices"]] == [GOODS[3], GOODS[2]]

    page.get_by_label("Direction").select_option("Rises")
    user.press("Accept all 1…")
    user.press("Accept")
    expect(user.toast).to_contain_text("Accepted 1 price.")
    page.get_by_label("Direction").select_option("Cuts")
    user.press("Accept A2")

    user.follow("File for my shop")
    summary = page.locator(".file-summary")
    expect(summary).to_contain_text("The file has 2 new prices.1 price held back: it is on sale.A2")
    page.get_by_label("My shop").select_option("Shopify")
    expect(summary).to_contain_text("none is loaded")
    expect(user.button("Download the file")).to_be_disabled()
    page.get_by_label("My shop").select_option("Google Merchant Center")
    with page.expect_download() as saved:
        user.press("Download the file")
    prices = dict(line.split("\t")[:2] for line in saved.value.path().read_text("utf-8").splitlines()[1:])
    assert prices == {LONG_SKU: "91.00 EUR", "A3": "119.90 EUR"}
    expect(user.row("Bosch").first).to_contain_text("in a file")
    assert serious_findings(page) == []

    user.go("rules")
    user.press("Remove rule 1")
    user.press("Remove")
    expect(rules).to_have_text(["Aim at 1.5% under the cheapest"])
