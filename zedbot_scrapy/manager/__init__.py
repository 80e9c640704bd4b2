"""Crawl many shops, each as a process of its own: on this machine, or on Scrapyd nodes."""
