"""Each thing that a user can do, as one function over a `Workspace` with a typed result."""
