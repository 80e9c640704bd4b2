"""The shipped wrappers, importable so that they travel in wheels and eggs."""
