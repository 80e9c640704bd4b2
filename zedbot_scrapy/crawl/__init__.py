"""One crawl of one shop, from its arguments to its verdict. The Scrapy components share it."""
