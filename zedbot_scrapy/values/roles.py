"""What a user of the server may do."""

from enum import StrEnum


class Role(StrEnum):
    """Viewers read. Editors also decide and set prices. Admins also manage users, shops' settings and channels."""

    VIEWER = "viewer"
    EDITOR = "editor"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        roles = list(Role)
        return roles.index(self) >= roles.index(other)
