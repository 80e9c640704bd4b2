"""The annotator's requests. Each edit takes a draft, and answers with the next draft and its preview."""

from dataclasses import replace
from threading import Lock
from urllib.parse import urljoin, urlsplit

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations import trial, wrappers
from zedbot_scrapy.operations.doubts import fetch_doubted_page
from zedbot_scrapy.operations.kept_pages import keep_loaded_pages
from zedbot_scrapy.operations.trial import TrialProgress
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.page.text import text_of
from zedbot_scrapy.studio import answers, asks, library, opening
from zedbot_scrapy.studio.annotating import annotate, settle
from zedbot_scrapy.studio.blanks import mark_blank
from zedbot_scrapy.studio.display import display
from zedbot_scrapy.studio.draft import MOST_PAGES, Draft, LostPage, SamplePage, rewritten
from zedbot_scrapy.studio.guarding import update_guard
from zedbot_scrapy.studio.open_pages import OpenPage, OpenPages
from zedbot_scrapy.studio.preview import preview
from zedbot_scrapy.studio.suggestions import suggest, try_suggestions
from zedbot_scrapy.studio.survey import more_product_links, sorted_by_kind, varied_links
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.wrapper import files
from zedbot_scrapy.wrapper.loading import Wrapper

_LONGEST_RIVAL_TEXT = 120


class AnnotatorRequests:
    """One user's annotator. It holds only their open pages, which can be fetched again."""

    def __init__(self, workspace: Workspace, user: str) -> None:
        self.open_pages = OpenPages()
        self._workspace = workspace
        self._user = user
        self._lock = Lock()  # Selectors mark a page's tree while they run.
        self._trial_lock = Lock()  # A new trial deletes the last one's files.

    def start(self) -> wrappers.WrapperList:
        return wrappers.list_wrappers(self._workspace)

    def page(self, asked: asks.ByName) -> answers.ShownPage:
        with self._lock:
            opened = self.open_pages[asked.name]
            return answers.ShownPage(opened.page.base_url, display(opened))

    def url_of(self, page_id: str) -> str:
        with self._lock:
            return self.open_pages[page_id].page.url

    def open(self, asked: asks.PageToOpen) -> answers.Edited:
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
            has_record = asked.has_record
            if has_record is None:
                has_record = not self._is_other_kind(draft, wrapper, opened)
            self._add(draft, opened, has_record)
            if draft.is_new and "start_urls" not in wrapper.data and absolute_url("", opened.page.url):
                draft.wrapper["start_urls"] = [urljoin(opened.page.url, "/")]
            draft.name = draft.name or (urlsplit(opened.page.url).hostname or "shop").removeprefix("www.")
            if not draft.has_rules and len(draft.pages) == 1:
                suggest(draft, self.open_pages)
            elif not has_record:
                update_guard(draft, self.open_pages)
            else:
                settle(draft, self.open_pages)
            return replace(self._answer(draft), page=opened.id)

    def find_pages(self, asked: asks.DraftEdit) -> answers.Edited:
        draft = asked.draft
        wrapper = draft.load()
        if not wrapper.spec.start_urls:
            raise ZedBotError("The wrapper has no start address. Give one under Settings, beside Save.")
        found = opening.more_samples(wrapper.spec.start_urls[0], wrapper, {sample.url for sample in draft.pages})
        with self._lock:
            for opened, has_record in found[: MOST_PAGES - len(draft.pages) - len(draft.lost_pages)]:
                self._add(draft, opened, has_record)
            update_guard(draft, self.open_pages, afresh=draft.is_new)
            return self._answer(draft)

    def survey(self, asked: asks.DraftEdit) -> answers.Surveyed:
        """Fetch pages around the first sample that came from the shop. It changes no draft, so editing goes on."""
        wrapper = asked.draft.load()
        with self._lock:
            samples = (self.open_pages[sample.id] for sample in asked.draft.pages if sample.has_record)
            first = next((opened for opened in samples if not opened.is_file), None)
            if first is None or not _reads_one_product(wrapper):
                return answers.Surveyed([])
            links = varied_links(first.page, wrapper)
        around = opening.fetched_all(links, wrapper)
        if asked.draft.suggested:
            with self._lock:
                links = more_product_links(first, around, wrapper)
            around += opening.fetched_all(links, wrapper)
        with self._lock:
            return answers.Surveyed(sorted_by_kind(map(self.open_pages.put, around)))

    def try_survey(self, asked: asks.DraftEdit) -> answers.Edited:
        with self._lock:
            if asked.draft.is_new and asked.draft.survey:
                update_guard(asked.draft, self.open_pages)
            return self._answer(asked.draft)

    def refetch(self, asked: asks.RefetchOptions) -> answers.Edited:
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
            return self._answer(draft)

    def annotate(self, asked: asks.Annotation) -> answers.Edited:
        with self._lock:
            new_list = annotate(asked.draft, self.open_pages, asked.path, asked.clicks)
            return replace(self._answer(asked.draft), new_list=new_list)

    def mark_blank(self, asked: asks.BlankField) -> answers.Edited:
        with self._lock:
            mark_blank(asked.draft, self.open_pages, asked.name, asked.page)
            return self._answer(asked.draft)

    def set_rules(self, asked: asks.RuleChange) -> answers.Edited:
        draft = asked.draft
        for address in asked.addresses:
            draft.set_root(asked.layout, rewritten(draft.root(asked.layout), address, asked.rules))
            draft.forget(".".join(step for step in address if isinstance(step, str)))
        with self._lock:
            if not asked.rules:
                settle(draft, self.open_pages)
            return self._answer(draft)

    def set_text(self, asked: asks.WrapperText) -> answers.Edited:
        draft = asked.draft
        old = draft.wrapper.get("children") or {}
        draft.wrapper = files.parse_object(asked.text, draft.name or "wrapper")
        draft.load()
        for name in old:
            if (draft.wrapper.get("children") or {}).get(name) != old[name]:
                draft.forget(name)
        return self.preview(asked)

    def sort_pages(self, asked: asks.DraftEdit) -> answers.Edited:
        """The user has said which pages have a record."""
        with self._lock:
            update_guard(asked.draft, self.open_pages, afresh=True)
            return self._answer(asked.draft)

    def preview(self, asked: asks.DraftEdit) -> answers.Edited:
        with self._lock:
            return self._answer(asked.draft)

    def save(self, asked: asks.SaveOptions) -> wrappers.SavedWrapper:
        return library.save_draft(self._workspace, asked.draft, revision=asked.revision, replace=asked.replace)

    def difference(self, asked: asks.DraftEdit) -> answers.Difference:
        return answers.Difference(library.difference(self._workspace, asked.draft))

    def keep_tests(self, asked: asks.DraftEdit) -> answers.KeptTests:
        """Keep the sample pages as tests, each as a crawl with the saved wrapper would get it."""
        wrapper = wrappers.load_saved(asked.draft.name)
        with self._lock:
            samples = [self.open_pages[sample.id] for sample in asked.draft.pages]
            pages = [opened.page if wrapper.spec.render else opened.served or opened.page for opened in samples]
            kept = keep_loaded_pages(self._workspace, wrapper, pages)
        return answers.KeptTests(len(kept.pages), kept.folder)

    def reopen(self, asked: asks.ByName) -> answers.Reopened:
        opened = wrappers.open_wrapper(self._workspace, asked.name)
        edited = self.refetch(asks.RefetchOptions(draft=library.draft_of(asked.name, opened.content)))
        return answers.Reopened(edited.draft, edited.preview, opened.revision)

    def open_doubt(self, asked: asks.LayoutPage) -> answers.PageInDoubt:
        """Open a page whose price is in doubt, so that the user can click the right amount."""
        doubted = fetch_doubted_page(self._workspace, asked.shop_id, asked.layout, asked.url)
        opened = OpenPage(doubted.page)
        rivals = [
            answers.RivalAmount(amount, opened.numbers[box.node.mem_id], text_of(box.node)[:_LONGEST_RIVAL_TEXT])
            for amount, box in zip(doubted.doubt.amounts, doubted.doubt.boxes, strict=True)
        ]
        with self._lock:
            return answers.PageInDoubt(self.open_pages.put(opened).id, rivals)

    def start_trial(self, asked: asks.DraftEdit) -> None:
        wrapper = asked.draft.load()
        if not asked.draft.has_rules:
            raise ZedBotError("There are no rules to try yet. Click a value on the page first.")
        with self._trial_lock:
            trial.start_trial(self._workspace, wrapper, user=self._user)

    def trial(self, asked: asks.RecordsAfter) -> TrialProgress:
        with self._trial_lock:
            return trial.trial_progress(self._workspace, asked.after, user=self._user)

    def stop_trial(self) -> None:
        with self._trial_lock:
            trial.stop_trial(self._workspace, user=self._user)

    def close(self) -> None:
        with self._trial_lock:
            trial.discard_trial(self._workspace, user=self._user)

    def _is_other_kind(self, draft: Draft, wrapper: Wrapper, opened: OpenPage) -> bool:
        """Whether the extractor is sure that the first sample is a product's page, and that this one is not."""
        first = next((self.open_pages[sample.id] for sample in draft.pages if sample.has_record), None)
        if first is None or not _reads_one_product(wrapper):
            return False
        return first.is_surely_product and opened.is_surely_no_product

    def _add(self, draft: Draft, opened: OpenPage, has_record: bool = True) -> None:
        """A page takes the place of an earlier copy of itself."""
        added = SamplePage(id=self.open_pages.put(opened).id, url=opened.page.url, has_record=has_record)
        at = next((n for n, sample in enumerate(draft.pages) if sample.url == added.url), len(draft.pages))
        draft.pages[at : at + 1] = [added]
        draft.lost_pages = [lost for lost in draft.lost_pages if lost.url != added.url]

    def _answer(self, draft: Draft) -> answers.Edited:
        try_suggestions(draft, self.open_pages)  # Any edit may bring new pages, an undo included.
        return answers.Edited(draft, preview(draft, self.open_pages))


def _reads_one_product(wrapper: Wrapper) -> bool:
    return "Product" in wrapper.schema.itemtypes and not wrapper.layouts[0].field.multiple
