from tests.support import write_json, zedbot
from zedbot_scrapy.demo.server import DemoShop


def test_a_shop_that_lacks_its_secret_is_known_and_needs_no_file_of_its_own():
    with DemoShop(2) as shop:
        start = {"start_urls": [shop.url]}
        write_json("wrappers/south.json", start | {"extends": "demo", "cookies": {"a": {"secret": "a"}}})
        write_json("wrappers/north.json", start | {"extends": "none-such"})

        assert zedbot("crawl", "--all", "-O", "out.jsonl").returncode == 1

    assert zedbot("status").stdout.count("Its crawl could not start") == 2
