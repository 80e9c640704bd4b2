"""Which pages a run must read. Everything here is a pure function of what is known and what was seen."""
