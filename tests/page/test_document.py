import pytest

from zedbot_scrapy import limits
from zedbot_scrapy.errors import PageError
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.links import links_of

URL = "https://www.shop.example/a/b"


@pytest.mark.parametrize("depth", [limits.TREE_DEPTH, 1_000_000])
def test_a_page_that_nests_too_deep_is_refused(depth):
    with pytest.raises(PageError, match="nest deeper"):
        Page(URL, "<p>filler</p>" * 9000 + "<div>" * depth)


def test_tags_in_a_script_do_not_count_as_depth():
    page = Page(URL, "<script>" + r"<div>x<\/div>" * 20_000 + "</script><h1>Kettle</h1>")
    assert page.root.css_first("h1").text() == "Kettle"


def test_a_page_that_is_too_large_is_refused():
    with pytest.raises(PageError, match="larger than the limit"):
        Page(URL, " " * (limits.PAGE_BYTES + 1))


@pytest.mark.parametrize(
    ("href", "expected"),
    [("c#top", "https://www.shop.example/a/c"), ("//shop.example/", "https://shop.example/"), ("//b.example/", None)],
)
def test_a_canonical_link_counts_on_the_same_site_only(href, expected):
    assert Page(URL, f'<link rel="Canonical" href="{href}">').canonical_url == expected


def test_links_come_from_anchors_paging_and_refreshes_up_to_the_limit():
    head = '<link rel="next" href="n"><link rel="icon" href="i"><meta http-equiv="Refresh" content="0; URL=\'r\'">'
    hrefs = [href for href, _ in links_of(Page(URL, head + '<a href="a"></a>' * limits.LINKS_PER_PAGE))]
    assert hrefs[:3] == ["n", "r", "a"]
    assert len(hrefs) == limits.LINKS_PER_PAGE
