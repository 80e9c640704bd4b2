"""Hand crawls to Scrapyd nodes, the least busy first."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import httpx

from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.guard import trusted
from zedbot_scrapy.manager.runner import Life
from zedbot_scrapy.manager.shops import ShopCrawl
from zedbot_scrapy.urls.resolving import absolute_url

_TIMEOUT = httpx.Timeout(30, connect=5)
_REST_SECONDS = 15
"""How long a node is left alone after it failed, so that a dead one does not slow every round."""
_OUTAGE_SECONDS = 120
_LISTING_SECONDS = 1
_LIVES = {"pending": Life.ALIVE, "running": Life.ALIVE, "finished": Life.EXITED}


class NodeError(ZedBotError):
    """A node did not answer, or refused."""

    code = "node-failed"


class Node:
    def __init__(self, url: str, warn: Callable[[Problem], None]) -> None:
        if absolute_url("", url) is None:
            raise ZedBotError("A Scrapyd node's address is written like http://node1:6800.")
        self.client = httpx.Client(base_url=url, timeout=_TIMEOUT)
        self.name = str(self.client.base_url.copy_with(userinfo=b"")).rstrip("/")
        self.fault = ""
        self._warn = warn
        self._rests_until = 0.0
        self._jobs: dict[str, Life] = {}
        self._listing_due = 0.0

    def ask(self, method: str, endpoint: str, **options: Any) -> dict[str, Any]:
        if time.monotonic() < self._rests_until:
            raise NodeError(self.fault)
        try:
            with trusted():
                return self._answer(self.client.request(method, endpoint, **options))
        except (httpx.HTTPError, NodeError) as error:
            fault = f"{self.name}: {error or type(error).__name__}"
            if fault != self.fault:
                self._warn(Problem(f"A node cannot be used: {fault}", NodeError.code))
            self.fault = fault
            self._rests_until = time.monotonic() + _REST_SECONDS
            raise NodeError(fault) from None

    def jobs(self) -> dict[str, Life] | None:
        """Return the jobs of every project, by id. None means that the node is out of reach."""
        if time.monotonic() >= self._listing_due:
            try:
                listing = self.ask("GET", "listjobs.json")
            except NodeError:
                return None
            self._jobs = {job["id"]: life for state, life in _LIVES.items() for job in listing[state]}
            self._listing_due = time.monotonic() + _LISTING_SECONDS
        return self._jobs

    def load(self) -> int | None:
        jobs = self.jobs()
        return None if jobs is None else list(jobs.values()).count(Life.ALIVE)

    def schedule(self, job: str, form: Mapping[str, Any]) -> None:
        self.ask("POST", "schedule.json", data={**form, "jobid": job})
        self._jobs[job] = Life.ALIVE

    @staticmethod
    def _answer(response: httpx.Response) -> dict[str, Any]:
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise NodeError("it wants a password. Write its address like http://USER:PASSWORD@node1:6800")
        answer = None
        with suppress(ValueError):
            answer = response.json()
        if not isinstance(answer, dict) or "node_name" not in answer:
            raise NodeError(f"its answer (HTTP {response.status_code}) is not Scrapyd's")
        if answer.get("status") != "ok":
            message = str(answer.get("message")).strip().rpartition("\n")[2]
            raise NodeError(message + (". Run scrapyd-deploy" if message.endswith("not found") else ""))
        return answer


class RemoteJob:
    def __init__(self, node: Node, project: str, job: str) -> None:
        self._node = node
        self._names = {"project": project, "job": job}
        self.place = node.name
        self.log = f"{node.name}/logs/{project}/zedbot/{job}.log"

    def life(self) -> Life:
        return (self._node.jobs() or {}).get(self._names["job"], Life.LOST)

    def stop(self) -> None:
        with suppress(NodeError):
            self._node.ask("POST", "cancel.json", data=self._names)


class ScrapydRunner:
    """A job is handed over only when a node has room, so a dead node takes few with it."""

    def __init__(
        self, urls: Sequence[str], project: str, most: int, settings: Mapping[str, str], warn: Callable[[Problem], None]
    ) -> None:
        self._nodes = [Node(url, warn) for url in dict.fromkeys(urls)]
        self._project = project
        self._most = most
        self._settings = [f"{name}={value}" for name, value in settings.items()]
        self._gives_up_at = 0.0

    def start(self, shop: ShopCrawl, arguments: Mapping[str, str]) -> RemoteJob | None:
        job = f"{shop.file_name}-{shop.ticket[:12]}-{shop.attempts + 1}"
        form = {**arguments, "project": self._project, "spider": "zedbot", "setting": self._settings}
        if "site" in form:
            form["site"] = shop.name  # A node has its own copy of the file.
        answers = {node: node.load() for node in self._nodes}
        loads = {node: load for node, load in answers.items() if load is not None}
        for node in sorted(loads, key=loads.__getitem__):
            with suppress(NodeError):
                has_room = loads[node] < self._most
                if has_room:
                    node.schedule(job, form)
                self._gives_up_at = time.monotonic() + _OUTAGE_SECONDS
                return RemoteJob(node, self._project, job) if has_room else None
        if time.monotonic() > self._gives_up_at:
            raise ZedBotError(f"No Scrapyd node takes jobs. {'; '.join(node.fault for node in self._nodes)}.")
        return None
