"""Who may talk to the studio, and what a browser may do with its answers."""

import re
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

TOKEN_HEADER = "X-ZedBot-Token"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; object-src 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class AccessControl:
    """It refuses other hosts' names and other sites' requests, and wants the token for everything under /api."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app = app
        self._token = token.encode()
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if host not in self._hosts:
            return JSONResponse({"error": "The studio answers only as 127.0.0.1 or localhost."}, 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return JSONResponse({"error": "The studio answers only its own pages."}, 403)
        given = headers.get(TOKEN_HEADER, "").encode()
        if scope["path"].startswith("/api/") and not secrets.compare_digest(given, self._token):
            return JSONResponse({"error": "Open the address that `zedbot studio` printed when it started."}, 401)
        return None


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
