"""Which offers compare with the user's products, and where each product stands. Nothing here reads a database."""
