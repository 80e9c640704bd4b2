"""Tell the frontier what each fetch has shown."""

from zedbot_scrapy.frontier.frontier import Frontier
from zedbot_scrapy.frontier.links import INDEXES, Outcome, Role, Seed
from zedbot_scrapy.run.visit import Visit
from zedbot_scrapy.sources.endpoints.shopify import all_products_url
from zedbot_scrapy.sources.sitemaps import USUAL_PLACES
from zedbot_scrapy.urls.resolving import absolute_url, site_of

_SAYS_NOTHING_OF_LINKS = (Outcome.FEED, Outcome.UNCHANGED)


class FrontierFeedback:
    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._sites_with_sitemaps: set[str] = set()
        self._robots_sitemaps: dict[str, list[str]] = {}
        self._has_sitemap = False
        self._all_products: str | None = None
        """The listing of all products that the shop's platform has, whether or not the shop links to it."""
        self.start_fault: str | None = None
        """Why a start URL led nowhere."""

    def note(self, visit: Visit) -> None:
        discovery = self._frontier.discovery
        link = visit.link
        answer = visit.answer
        content = visit.content
        if content.page is not None and link.group == Seed.START:
            self._all_products = all_products_url(content.page)
        if content.page is not None:
            products = visit.products
            visit.listing, content.tiles = discovery.note_page(
                link, content.page, products.identities, products.score, one_a_page=products.one_a_page
            )
        elif answer.outcome is Outcome.REDIRECT:
            refusal = discovery.note_redirect(link, answer.detail or "")
            if refusal and link.group == Seed.START:
                self.start_fault = f"{link.url} redirects to {answer.detail}, which is not followed: {refusal}."
        elif link.group in INDEXES or answer.is_transient or answer.outcome in _SAYS_NOTHING_OF_LINKS:
            discovery.note_nothing(link)
            if content.sitemap is not None:
                self._frontier.add_seeds(Seed.SITEMAP, content.sitemap.sitemaps)
            if content.sitemap is not None and discovery.reads_links:
                visit.listing = discovery.add_listed(link, content.sitemap.pages)
        else:
            discovery.note_miss(link, is_dead=answer.is_dead)
        if link.group == Seed.SITEMAP and answer.outcome is not Outcome.REDIRECT:
            self._note_sitemap(is_read=content.sitemap is not None)
        if link.group == Seed.START and answer.outcome in (Outcome.FAILURE, Outcome.ROBOTS):
            self.start_fault = f"{link.url} could not be fetched: {answer.detail}."

    def note_robots(self, url: str, sitemaps: list[str]) -> None:
        """Keep the sitemaps that a site's robots.txt names."""
        self._robots_sitemaps[site_of(url)] = sitemaps

    def seed_sitemaps(self, url: str) -> None:
        """Only after a host's first page are its address and its language known."""
        site = site_of(url)
        if site in self._sites_with_sitemaps:
            return
        self._sites_with_sitemaps.add(site)
        named = self._robots_sitemaps.get(site)
        if named:
            self._frontier.add_seeds(Seed.SITEMAP, named)
        else:
            usual = [absolute_url(url, path) for path in USUAL_PLACES]
            self._frontier.add_seeds(Seed.SITEMAP, filter(None, usual), Role.GUESS)

    def _note_sitemap(self, *, is_read: bool) -> None:
        self._has_sitemap |= is_read
        if not self._has_sitemap and self._all_products:
            self._frontier.add_seeds(Seed.KNOWN_LISTING, [self._all_products], Role.GUESS)
