"""Back a workspace up while it is in use, and restore it."""
