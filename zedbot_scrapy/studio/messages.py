"""What the annotator's requests have in common."""

STARTED_BY = "the studio"
"""Who a trial crawl is said to be started by."""
