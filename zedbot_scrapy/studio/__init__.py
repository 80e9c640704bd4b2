"""The local web app: an annotator that makes wrappers from clicks, and a dashboard of the shops."""
