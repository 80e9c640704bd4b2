import gzip

import pytest

from zedbot_scrapy import limits
from zedbot_scrapy.errors import PageError
from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.sources.sitemaps import named_in_robots, read_sitemap

HOME, PAGE = "https://shop.example/", "https://shop.example/a"
IMAGE = '<i:image xmlns:i="i"><i:loc>/a.jpg</i:loc></i:image>'


@pytest.mark.parametrize(
    "body",
    [
        f'\ufeff<?xml version="1.0"?><urlset xmlns="s"><url>{IMAGE}<loc> {PAGE} </loc></url></urlset>',
        f"<rss><channel><link>{HOME}</link><item><link>{PAGE}</link></item></channel></rss>",
        f'<feed xmlns="a"><entry><link rel="edit" href="/b"/><link href="{PAGE}"/></entry></feed>',
        f"\ufeff{PAGE}\r\n",
    ],
    ids=["XML", "RSS", "Atom", "text"],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_each_form_of_sitemap_gives_its_pages(body, pack):
    assert list(read_sitemap(HOME, pack(body.encode())).pages) == [PAGE]


def test_what_is_no_sitemap_lists_nothing_and_a_bomb_is_refused():
    assert read_sitemap(HOME, b"<html><p>Not found").pages == read_sitemap(HOME, b"").pages == {}
    with pytest.raises(PageError, match="larger"):
        read_sitemap(HOME, gzip.compress(bytes(limits.SITEMAP_BYTES + 1), 1))


def test_robots_txt_may_name_a_sitemap_on_another_public_host():
    named = named_in_robots(HOME, b"\xef\xbb\xbfSitemap: https://cdn.example/a.xml\nsitemap:/b.xml")
    assert named == ["https://cdn.example/a.xml", f"{HOME}b.xml"]
    hosts = ["cdn.example", "localhost", "127.0.0.1:81", "10.0.0.8", "0x7f.1", "db.internal", "[::1]"]
    assert [host for host in hosts if not Scope([HOME]).refusal(f"http://{host}/", is_sitemap=True)] == ["cdn.example"]


def test_an_images_title_is_kept():
    image = IMAGE.replace("</i:image>", "<i:title> Oak\n lamp </i:title></i:image>")
    body = f"<urlset><url><loc>{PAGE}</loc>{image}</url><url><loc>/b</loc>{IMAGE}</url></urlset>"
    assert read_sitemap(HOME, body.encode()).titles == {PAGE: "Oak lamp"}
