"""Positions and changes as tables, and the words in which they are told."""
