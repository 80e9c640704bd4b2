"""Drive a frontier over a shop's replies one page at a time, so that a strategy's choices are repeatable."""

from dataclasses import dataclass, field

from zedbot_scrapy import load_wrapper
from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.frontier.frontier import STRATEGIES, Frontier
from zedbot_scrapy.frontier.links import Seed
from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.identity.records import Identities
from zedbot_scrapy.page.document import Page

ORIGIN = "https://shop.example"


class LinkList(list):
    put = list.append

    def skip(self, link, reason, product=None):
        pass

    def get(self, numbers):
        return [self[number - 1] for number in numbers]


@dataclass
class Walk:
    frontier: Frontier
    asked: list = field(default_factory=list)
    names: list = field(default_factory=list)


def walk(reply, strategy="focused", limit=5000):
    """`reply` maps a path to a demo `Reply`."""
    wrapper = load_wrapper("demo")
    frontier, identities = (
        Frontier(STRATEGIES[strategy], Scope([ORIGIN]), LinkList()),
        Identities(wrapper.schema, "shop.example"),
    )
    frontier.add_seeds(Seed.START, [ORIGIN + "/"])
    done = Walk(frontier)
    while len(done.asked) < limit and (link := frontier.release()):
        done.asked.append(link.url.removeprefix(ORIGIN))
        answer = reply(done.asked[-1])
        page = Page(link.url, answer.body)
        if answer.status != 200 or frontier.addresses.is_language_copy(link, page):
            frontier.discovery.note_miss(link)
            continue
        records = extract_records(page, wrapper)
        found = [identities.of_page(record, page.canonical_url) for record in records]
        done.names += [record["name"] for record, identity in zip(records, found, strict=True) if identity.is_new]
        frontier.discovery.note_page(
            link, page, found, max((record["score"] for record in records), default=0), one_a_page=True
        )
    return done
