"""The night: its steps, its schedule, and the record of those that have run."""
