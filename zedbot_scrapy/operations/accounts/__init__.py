"""The users of a server: who they are, and how they prove it."""
