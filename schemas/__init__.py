"""The shipped schemas, importable so that they travel in wheels and eggs."""
