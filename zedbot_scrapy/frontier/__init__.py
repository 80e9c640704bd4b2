"""Which link to fetch next, and which pages show the same product."""
