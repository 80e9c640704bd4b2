"""Signals between ZedBot's own components."""

visit_read = object()
"""The spider has read a response or a failure, and is about to yield its items. Argument: `visit`."""
