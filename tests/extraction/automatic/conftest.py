import pytest

from zedbot_scrapy.extraction.located import observation_of
from zedbot_scrapy.extraction.records import run_wrapper
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.loading import automatic_wrapper


@pytest.fixture(scope="session")
def read():
    """The record that a page gives with no wrapper; empty where it gives none."""
    wrapper = automatic_wrapper()

    def read(html, url="https://shop.example/oak-stool", memory=None):
        found = run_wrapper(Page(url, html), wrapper, memory)[0]
        if memory:
            memory.learn(observation_of([found.refined.located]))
        return found.record if found.passes(0.5) else {}

    return read
