"""Stock wording as a schema.org availability."""

import json
import re
from importlib.resources import files

from zedbot_scrapy.extraction.values.context import Context, Unreadable
from zedbot_scrapy.page.items import short_name

_NAMES = {
    name.lower(): name
    for name in (
        *("InStock", "OutOfStock", "SoldOut", "Discontinued", "PreOrder", "PreSale", "BackOrder", "MadeToOrder"),
        *("LimitedAvailability", "InStoreOnly", "OnlineOnly", "Reserved"),
    )
} | {"true": "InStock", "false": "OutOfStock"}

# In the file's order, which puts "not available" ahead of "available".
_WORDING = {
    name: re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, phrases))})(?!\w)")
    for name, phrases in json.loads(files(__package__).joinpath("availability.json").read_bytes()).items()
}


def read_availability(text: str, context: Context) -> str:
    text = " ".join(text.lower().split())
    if (name := _NAMES.get(re.sub(r"[\s_-]", "", short_name(text)))) and " " not in text:
        return name
    if re.fullmatch(r"-?[0-9]{1,9}", text):
        return "InStock" if int(text) > 0 else "OutOfStock"
    for name, wording in _WORDING.items():
        if wording.search(text):
            return "OutOfStock" if name == "InStock" and re.match(r"(0|-\d+) ", text) else name
    raise Unreadable("unknown stock wording")
