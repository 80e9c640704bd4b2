"""ZedBot's signals."""

run_ended = object()
"""A run has stopped, and its feeds and its catalogue are written. docs/scrapy.md lists the arguments."""

task_read = object()
"""For ZedBot's own components: the spider has read a response or a failure, and is about to yield its items."""

visit_held = object()
"""For ZedBot's own components: the spider wants this response again once the shop's other pages have voted."""
