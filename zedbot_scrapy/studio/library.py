"""Save a draft as a wrapper, and reopen one. A wrapper's note keeps its sample pages for the next time."""

import re
from difflib import unified_diff
from itertools import islice

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.operations.wrappers import SavedWrapper, open_wrapper, save_wrapper
from zedbot_scrapy.studio.draft import MOST_PAGES, Draft, Json, SamplePage
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.wrapper.editing import without
from zedbot_scrapy.wrapper.files import to_json

_LABELS = {True: "Sample pages:", False: "Pages without a record:"}
"""What stands before the addresses in a note, by whether their pages have a record."""
_URLS = r"((?: https?://\S+)+)"
_DIFF_HEADER_LINES = 2


def save_draft(workspace: Workspace, draft: Draft, *, revision: str | None, replace: bool) -> SavedWrapper:
    if not draft.has_rules:
        raise ZedBotError("There is nothing to save yet. Click a value on the page first.")
    content = _content(draft)
    return save_wrapper(
        workspace, draft.name, content, revision=revision, replace=replace, keep_layout=not draft.is_new
    )


def difference(workspace: Workspace, draft: Draft) -> list[str]:
    """Return what saving would change in the file of the draft's name, as the lines of a unified diff."""
    saved = open_wrapper(workspace, draft.name.strip().lower().removesuffix(".json")).content
    lines = unified_diff(to_json(saved).splitlines(), to_json(_content(draft)).splitlines(), lineterm="", n=1)
    return list(islice(lines, _DIFF_HEADER_LINES, None))


def draft_of(name: str, content: Json) -> Draft:
    """Make a draft of a saved wrapper. Its pages have no id until they are fetched again."""
    draft = Draft(name=name, wrapper=content, is_new=False)
    draft.load()
    listed = _listed_pages(str(content.get("note")))[:MOST_PAGES]
    draft.pages = [SamplePage(id="", url=url, has_record=has_record) for url, has_record in listed]
    return draft


def _content(draft: Draft) -> Json:
    note = _note(draft)
    if draft.is_new:
        head = {"format": 1, "note": note} if note else {"format": 1}
        return head | without(draft.wrapper, ["note"])
    if set(_listed_pages(str(draft.wrapper.get("note")))) == set(_listed_pages(note)):
        return draft.wrapper
    return draft.wrapper | {"note": note} if note else without(draft.wrapper, ["note"])


def _listed_pages(note: str) -> list[tuple[str, bool]]:
    found = {has_record: re.search(label + _URLS, note) for has_record, label in _LABELS.items()}
    return [(url, has_record) for has_record, urls in found.items() if urls for url in urls[1].split()]


def _note(draft: Draft) -> str:
    lists = f"(?:{'|'.join(_LABELS.values())}){_URLS}"
    parts = [re.sub(lists, "", str(draft.wrapper.get("note") or "")).strip()]
    samples = [sample for sample in (*draft.pages, *draft.lost_pages) if absolute_url("", sample.url)]
    for has_record, label in _LABELS.items():
        urls = [sample.url.replace(" ", "%20") for sample in samples if sample.has_record == has_record]
        if urls:
            parts += [label, *urls]
    return " ".join(parts).strip()
