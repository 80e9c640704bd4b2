"""The public API. Each module has the `router` of one subject, which the app finds by itself."""
