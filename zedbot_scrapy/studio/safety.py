"""What a browser may do with a shop's page that the studio shows."""

import re
from urllib.parse import urlsplit


def frame_policy(page_url: str) -> str:
    """Return the policy of the frame that shows a shop's page: styles, images and fonts, and nothing that acts.

    Plain HTTP is open to the shop's own host only, which keeps a page away from services on the user's network.
    """
    parts = urlsplit(page_url)
    sources = "https: data:"
    host = parts.netloc.lower()
    if parts.scheme == "http" and re.fullmatch(r"[a-z0-9.-]+(:\d+)?", host):
        sources += f" http://{host} http://*.{host.removeprefix('www.')}"
    return (
        f"sandbox allow-same-origin; default-src 'none'; style-src {sources} 'unsafe-inline'; img-src {sources}; "
        f"font-src {sources}; form-action 'none'; frame-ancestors 'self'"
    )
