"""The user's own products: reading them from files, storing them, and writing new prices for the user's shop."""
