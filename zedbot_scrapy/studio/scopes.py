"""The part of a page that a rule is relative to: the whole of it, or one entry of a list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.locate import locate_field
from zedbot_scrapy.extraction.located import Group
from zedbot_scrapy.extraction.refine import Refined, refine
from zedbot_scrapy.learning.selectors import ancestry
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import descendants
from zedbot_scrapy.studio.draft import Click, Json
from zedbot_scrapy.studio.open_pages import OpenPage
from zedbot_scrapy.values import Context
from zedbot_scrapy.wrapper.editing import only
from zedbot_scrapy.wrapper.rule import compile_field
from zedbot_scrapy.wrapper.schema import Field


@dataclass(frozen=True, slots=True, eq=False)
class PageScope:
    opened: OpenPage
    locale: str | None
    node: LexborNode
    twin: LexborNode

    @classmethod
    def of_page(cls, opened: OpenPage, locale: str | None) -> "PageScope":
        return cls(opened, locale, opened.page.root, opened.twin.root)

    def find(self, click: Click) -> LexborNode | None:
        """Return the clicked node, or its copy, if it is within this scope."""
        if click.page != self.opened.id or click.node >= len(self.opened.nodes):
            return None
        if self.node.mem_id not in self.opened.numbers:
            pairs = zip(descendants(self.node), descendants(self.twin), strict=True)
            return next((node for node, twin in pairs if self.opened.number_of(twin) == click.node), None)
        node = self.opened.nodes[click.node]
        try:
            ancestry(node, self.node)
        except ValueError:
            return None
        return node

    def read(self, parent: Field, field: Field, rules: Sequence[Json]) -> Refined:
        rule = compile_field(parent, field, list(rules))
        return refine(locate_field(self.opened.page, rule, self.node, Context.of(self.opened.page, self.locale)))

    def entries(self, field: Field, group: Json) -> list["PageScope"]:
        """Return the scopes that a group's rule gives its children. Nobody can click entries of markup or JSON."""
        frame = only(group, ("selector", "xpath", "within", "options"))
        if group.keys() & {"json", "slot"} or group.get("automatic") is True:
            return []
        if not frame.keys() & {"selector", "xpath"} and "unflatten" not in frame.get("options", {}):
            return [] if field.multiple else [self]
        rule = compile_field(Field("record"), field, [frame | {"children": {"_": "."}}])
        context = Context.of(self.opened.page, self.locale)

        def entry_nodes(page: Page, scope: LexborNode) -> list[LexborNode | None]:
            found = locate_field(page, rule, scope, context).group.fields[field.name][0].found
            return [entry.node if isinstance(entry, Group) else None for entry in found]

        pairs = zip(entry_nodes(self.opened.page, self.node), entry_nodes(self.opened.twin, self.twin), strict=False)
        return [replace(self, node=node, twin=twin) for node, twin in pairs if node and twin]
