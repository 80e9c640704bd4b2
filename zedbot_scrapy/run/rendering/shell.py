"""Notice a shop whose plain pages are an empty frame for scripts to fill."""

from zedbot_scrapy.page.document import Page

ADVICE = 'The pages look like an empty JavaScript shell. Try "render": true in the wrapper, or crawl with rendering.'

_PAGES_JUDGED = 20
_LEAST_TEXT = 80
_NOT_CONTENT = ["script", "style", "noscript", "template", "header", "nav", "footer", "svg"]
_PROGRAM = "script:not([type*='json' i])"


def looks_like_shell(page: Page) -> bool:
    """It has a script to run, and next to no text outside its header, menus and footer."""
    if page.root.css_first(_PROGRAM) is None:
        return False
    tree = page.tree.clone()
    tree.strip_tags(_NOT_CONTENT)
    return tree.body is None or len("".join(tree.body.text().split())) < _LEAST_TEXT


class ShellWatch:
    """Only a run's first pages are judged, so it costs a long run nothing."""

    def __init__(self) -> None:
        self._judged = 0
        self._shells = 0

    def note(self, page: Page) -> None:
        if self._judged < _PAGES_JUDGED:
            self._judged += 1
            if looks_like_shell(page):
                self._shells += 1

    @property
    def suggests_rendering(self) -> bool:
        return self._shells * 2 > self._judged
