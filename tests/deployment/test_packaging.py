import shutil
from pathlib import Path

from tests.deployment.installing import copy_project, install, new_environment, package_files, run
from tests.manager.shops import add_wrapper, skus_of
from tests.support import BIN, json_lines
from zedbot_scrapy.demo.server import DemoShop

OWN_SPIDER = """
import scrapy


class TitleSpider(scrapy.Spider):
    name = "title"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {"title": response.css("title::text").get()}
"""
OWN_SETTINGS = """
ADDONS = {"zedbot_scrapy.addon.Addon": 100}
ITEM_PIPELINES = {"mine.pipelines.Stamp": 300}
DOWNLOAD_DELAY = 0
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
"""
OWN_PIPELINE = """
class Stamp:
    def process_item(self, item):
        return item | {"stamped": True}
"""


def as_wheel(project):
    run(BIN / "python", "-m", "build", "--no-isolation", "--skip-dependency-check", project)  # By way of the sdist.
    [wheel] = project.glob("dist/*.whl")
    return wheel


def as_git_url(project):
    git = ["git", "-C", project, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "-m", "All")
    return f"git+{project.as_uri()}"


def installed(tmp_path, pack):
    """The command of a ZedBot that is whole, and whose source is gone."""
    project, python = copy_project(tmp_path / "project"), new_environment(tmp_path / "environment")
    wanted = package_files(project)
    install(python, pack(project))
    shutil.rmtree(project)

    [packages] = (tmp_path / "environment").glob("lib/python*/site-packages")
    assert {name for name in wanted if not (packages / name).is_file()} == set()
    return python.with_name("zedbot")


def test_a_git_url_installs_every_file(tmp_path):
    assert "Every day" in run(installed(tmp_path, as_git_url), "--help").stdout


def test_an_installed_zedbot_needs_no_checkout(tmp_path):
    zedbot = installed(tmp_path, as_wheel)
    assert "24 products" in run(zedbot, "demo").stdout
    with DemoShop(5) as shop:
        add_wrapper("north", shop)
        run(zedbot, "crawl", "--all", "-O", "out.jsonl")
    assert sorted(record["sku"] for record in json_lines(tmp_path / "out.jsonl")) == skus_of(shop)


def test_the_add_on_works_beside_a_projects_own_spiders(tmp_path):
    run(BIN / "scrapy", "startproject", "mine", ".")
    Path("mine/spiders/title.py").write_text(OWN_SPIDER)
    Path("mine/pipelines.py").write_text(OWN_PIPELINE)
    with Path("mine/settings.py").open("a") as settings:
        settings.write(OWN_SETTINGS)

    with DemoShop(5) as shop:
        run(BIN / "scrapy", "crawl", "title", "-a", f"url={shop.url}", "-O", "own.jsonl")
        assert shop.request_headers["User-Agent"].startswith("Scrapy/")
        assert not (tmp_path / "state.db").exists()
        add_wrapper("north", shop)
        run(BIN / "scrapy", "crawl", "zedbot", "-a", "site=north", "-O", "products.jsonl")

    assert json_lines(tmp_path / "own.jsonl") == [{"title": "Home | Demo Shop", "stamped": True}]
    products = json_lines(tmp_path / "products.jsonl")
    assert sorted(record["sku"] for record in products if record["stamped"]) == skus_of(shop)
