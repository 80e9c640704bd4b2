"""Find the types among pages: by the chunks of text that they share, checked and completed by structure."""

from collections import defaultdict
from collections.abc import Mapping

from zedbot_scrapy.extraction.templates.outline import Outline
from zedbot_scrapy.rules.template.grammar import TEXT

MAX_CLUSTERS = 100
_LEAST_PAGES = 10
_CHUNKS_TRIED = 200
_PAGES_CHECKED = 30
_PATH_STEPS = 3
ALIKE = 0.6

Chunks = Mapping[int, tuple[int, ...]]
"""Each text on a page with the places where it stands. Both are hashes, so that thousands of pages fit in memory."""


def chunks_of(outline: Outline) -> Chunks:
    chunks: dict[int, set[int]] = defaultdict(set)
    pending = [(outline.root, ("html",))]
    while pending:
        node, path = pending.pop()
        for child in node.children:
            if child.tag == TEXT:
                chunks[hash(outline.texts[child.span.start])].add(path)
            else:
                marks = sorted(m for m in child.marks if not any(map(str.isdigit, m)))
                pending.append((child, (*path, child.tag + "".join(marks))))
    return chunks
