"""Show the pages that are kept beside a wrapper, and how it fared on them."""

from collections import Counter
from collections.abc import Sequence

from zedbot_scrapy.cli.terminal import complain, plain, say
from zedbot_scrapy.cli.ways_out import worded
from zedbot_scrapy.operations.kept_pages import KeptPage, Outcome, WrapperChecks

_VALUE_LENGTH = 120


def show_kept(pages: Sequence[KeptPage]) -> None:
    for page in pages:
        say(f"Kept {page.path}, which gives {_summary(page)}.")
    if pages:
        say("Read the records in the .json file beside each page: from now on they count as right.")


def show_checks(result: WrapperChecks) -> None:
    for check in result.checks:
        if check.problem:
            complain(worded(check.problem))
        if check.differences:
            say(f"{check.path} ({check.url})")
        for difference in check.differences:
            say(f"    {difference}")
    if result.untested:
        say(f"No pages are kept for {', '.join(result.untested)}.")
    if result.lacks_pages:
        complain("there is nothing to check against. Keep pages with `zedbot test NAME --save PAGES...`.")
        return
    counts = Counter(check.outcome for check in result.checks)
    say(", ".join(f"{count} {outcome}" for outcome, count in counts.items()) + ".")
    if counts[Outcome.FAILED]:
        say("Mend the wrapper or, where the new records are right, add --update.")


def _summary(page: KeptPage) -> str:
    if len(page.records) != 1:
        return f"{len(page.records)} records" if page.records else "no record"
    values = (page.records[0].get(name) for name in ("name", "price", "currency"))
    return " ".join(str(plain(value, _VALUE_LENGTH)) for value in values if value is not None) or "a record"
