"""Read a page with a template of landmarks."""

from zedbot_scrapy.extraction.templates.splitting import Tokens, grow, is_tag, split, tokenize
from zedbot_scrapy.extraction.templates.tree import Found, Span, TextTree
from zedbot_scrapy.wrapper.template.landmarks import GAP, Landmarks


def read_landmarks(landmarks: Landmarks, tree: TextTree) -> tuple[Found, float]:
    """The slots, and the share of the landmarks' distinct tokens that the page has."""
    page = tokenize(tree)
    sequences = (landmarks.tokens, page.tokens)
    # A column is a token's position in the template, and its position in the page.
    places = {column[0]: column[1] for column in grow(sequences, split(sequences))}
    found: Found = {}
    for position, slot in landmarks.slots.items():
        left = places.get(position - 1)
        if left is None:
            continue
        closer = landmarks.tokens[position + 1]
        right = page.ends[left] if closer == page.tokens[page.ends[left]] else places.get(position + 1)
        if right is not None and right > left + 1:
            found[slot] = span_between(page, left, right)
    return found, len({landmarks.tokens[n] for n in places}) / max(len({*landmarks.tokens} - {GAP}), 1)


def span_between(page: Tokens, left: int, right: int) -> Span:
    """The whole texts that a gap touches, so that a value keeps the sign or unit that all pages share."""
    end = page.places[right - 1]
    if not is_tag(page.tokens[right - 1]):
        end += 1
    return Span(page.places[left + 1], end)
