"""Read the pages that match the user's products, and look for more where the shop names its own."""

from dataclasses import replace
from itertools import islice
from typing import Any

from zedbot_scrapy.frontier.links import Outcome, Reach, Seed
from zedbot_scrapy.health.account import Miss, Reason, Shortfall, Subject
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.monitor.catalogue.products import read_my_products
from zedbot_scrapy.run.modes.base import Mode, RunParts
from zedbot_scrapy.run.modes.endpoint import ShopEndpoint
from zedbot_scrapy.run.modes.targeted.finds import Errand, Finds, with_listing
from zedbot_scrapy.run.modes.targeted.known import load_known_range
from zedbot_scrapy.run.modes.targeted.my_range import MyRange
from zedbot_scrapy.run.modes.targeted.search import Search
from zedbot_scrapy.run.modes.targeted.steps import SITEMAP_NAMES_PRODUCTS, Steps, TargetedSteps
from zedbot_scrapy.run.visit import Visit
from zedbot_scrapy.sources.names import NamedPage, names_in_sitemap, names_of_record
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.store.sightings import finds_to_json

_ERRANDS: dict[int, Errand] = {
    Seed.START: Errand.LISTING,
    Seed.KNOWN_LISTING: Errand.LISTING,
    Seed.ENDPOINT: Errand.ENDPOINT,
    Seed.SITEMAP: Errand.SITEMAP,
    Seed.SEARCH: Errand.SEARCH,
    Seed.CANDIDATE: Errand.CANDIDATE,
}
_SOURCE_NAMES = {
    Errand.ENDPOINT: "the endpoint",
    Errand.SITEMAP: "the sitemap",
    Errand.LISTING: "listings",
    Errand.SEARCH: "the shop's search",
}


class TargetedMode(Mode):
    """It follows no link by itself: every page is asked for by one of its steps."""

    name = RunMode.MINE
    reads_sitemaps = True

    def __init__(self, parts: RunParts) -> None:
        super().__init__(parts)
        self._frontier.limit_to(Reach.NONE)
        self._frontier.add_seeds(Seed.START, self._job.start_urls)
        self._endpoint = ShopEndpoint(parts)
        self._endpoint_entries = 0
        self._redirected: dict[int, str] = {}
        """The addresses that have led elsewhere, by their keys."""
        self._my_range = MyRange(read_my_products(parts.database))
        known = load_known_range(parts, self._my_range)
        self.known_pages = known.due | known.spare
        self._search = Search(parts, self._my_range)
        self._steps = TargetedSteps(parts, self._my_range, known, self._search, self._endpoint)
        self._running: Steps | None = self._steps.run()
        self._frontier.add_seeds(Seed.KNOWN_PRODUCT, known.due)
        unknown = [url for url in self._job.watched if self._search.key_of(url) not in known.keys]
        self._frontier.add_seeds(Seed.NEW_PRODUCT, unknown)

    def note(self, visit: Visit) -> dict[str, Any] | None:
        is_endpoint_page = self._endpoint.note(visit)
        if visit.answer.outcome is Outcome.REDIRECT:
            self._redirected[visit.link.key] = visit.link.url
            return None
        finds = self._finds_of(visit)
        if is_endpoint_page:
            finds = self._with_endpoint_entries(finds)
        if self._running is None:  # A page's second try may have shown more.
            self._running = self._steps.run()
        return finds_to_json(self._search.take(finds).to_json())

    def advance(self) -> bool:
        if self._running is not None and next(self._running, False):
            return True
        self._running = None
        return False

    @property
    def is_done(self) -> bool:
        return self._running is None

    def shortfalls(self) -> list[Shortfall]:
        """A candidate that turns out to be no product is no loss. One that could not be read may be."""
        search = self._search
        pages = [finds for finds in search.answers_to(Errand.CANDIDATE) if finds.failure]
        listings = [finds for finds in search.answers_to(Errand.SEARCH) if finds.failure and search.has_working_search]
        listings += search.failed_listings()
        return [*Shortfall.of(Subject.LINKS, map(_miss, pages)), *Shortfall.of(Subject.LISTINGS, map(_miss, listings))]

    def sentences(self) -> list[str]:
        found = len(self._steps.found)
        opened = len(self._search.answers_to(Errand.CANDIDATE))
        sentences = [
            f"Only what may match your catalogue was read: {found} of your {len(self._my_range.numbers)} products "
            f"are matched here or likely to be. Searched: {self._sources()}. New pages opened: {opened}."
        ]
        if any(finds.is_forbidden for finds in self._search.answers_to(Errand.SEARCH)):
            sentences.append("The shop's robots.txt forbids its search.")
        return sentences

    def learned(self, coverage: Coverage) -> dict[str, Any]:
        self._search.store()
        return {SITEMAP_NAMES_PRODUCTS: self._steps.sitemap_names_products}

    def _finds_of(self, visit: Visit) -> Finds:
        link = visit.link
        answer = visit.answer
        key = link.chain[0] if link.chain else link.key
        finds = Finds(
            errand=_ERRANDS.get(link.group, Errand.WATCHED),
            key=key,
            url=self._redirected.get(key, link.url),
            failure=answer.detail if answer.is_transient else None,
            is_forbidden=answer.outcome is Outcome.ROBOTS,
        )
        if visit.content.sitemap is not None:
            names = names_in_sitemap(visit.content.sitemap)
            telling = sum(page.is_telling for page in names)
            return replace(finds, names=names, entries=len(visit.content.sitemap.pages), named_entries=telling)
        if visit.products.identities:
            texts = [name for _, record in visit.items.kept for name in names_of_record(record)]
            likenesses = [each for each in self._my_range.compare(texts) if each is not None]
            found = sorted({each.product for each in likenesses if each.is_found})
            pay = max((each.pay for each in likenesses), default=0.0)
            return replace(finds, has_record=True, found=found, pay=pay)
        if visit.content.page is not None and finds.errand is not Errand.WATCHED:
            return with_listing(finds, visit.content.page, self._frontier, self._my_range.terms)
        return finds

    def _with_endpoint_entries(self, finds: Finds) -> Finds:
        entries = list(islice(self._endpoint.records.items(), self._endpoint_entries, None))
        self._endpoint_entries += len(entries)
        names = [NamedPage(url, name) for url, record in entries for name in names_of_record(record)]
        return replace(finds, names=names, entries=len(entries), named_entries=len(entries))

    def _sources(self) -> str:
        searched = []
        for errand, source in _SOURCE_NAMES.items():
            answers = [finds for finds in self._search.answers_to(errand) if finds.named_entries]
            if answers:
                names = sum(finds.named_entries for finds in answers)
                pages = "1 page" if len(answers) == 1 else f"{len(answers)} pages"
                searched.append(f"{source} ({names} names on {pages})")
        return ", ".join(searched) or "nothing, since no source names the shop's products"


def _miss(finds: Finds) -> Miss:
    return Miss(Reason.FAILED, finds.url, finds.failure)
