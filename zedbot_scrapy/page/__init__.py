"""One parsed document: its tree, selectors, text, embedded markup and links."""
