"""Choose the SKU, GTIN, MPN and brand."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from zedbot_scrapy.extraction.automatic.evidence import CodeSignal, DataSource
from zedbot_scrapy.extraction.automatic.labels import Labelled
from zedbot_scrapy.extraction.automatic.mentions import is_called_an_id, mentioned_skus
from zedbot_scrapy.extraction.automatic.outline import Box
from zedbot_scrapy.extraction.automatic.signals import Decision, Signals, ValueCandidate, choose, signals
from zedbot_scrapy.extraction.automatic.stated import StatedProduct, StatedValues
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.extraction.automatic.votes import Ballot
from zedbot_scrapy.extraction.automatic.weights import Scale
from zedbot_scrapy.extraction.automatic.words import words_of
from zedbot_scrapy.urls.kinds import codes_in, product_id_in
from zedbot_scrapy.values import read_stated
from zedbot_scrapy.values.codes import code_in, without_remark
from zedbot_scrapy.vocabulary import says, table

_LABELLED = re.compile(r"(?P<label>\D+)(?:: |：| #) ?(?P<value>.+)")
_POST_ID = re.compile(r"\bpostid-([0-9]+)\b")
"""WordPress names the post in a class of the body."""
_SKU_ATTRIBUTES = table("attributes")["sku"]
_NEAR = 25
"""Texts from the title."""
_LONGEST_VALUE = 40
_SHORTEST_CODE_IN_URL = 5
_SHORTEST_SURE_GTIN = 12
"""Makers' own numbers often have eight digits, and one in ten has a fitting check digit."""
_STATED = {
    DataSource.MARKUP: CodeSignal.STATED_IN_MARKUP,
    DataSource.META_TAGS: CodeSignal.STATED_IN_META_TAGS,
    DataSource.PAGE_DATA: CodeSignal.STATED_IN_PAGE_DATA,
}
_AN_ID = {DataSource.MARKUP: CodeSignal.AN_ID_IN_MARKUP, DataSource.PAGE_DATA: CodeSignal.AN_ID_IN_PAGE_DATA}


@dataclass(frozen=True, slots=True)
class _Sighting:
    """One place in which a code was seen."""

    code: str
    signals: Signals
    box: Box | None = None


def find_codes(
    visible: VisiblePage,
    stated: Sequence[StatedProduct],
    labelled: Sequence[Labelled],
    price: str | None,
    ballot: Ballot,
    scale: Scale,
) -> dict[str, Decision]:
    """The decisions for `sku`, `gtin`, `mpn` and `brand`."""
    values = {product.source: product.at_price(price) for product in stated}
    chosen = next((product.selected.values for product in stated if product.selected), {})
    decided = {}
    for field in ("sku", "gtin", "mpn", "brand"):
        sightings = [*_labelled(visible, labelled, field), *_hinted(visible, field), *_stated(values, field)]
        if field in chosen:
            sightings.append(_Sighting(chosen[field], (CodeSignal.CHOSEN_BY_THE_URL,)))
        if field == "sku":
            if not any(map(_states_sku, stated)):
                sightings += _unnamed(visible)
            sightings += _identifiers(visible, values)
            sightings += _named_in_url(visible, sightings)
            sightings = _without_post_id(visible, sightings)
        merged = _merged(sightings)
        candidates = [_candidate(sighting, scale) for sighting in merged]
        if field == "sku":
            boxes = [sighting.box for sighting in merged]
            candidates = ballot.weigh(field, candidates, boxes, CodeSignal.PLACED_AS_ON_OTHER_PAGES)
        decided[field] = choose(candidates)
    return decided | _without_gtin_as_mpn(visible, decided["gtin"], decided["mpn"])


def _candidate(sighting: _Sighting, scale: Scale) -> ValueCandidate:
    return ValueCandidate(scale, sighting.code, sighting.signals, sighting.box.node if sighting.box else None)


def _without_post_id(visible: VisiblePage, sightings: list[_Sighting]) -> list[_Sighting]:
    """WooCommerce gives programs the post's id for a product that has no SKU. A number that the page shows stands."""
    post = _POST_ID.search(visible.outline.body.get("class"))
    if post is None:
        return sightings
    if any(sighting.code == post[1] and sighting.box for sighting in sightings):
        return sightings
    return [sighting for sighting in sightings if sighting.code != post[1]]


def _without_gtin_as_mpn(visible: VisiblePage, gtin: Decision, mpn: Decision) -> dict[str, Decision]:
    """Shops fill in the maker's number with the barcode, since search engines ask for one."""
    number = mpn.value
    if not number:
        return {}
    is_barcode = len(number) >= _SHORTEST_SURE_GTIN and _clean(visible, "gtin", number) == number
    if is_barcode and not gtin.value:
        gtin = replace(mpn, notes=("given as the MPN",), candidates=())
    if gtin.value and _bare(number).lstrip("0") == gtin.value.lstrip("0"):
        mpn = Decision(None, ("blank: it only repeats the GTIN",))
    return {"gtin": gtin, "mpn": mpn}


def _merged(sightings: Sequence[_Sighting]) -> list[_Sighting]:
    """One sighting for each code, however it is punctuated, in the form and the place in which it was first seen."""
    groups = defaultdict(list)
    for sighting in sightings:
        groups[_bare(sighting.code)].append(sighting)
    merged = []
    for group in groups.values():
        found = tuple(dict.fromkeys(signal for sighting in group for signal in sighting.signals))
        box = next((sighting.box for sighting in group if sighting.box), None)
        merged.append(_Sighting(group[0].code, found, box))
    return merged


def _bare(code: str) -> str:
    return "".join(words_of(code))


def _states_sku(product: StatedProduct) -> bool:
    if "sku" in product.values:
        return True
    if product.source is DataSource.MARKUP and "id" in product.values:
        return True
    return any("sku" in variant.values for variant in product.variants)


def _stated(stated: StatedValues, field: str) -> Iterator[_Sighting]:
    for source, values in stated.items():
        if field in values:
            yield _Sighting(_without_label(values[field], field), (_STATED[source],))


def _without_label(value: str, field: str) -> str:
    """Markup on a whole line gives "Item # 17" or "More from the brand: Acme"."""
    labelled = _LABELLED.fullmatch(value)
    if labelled and (says(field, labelled["label"]) or says("model", labelled["label"])):
        return labelled["value"]
    return value


def _unnamed(visible: VisiblePage) -> Iterator[_Sighting]:
    """A SKU that stands with no product's name is the page's own only if there is no other like it."""
    mentioned = mentioned_skus(visible.page)
    in_scripts = code_in(mentioned.pop()) if len(mentioned) == 1 else None
    if in_scripts:
        yield _Sighting(in_scripts, (CodeSignal.THE_ONLY_SKU_IN_SCRIPTS,))
    own = filter(visible.is_own, visible.outline.with_attribute(*_SKU_ATTRIBUTES))
    skus = {code_in(box.get(name)) for box in own for name in _SKU_ATTRIBUTES if box.get(name)}
    in_attributes = skus.pop() if len(skus) == 1 else None
    if in_attributes:
        yield _Sighting(in_attributes, (CodeSignal.THE_ONLY_SKU_IN_ATTRIBUTES,))


def _clean(visible: VisiblePage, field: str, text: str) -> str | None:
    if field == "gtin":
        gtin: str | None = read_stated("gtin", text, visible.context)
        return gtin
    if field == "brand":
        name = text.strip(" .,;")
        is_name = 1 < len(name) <= _LONGEST_VALUE and any(map(str.isalpha, name))
        return name if is_name else None
    return code_in(text)


def _labelled(visible: VisiblePage, labelled: Sequence[Labelled], field: str) -> Iterator[_Sighting]:
    kinds = ("sku", "model") if field == "sku" else (field,)
    entries = [entry for entry in labelled if entry.kind in kinds]
    in_url = codes_in(visible.page.url)
    entries.sort(key=lambda entry: (entry.value not in in_url, visible.distance(entry.text.index)))
    is_first = True
    for entry in entries:
        code = _clean(visible, field, entry.value)
        found: Signals
        if code and entry.kind == "model":
            found = (CodeSignal.LABELLED_AS_A_MODEL,)
        elif code:
            found = signals({CodeSignal.LABELLED: True, CodeSignal.FIRST_SO_LABELLED: is_first})
            is_first = False
        elif field == "sku" and entry.value.isalpha():
            found = (CodeSignal.A_PLAIN_WORD,)
        else:
            continue
        found += signals({
            CodeSignal.NEAR_THE_TITLE: visible.distance(entry.text.index) <= _NEAR,
            CodeSignal.IN_A_POPUP_OR_REVIEW: visible.is_in(entry.text.box, "popup", "review"),
        })  # fmt: skip
        yield _Sighting(code or entry.value, found, entry.text.box)


def _hinted(visible: VisiblePage, field: str) -> Iterator[_Sighting]:
    for box in visible.outline.hinted(field):
        if box.size > 1 or visible.distance(box.start) > _NEAR or not visible.is_in_view(box):
            continue
        shown = visible.outline.words(box)
        if field == "brand" and not shown:
            logos = visible.outline.inside(box, "img")
            shown = logos[0].get("alt") if logos else ""
        if field == "sku":
            shown = shown.strip("#()")
        value = None if ":" in shown else _clean(visible, field, shown)
        if value:
            yield _Sighting(value, (CodeSignal.CLASS_NAMES_IT, CodeSignal.NEAR_THE_TITLE), box)


def _codes_in_addresses(visible: VisiblePage) -> list[str]:
    page = visible.page
    return [*codes_in(page.canonical_url or page.url), *codes_in(page.url)]


def _identifiers(visible: VisiblePage, stated: StatedValues) -> Iterator[_Sighting]:
    """Where a shop shows no SKU, the id that both its URL and its page give the product serves as one."""
    page = visible.page
    in_url = dict.fromkeys(_codes_in_addresses(visible))
    for source, values in stated.items():
        if "id" in values:
            yield _Sighting(without_remark(values["id"]), (_AN_ID[source],))
    for text in visible.outline.texts:
        if text.text in in_url and visible.is_in_view(text.box):
            yield _Sighting(text.text, (CodeSignal.AN_ID_THAT_THE_PAGE_SHOWS,), text.box)
    for code in in_url:
        if is_called_an_id(page, code):
            yield _Sighting(code, (CodeSignal.THE_PAGE_CALLS_IT_AN_ID,))
    product_id = product_id_in(page.canonical_url or page.url)
    if product_id:
        yield _Sighting(product_id, (CodeSignal.PRODUCT_ID_IN_THE_URL,))


def _named_in_url(visible: VisiblePage, sightings: Sequence[_Sighting]) -> list[_Sighting]:
    """One more sighting for each code that the page's address holds too."""
    in_url = _codes_in_addresses(visible)
    path = _bare(visible.page.url.partition("://")[2].partition("/")[2])
    named = []
    for code in dict.fromkeys(sighting.code for sighting in sightings):
        bare = _bare(code)
        is_distinctive = len(bare) >= _SHORTEST_CODE_IN_URL and not bare.isalpha()
        if code in in_url or (is_distinctive and bare in path):
            named.append(_Sighting(code, (CodeSignal.IN_THE_URL,)))
    return named
