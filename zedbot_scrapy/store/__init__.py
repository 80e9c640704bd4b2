"""The database: shops, runs, links and records."""
