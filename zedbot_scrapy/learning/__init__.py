"""Learners. Each one writes an ordinary wrapper."""
