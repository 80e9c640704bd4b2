"""Hand a watch list to the shops that it has pages of."""

from collections import Counter
from collections.abc import Callable, Sequence

from zedbot_scrapy import limits
from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.manager.shops import ShopCrawl, Stage
from zedbot_scrapy.urls.resolving import site_of


def share_out(
    shops: Sequence[ShopCrawl], urls: Sequence[str], file: str | None, warn: Callable[[Problem], None]
) -> list[ShopCrawl]:
    """Return the shops that have work. With no `file` that their processes can read, each gets its addresses."""
    for shop in shops:
        own = " ".join(url for url in urls if site_of(url) == shop.host)
        if not own or shop.has_feed_elsewhere:
            continue
        if file is None and len(own) > limits.ARGUMENT_BYTES:
            raise ZedBotError(f"A Scrapyd job takes {limits.ARGUMENT_BYTES:,} characters of a watch list at most.")
        shop.arguments["urls"] = file or own
    hosts = {shop.host for shop in shops if not shop.has_feed_elsewhere}
    for host, count in Counter(site for site in map(site_of, urls) if site not in hosts).items():
        cause = f"The watch list's pages on {host} ({count}) are of none of these shops, and are not read."
        warn(Problem(cause, "pages-unread"))
    busy = [shop for shop in shops if _has_work(shop)]
    if not busy:
        raise ZedBotError("The watch list has no page of these shops.")
    return busy


def _has_work(shop: ShopCrawl) -> bool:
    """A shop that is in trouble already stays, so that it is reported."""
    return "urls" in shop.arguments or "quick" in shop.arguments or shop.stage is not Stage.WAITING
