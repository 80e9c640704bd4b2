"""The app on loopback, and its users."""

import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx

from zedbot_scrapy.operations.accounts.tokens import add_token
from zedbot_scrapy.operations.accounts.users import add_user, list_users
from zedbot_scrapy.server.app import make_app
from zedbot_scrapy.server.callers import TeamLogins
from zedbot_scrapy.server.listening import make_server
from zedbot_scrapy.values.roles import Role

PASSWORD = "correct horse battery"


@contextmanager
def running(make, proxies=()):
    """Serve the app that `make(port)` returns, and yield its address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        server = make_server(make(port), proxies)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            server.should_exit = True
            thread.join()


class Team(ExitStack):
    """A team's server. Its clients' paths are relative to /api/v1."""

    def __init__(self, workspace, proxies=(), requests_a_minute=1_000_000):
        super().__init__()
        self.workspace = workspace
        self.app = make_app(workspace, TeamLogins(workspace), requests_a_minute=requests_a_minute)
        self.url = self.enter_context(running(lambda _: self.app, proxies))

    def stranger(self, **headers):
        client = httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=300, verify=False)
        return self.enter_context(client)

    def user(self, role):
        """The name of the user with this role, which is the role's own."""
        if role not in [user.name for user in list_users(self.workspace)]:
            add_user(self.workspace, role, Role(role), PASSWORD)
        return role

    def client(self, role):
        """A program with an API token."""
        return self.stranger(Authorization=f"Bearer {add_token(self.workspace, self.user(role)).token}")

    def logged_in(self, role):
        """A browser with a session."""
        client = self.stranger()
        session = client.post("/session", json={"name": self.user(role), "password": PASSWORD}).raise_for_status()
        client.headers["X-ZedBot-CSRF"] = session.json()["csrf_token"]
        return client
