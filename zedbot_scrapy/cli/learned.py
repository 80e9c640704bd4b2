"""Show what was learned."""

import shlex
from collections.abc import Iterator, Sequence

from zedbot_scrapy.cli.kept_pages import show_kept
from zedbot_scrapy.cli.terminal import complain, console, plain, say, table
from zedbot_scrapy.cli.ways_out import worded
from zedbot_scrapy.learning.induction import Learned
from zedbot_scrapy.operations.learning import LearnedWrapper
from zedbot_scrapy.wrapper.editing import Rules, alternatives, without


def show_learned(result: LearnedWrapper) -> None:
    heading = "examples reproduced" if result.is_from_examples else "pages that agree"
    console().print(table(["field", heading, "rule"], _rows(result.learned)))
    for warning in result.warnings:
        complain(worded(warning))
    if result.path is None:
        return
    name = shlex.quote(str(result.path))
    has_address = "start_urls" in (result.learned.wrapper or {})
    step = f"zedbot crawl {name}" if has_address else f"zedbot extract --site {name} PAGES"
    say(f"Wrote {result.path}. Try it: {step}")
    if result.kept_now:
        show_kept(result.kept_now)
    elif result.has_kept_pages:
        say(f"Check it against the pages that you keep: zedbot test {name}")
    else:
        say(f"To test it offline, learn it with --keep-pages, or: zedbot test {name} --save PAGES")


def _rows(learned: Learned) -> Iterator[Sequence[object]]:
    for field in learned.fields:
        yield field.name, f"{field.reproduced} of {field.examples}", plain(_lines(field.rule))
    wrapper = learned.wrapper or {}
    if "multiple" in wrapper:
        return
    if "extends" in wrapper:
        yield "other fields", "", plain(f"as in {wrapper['extends']}")
    taught = {field.name for field in learned.fields}
    for name, rules in wrapper.get("children", {}).items():
        if name not in taught:
            yield name, "", plain(_lines(rules))
    if "selector" in wrapper:
        yield "only on pages with", "", plain(wrapper["selector"])
    if "skip_lookalikes" in wrapper:
        yield "not on pages", "", "that the automatic extractor takes for listings or review pages"
    if "automatic" in wrapper:
        yield "only on pages", "", "that the automatic extractor takes for products"


def _lines(rules: Rules | None) -> str:
    if rules is None:
        return "not learned"
    shown = (without(rule, ("optional", "note")) or "the page's markup" for rule in alternatives(rules))
    return "\nor ".join(str(plain(rule)) for rule in shown)
