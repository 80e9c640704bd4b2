"""Save a draft as a wrapper, and reopen one. A wrapper's note keeps its sample pages for the next time."""

import re

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.operations.wrappers import SavedWrapper, save_wrapper
from zedbot_scrapy.studio.draft import MOST_PAGES, Draft, Json, SamplePage
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.wrapper.editing import without

_LABELS = {True: "Sample pages:", False: "Pages without a record:"}
"""What stands before the addresses in a note, by whether their pages have a record."""
_URLS = r"((?: https?://\S+)+)"


def save_draft(workspace: Workspace, draft: Draft, *, revision: str | None, replace: bool) -> SavedWrapper:
    if not draft.has_rules:
        raise ZedBotError("There is nothing to save yet. Click a value on the page first.")
    content = _content(draft)
    return save_wrapper(
        workspace, draft.name, content, revision=revision, replace=replace, keep_layout=not draft.is_new
    )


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
    # Only a note that lists sample pages already is the studio's to keep up.
    listed = _listed_pages(str(draft.wrapper.get("note")))
    if listed and set(listed) != set(_listed_pages(note)):
        return draft.wrapper | {"note": note}
    return draft.wrapper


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
