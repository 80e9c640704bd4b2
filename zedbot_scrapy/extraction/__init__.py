"""Run a wrapper on a page: locate, refine, score."""
