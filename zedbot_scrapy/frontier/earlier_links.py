"""The links that earlier nights have seen. A quick run follows only the others."""

from dataclasses import dataclass, field

from zedbot_scrapy.frontier.links import KNOWN_DEAD, Role
from zedbot_scrapy.urls.address import Address
from zedbot_scrapy.urls.paging import is_view, position_of

SEEN_BEFORE = "seen on an earlier night"


@dataclass(slots=True)
class EarlierLinks:
    """What each link was on an earlier night, by the link's key."""

    products: dict[int, str] = field(default_factory=dict)
    listings: set[int] = field(default_factory=set)
    others: dict[int, bool] = field(default_factory=dict)
    """Whether each stood in a tile."""
    dead: set[int] = field(default_factory=set)
    unread: set[int] = field(default_factory=set)
    followed_series: set[int] = field(default_factory=set)

    def is_new(self, address: Address, key: int, role: Role | None) -> bool:
        if key in self.products or key in self.listings:
            return False
        if key not in self.others:
            return role is Role.TILE or not is_view(address)
        # A teaser may have got a price, and the empty page past a listing's end may have filled.
        if role is Role.TILE:
            return not self.others[key]
        was_read = key not in self.dead and key not in self.unread
        return was_read and position_of(address).series in self.followed_series

    def reason(self, key: int) -> str:
        return KNOWN_DEAD if key in self.dead else SEEN_BEFORE
