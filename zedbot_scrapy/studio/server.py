"""Listen on loopback, say where, and serve until interrupted."""

import secrets
import socket
import threading
import webbrowser
from contextlib import suppress

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.workspace import Workspace


def serve(workspace: Workspace, port: int, *, open_browser: bool) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError:
        raise ZedBotError(
            f"Port {port} cannot be used. Is a studio already running?", parameter="port", advice="Choose another"
        ) from None
    with listener, suppress(KeyboardInterrupt):
        port = listener.getsockname()[1]
        token = secrets.token_urlsafe(24)
        address = f"http://127.0.0.1:{port}/?token={token}"
        print(f"{address}\nZedBot Studio is running. Ctrl-C stops it.", flush=True)
        if open_browser:  # A text-mode browser would block, and its request would wait for the server.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

        # The socket already queues connections, so the slow imports can come after the address.
        import uvicorn

        from zedbot_scrapy.studio.app import make_app

        app = make_app(workspace, port, token)
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
        uvicorn.Server(config).run(sockets=[listener])
