"""The annotator's requests. Each edit takes a draft, and answers with the next draft and its preview."""

from threading import Lock
from urllib.parse import urljoin, urlsplit

from pydantic import Base64Bytes, BaseModel, Field

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations import wrappers
from zedbot_scrapy.operations.kept_pages import keep_loaded_pages
from zedbot_scrapy.operations.trial import Trial, TrialProgress
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.studio import library, opening
from zedbot_scrapy.studio.annotating import annotate, settle, update_guard
from zedbot_scrapy.studio.display import display
from zedbot_scrapy.studio.draft import MOST_PAGES, Click, Draft, Json, LostPage, SamplePage, rewritten
from zedbot_scrapy.studio.messages import STARTED_BY
from zedbot_scrapy.studio.open_pages import OpenPage, OpenPages
from zedbot_scrapy.studio.preview import preview
from zedbot_scrapy.studio.suggestions import suggest
from zedbot_scrapy.studio.survey import sorted_by_kind, varied_links
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.wrapper import files


class DraftEdit(BaseModel):
    draft: Draft


class PageToOpen(DraftEdit):
    url: str = ""
    html: str | None = None
    file_name: str = ""
    file: Base64Bytes | None = None
    has_record: bool | None = None
    """Given where the page's kind is known, as that of a product's page which has stopped giving a record."""


class Annotation(DraftEdit):
    path: list[str] = Field(min_length=1, max_length=8)
    clicks: list[Click] = Field(min_length=1, max_length=2)


class RuleChange(DraftEdit):
    layout: int = Field(ge=0)
    addresses: list[list[str | int]]
    rules: list[Json]


class WrapperText(DraftEdit):
    text: str


class RefetchOptions(DraftEdit):
    everything: bool = False


class SaveOptions(DraftEdit):
    revision: str | None = None
    replace: bool = False


class ByName(BaseModel):
    name: str


class RecordsAfter(BaseModel):
    after: int = Field(0, ge=0, lt=2**31)


class AnnotatorRequests:
    def __init__(self) -> None:
        self.open_pages = OpenPages()
        self._lock = Lock()  # Selectors mark a page's tree while they run.
        self._trial: Trial | None = None
        self._trial_lock = Lock()

    def start(self, workspace: Workspace) -> wrappers.WrapperList:
        return wrappers.list_wrappers(workspace)

    def page(self, asked: ByName) -> Json:
        with self._lock:
            opened = self.open_pages[asked.name]
            return {"base": opened.page.base_url, "nodes": display(opened)}

    def url_of(self, page_id: str) -> str:
        with self._lock:
            return self.open_pages[page_id].page.url

    def open(self, asked: PageToOpen) -> Json:
        draft = asked.draft
        wrapper = draft.load()
        if len(draft.pages) + len(draft.lost_pages) >= MOST_PAGES:
            raise ZedBotError(f"A wrapper has at most {MOST_PAGES} sample pages. Close one first.")
        if asked.file is not None:
            opened = opening.saved(asked.file_name, asked.file)
        elif asked.html is not None:
            opened = opening.captured(asked.url, asked.html, wrapper)
        else:
            opened = opening.fetched(asked.url, wrapper)
        with self._lock:
            first = next((self.open_pages[sample.id] for sample in draft.pages if sample.has_record), None)
            is_other_kind = first is not None and first.is_surely_product and opened.is_surely_no_product
            self._add(draft, opened, not is_other_kind if asked.has_record is None else asked.has_record)
            if draft.is_new and "start_urls" not in wrapper.data and absolute_url("", opened.page.url):
                draft.wrapper["start_urls"] = [urljoin(opened.page.url, "/")]
            draft.name = draft.name or (urlsplit(opened.page.url).hostname or "shop").removeprefix("www.")
            if not draft.has_rules and len(draft.pages) == 1:
                suggest(draft, self.open_pages)
            elif asked.has_record is False:
                update_guard(draft, self.open_pages)
            else:
                settle(draft, self.open_pages)
            return self._answer(draft) | {"page": opened.id}

    def find_pages(self, asked: DraftEdit) -> Json:
        draft = asked.draft
        wrapper = draft.load()
        if not wrapper.spec.start_urls:
            raise ZedBotError("Give the shop's start address under Settings first.")
        found = opening.more_samples(wrapper.spec.start_urls[0], wrapper, {sample.url for sample in draft.pages})
        with self._lock:
            for opened, has_record in found[: MOST_PAGES - len(draft.pages) - len(draft.lost_pages)]:
                self._add(draft, opened, has_record)
            if draft.is_new:
                update_guard(draft, self.open_pages, afresh=True)
            return self._answer(draft)

    def survey(self, asked: DraftEdit) -> Json:
        """Fetch pages around the first sample that came from the shop. It changes no draft, so editing goes on."""
        wrapper = asked.draft.load()
        with self._lock:
            samples = (self.open_pages[sample.id] for sample in asked.draft.pages if sample.has_record)
            first = next((opened for opened in samples if not opened.is_file), None)
            reads_one_product = "Product" in wrapper.schema.itemtypes and not wrapper.layouts[0].field.multiple
            links = varied_links(first.page, wrapper) if first and reads_one_product else []
        if not links:
            return {"survey": []}
        found, _ = opening.fetched_again(links, wrapper)
        with self._lock:
            return {"survey": [each.model_dump() for each in sorted_by_kind(map(self.open_pages.put, found.values()))]}

    def try_survey(self, asked: DraftEdit) -> Json:
        with self._lock:
            if asked.draft.is_new and asked.draft.survey:
                update_guard(asked.draft, self.open_pages)
            return self._answer(asked.draft)

    def refetch(self, asked: RefetchOptions) -> Json:
        """Fetch the pages that the studio no longer has, or else all that have a web address, lost ones included."""
        draft = asked.draft
        wrapper = draft.load()
        if asked.everything:
            draft.pages = [*draft.pages, *draft.lost_pages]
            draft.lost_pages = []
        urls = []
        for sample in draft.pages:
            is_asked_for = asked.everything and absolute_url("", sample.url) is not None
            if is_asked_for or sample.id not in self.open_pages:
                urls.append(sample.url)
        again, faults = opening.fetched_again(urls, wrapper)
        with self._lock:
            samples = draft.pages
            draft.pages = []
            for sample in samples:
                if sample.url in again or sample.id in self.open_pages:
                    self._add(draft, again.get(sample.url) or self.open_pages[sample.id], sample.has_record)
                else:
                    draft.lost_pages.append(LostPage(**sample.model_dump(exclude={"fault"}), fault=faults[sample.url]))
            if any(sample.id not in self.open_pages for sample in draft.survey or ()):
                draft.survey = None
            if asked.everything and not draft.has_rules and draft.pages:
                suggest(draft, self.open_pages)
            return self._answer(draft) | {"faults": [f"{url} {fault}" for url, fault in faults.items()]}

    def annotate(self, asked: Annotation) -> Json:
        with self._lock:
            new_list = annotate(asked.draft, self.open_pages, asked.path, asked.clicks)
            return self._answer(asked.draft) | {"new_list": new_list}

    def set_rules(self, asked: RuleChange) -> Json:
        draft = asked.draft
        for address in asked.addresses:
            draft.set_root(asked.layout, rewritten(draft.root(asked.layout), address, asked.rules))
            draft.forget(".".join(step for step in address if isinstance(step, str)))
        with self._lock:
            if not asked.rules:
                settle(draft, self.open_pages)
            return self._answer(draft)

    def set_text(self, asked: WrapperText) -> Json:
        draft = asked.draft
        old = draft.wrapper.get("children") or {}
        draft.wrapper = files.parse_object(asked.text, draft.name or "wrapper")
        draft.load()
        for name in old:
            if (draft.wrapper.get("children") or {}).get(name) != old[name]:
                draft.forget(name)
        return self.preview(asked)

    def sort_pages(self, asked: DraftEdit) -> Json:
        """The user has said which pages have a record."""
        with self._lock:
            update_guard(asked.draft, self.open_pages, afresh=True)
            return self._answer(asked.draft)

    def preview(self, asked: DraftEdit) -> Json:
        with self._lock:
            return self._answer(asked.draft)

    def save(self, workspace: Workspace, asked: SaveOptions) -> wrappers.SavedWrapper:
        return library.save_draft(workspace, asked.draft, revision=asked.revision, replace=asked.replace)

    def keep_tests(self, workspace: Workspace, asked: DraftEdit) -> Json:
        """Keep the sample pages as tests, each as a crawl with the saved wrapper would get it."""
        wrapper = wrappers.load_saved(asked.draft.name)
        with self._lock:
            samples = [self.open_pages[sample.id] for sample in asked.draft.pages]
            pages = [opened.page if wrapper.spec.render else opened.served or opened.page for opened in samples]
            kept = keep_loaded_pages(workspace, wrapper, pages)
        return {"kept": len(kept.pages), "folder": kept.folder}

    def reopen(self, workspace: Workspace, asked: ByName) -> Json:
        opened = wrappers.open_wrapper(workspace, asked.name)
        draft = library.draft_of(asked.name, opened.content)
        return self.refetch(RefetchOptions(draft=draft)) | {"revision": opened.revision}

    def start_trial(self, workspace: Workspace, asked: DraftEdit) -> None:
        wrapper = asked.draft.load()
        if not asked.draft.has_rules:
            raise ZedBotError("There are no rules to try yet. Click a value on the page first.")
        self.close()
        with self._trial_lock:
            self._trial = Trial(workspace, wrapper, started_by=STARTED_BY)

    def trial(self, asked: RecordsAfter) -> TrialProgress:
        with self._trial_lock:
            if self._trial is None:
                raise ZedBotError("No trial crawl is running.")
            return self._trial.progress(asked.after)

    def stop_trial(self) -> None:
        with self._trial_lock:
            if self._trial is not None:
                self._trial.stop()

    def close(self) -> None:
        with self._trial_lock:
            if self._trial is not None:
                self._trial.close()
            self._trial = None

    def _add(self, draft: Draft, opened: OpenPage, has_record: bool = True) -> None:
        """A page takes the place of an earlier copy of itself."""
        added = SamplePage(id=self.open_pages.put(opened).id, url=opened.page.url, has_record=has_record)
        at = next((n for n, sample in enumerate(draft.pages) if sample.url == added.url), len(draft.pages))
        draft.pages[at : at + 1] = [added]
        draft.lost_pages = [lost for lost in draft.lost_pages if lost.url != added.url]

    def _answer(self, draft: Draft) -> Json:
        return {"draft": draft.model_dump(), "preview": preview(draft, self.open_pages)}
