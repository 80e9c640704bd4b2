"""Bounds on what shops and files may send, set well above real use. docs/limits.md explains each."""

PAGE_BYTES = 16 * 2**20
TREE_DEPTH = 400
LINKS_PER_PAGE = 20_000
URL_LENGTH = 2_083
SITEMAP_BYTES = 50 * 2**20
WRAPPER_BYTES = 4 * 2**20
WRAPPER_NESTING = 64
SELECTOR_LENGTH = 4_000
PATTERN_SECONDS = 0.25
REPAIRED_JSON_BYTES = 200_000
