"""What a page's source mentions anywhere, with no word on whose it is. It can only back what is found elsewhere.

Each pattern opens with plain letters, and so is searched for many times faster.
"""

import re
from itertools import islice

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.vocabulary import any_of, table

_KEYS = table("json_keys")
_MOST_MENTIONS = 200
_LONGEST_KEY = 60
_SKU = re.compile(r"""ku(?<=[sS]ku)\\?["']?\s?:\s?\\?["']([\w./-]{3,40})\\?["']""")
_CURRENCY = re.compile(r"""urrency(?:_?[cC]ode)?\\?["']?\s*[:=]\s*(?:\{"active":)?\\?["']([A-Z]{3})\b""")
_KEY_BEFORE = re.compile(r"""(?<![\w?&;-])([\w-]+)\\?["']?(?:\s*[:=]\s*\[?| (?:value|content)=)\\?["']?$""")
_OF_OTHER_THINGS = re.compile(any_of(_KEYS["other_ids"]))


def mentioned_skus(page: Page) -> set[str]:
    return set(_SKU.findall(page.html))


def mentioned_currencies(page: Page) -> set[str]:
    return set(_CURRENCY.findall(page.html))


def is_called_an_id(page: Page, code: str) -> bool:
    """Whether a script, an attribute or a form's field gives the code under a name for ids."""
    html = page.html
    for mention in islice(re.finditer(rf"{re.escape(code)}(?![\w.-])", html), _MOST_MENTIONS):
        key = _KEY_BEFORE.search(html, max(mention.start() - _LONGEST_KEY, 0), mention.start())
        name = key[1].lower() if key else ""
        if name.endswith(_KEYS["id_ending"]) and not _OF_OTHER_THINGS.search(name):
            return True
    return False
