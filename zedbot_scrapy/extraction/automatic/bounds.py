"""Bounds on the work that one page can cause and on what a crawl remembers. docs/limits.md explains each."""

AMOUNTS_PER_PAGE = 2_000
VARIANTS = 500
ATTRIBUTES = 300
IMAGES = 100
REVIEWS = 100
REMEMBERED_TEXTS = 5_000
REMEMBERED_PRODUCTS = 20_000
