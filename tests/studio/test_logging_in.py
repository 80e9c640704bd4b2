"""A team's server in real Chromium."""

from playwright.sync_api import expect

from tests.market import NORTH, crawl
from tests.serving import PASSWORD, Team
from zedbot_scrapy.operations.accounts.users import invite_first_admin, remove_user


def test_the_first_admin_is_made_and_a_viewer_logs_in_where_they_were_going(user, workspace):
    page = user.page
    crawl(NORTH)
    with Team(workspace) as team:
        page.goto(f"{team.url}/#/first-admin?key={invite_first_admin(workspace)}")
        page.get_by_label("Name").fill("Kim")
        page.get_by_label("Password").first.fill(PASSWORD)
        page.get_by_label("Password again").fill(PASSWORD)
        user.press("Create admin")
        expect(page.locator("#user")).to_contain_text("Kim")
        assert "key=" not in page.url
        user.go("api")
        page.get_by_text("GET /api/v1/positions", exact=True).click()
        expect(page.locator("details[open]")).to_contain_text("cursor")
        user.press("Log out")
        expect(page.locator("h1")).to_have_text("Log in")

        user.go("products")
        page.reload()
        page.get_by_label("Name").fill(team.user("viewer"))
        page.get_by_label("Password").fill("a wrong password")
        user.press("Log in")
        expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")
        page.get_by_label("Password").fill(PASSWORD)
        user.press("Log in")
        expect(user.row("Garden gnome 100")).to_be_visible()
        expect(page.get_by_role("link", name="Wrappers")).to_have_count(0)

        remove_user(workspace, "viewer")
        user.follow("Shops")
        expect(page.locator("h1")).to_have_text("Log in")
