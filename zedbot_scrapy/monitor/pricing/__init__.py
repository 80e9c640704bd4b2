"""Which offers are comparable with my products, and where my prices stand among them. Nothing here reads a database."""
