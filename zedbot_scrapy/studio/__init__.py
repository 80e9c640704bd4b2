"""The local web app: an annotator that makes wrappers from clicks, and a dashboard of the shops."""

from pathlib import Path

STATIC = Path(__file__).with_name("static")
