"""Product codes: a GTIN by its check digit, and a SKU or an MPN by its form."""

import re

from stdnum import ean

from zedbot_scrapy.values.context import Context, Unreadable

_CODE = re.compile(r"\w[\w./+#-]{1,49}(?: [\w./+-]{1,20}){0,3}|\w(?: [\w./+-]{1,20}){1,3}")
_REMARK = re.compile(r"(?<=\d)(?: [-–] |, | \(| (?=[^\W\d_][a-zà-ÿ]{3})).*")


def read_gtin(text: str, context: Context) -> str:
    joined = re.sub(r"(?<=\d)[ -](?=\d)", "", text)
    codes: list[str] = re.findall(r"(?<!\d)(?:\d{12,14}|\d{8})(?!\d)", f"{text}/{joined}", re.ASCII)
    valid = [code for code in codes if ean.is_valid(code) and int(code)]
    if valid:
        return valid[0]
    raise Unreadable("wrong check digit" if codes else "not a GTIN")


def without_remark(code: str) -> str:
    """`A-17 (blue)` and `A-17 - sold by the pair` are `A-17`."""
    return _REMARK.sub("", code)


def code_in(text: str) -> str | None:
    """The code that a text begins with, unless it reads like words. A rule's code is taken as it stands."""
    code = without_remark(text.strip(" .,;"))
    if code.upper() == "N/A" or not _CODE.fullmatch(code):
        return None
    return code if _is_unlike_words(code) else None


def _is_unlike_words(code: str) -> bool:
    if any(map(str.isdigit, code)):
        return True
    if " " in code:
        return False
    return "-" in code or any(map(str.isupper, code[1:]))
