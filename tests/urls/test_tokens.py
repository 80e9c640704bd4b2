import pytest

from zedbot_scrapy.urls.tokens import masked, without_credentials


@pytest.mark.parametrize(
    ("address", "token"),
    [
        ("https://feeds.example/google.xml?token={}&format=xml", "abc"),
        ("https://feeds.example/get?api_key={}", "letmein"),
        ("https://feeds.example/google.xml?t={}", "9f8e7d6c"),
        ("https://feeds.example/google.xml?{}", "9f8e7d6c"),
        ("https://anna:{}@feeds.example/", "p@ss"),
        ("https://feeds.example/download/apikey/{}/fid/9/", "abc"),
        ("https://feeds.example/f/{}/google.xml", "xKqPzRtw"),
        ("https://feeds.example/{}.xml.gz", "0b9f6a52-7d3e-4c1a-9e55-2f6b8c7d1a90"),
        ("https://feeds.example/{}", "Zk81hd0Plq92Mnb47XcvT5"),
    ],
)
def test_a_token_is_masked_once(address, token):
    public = masked(address.format(token))
    assert token not in public
    assert "feeds.example/" in public
    assert (
        masked(public)
        == public
        != masked(address.replace("feeds.", "other.").format(token)).replace("other.", "feeds.")
    )


@pytest.mark.parametrize(
    "url",
    [
        "https://shop.example/",
        "https://shop.example/index.php?route=extension/feed/google_base&lang=de",
        "https://shop.example/feeds/GoogleShopping-20260510.xml",
        "https://shop.example/secret-garden/lamp-XR2000B45?keywords=lamp",
        "file:///tmp/9f8e7d6c5b4a/feed.xml",
        "https://[broken",
    ],
)
def test_an_ordinary_address_stays(url):
    assert masked(url) == url


def test_a_new_key_makes_no_new_feed_but_another_random_name_does():
    keyed = {without_credentials(f"https://feeds.example/a.xml?key={key}") for key in ("one", "two")}
    named = {without_credentials(f"https://feeds.example/{name}.xml") for name in ("9f8e7d6c", "1a2b3c4d")}
    assert (len(keyed), len(named)) == (1, 2)
