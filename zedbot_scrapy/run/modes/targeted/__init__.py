"""Read only what may match the user's catalogue."""
