import json
import os
import re
import signal
import subprocess
import zipfile
from contextlib import ExitStack, suppress

import httpx

from tests.deployment.installing import copy_project, install, new_environment, package_files, run
from tests.manager.shops import add_wrapper, held, skus_of, stored_runs
from tests.postgres import Postgres, free_port
from tests.support import BIN, json_lines, wait_until, zedbot
from zedbot_scrapy.demo.server import DemoShop


class Scrapyd:
    """A real Scrapyd in a folder and a process group of its own."""

    def __init__(self, python, folder):
        self.folder, port = folder, free_port()
        self.url = f"http://127.0.0.1:{port}"
        folder.mkdir()
        (folder / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port={port}\npoll_interval=0.2\njobs_to_keep=100\n")
        with (folder / "scrapyd.log").open("wb") as log:
            command = [python, "-m", "scrapyd", "--pidfile="]
            self._process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, start_new_session=True)
        self._client = httpx.Client(base_url=self.url, timeout=120)

    def __enter__(self):
        wait_until(self._answers)
        return self

    def __exit__(self, *_):
        self.kill()
        self._client.close()

    def kill(self):
        """As when its machine dies: Scrapyd and its jobs at once."""
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def deploy(self, project, *options):
        (project / "scrapy.cfg").write_text(re.sub(r"http://\S+", self.url, (project / "scrapy.cfg").read_text()))
        assert json.loads(run(BIN / "scrapyd-deploy", *options, cwd=project).stdout)["status"] == "ok"

    def post(self, endpoint, **form):
        return self._client.post(endpoint, data={"project": "zedbot", **form}).json()

    def get(self, endpoint, **query):
        return self._client.get(endpoint, params=query).json()

    def schedule(self, site, **form):
        return self.post("schedule.json", spider="zedbot", site=site, **form)["jobid"]

    def wait_for(self, job):
        wait_until(lambda: self.get("status.json", job=job)["currstate"] == "finished")
        return self.log_of(job)

    def log_of(self, job):
        return (self.folder / "logs/zedbot/zedbot" / f"{job}.log").read_text()

    def _answers(self):
        assert self._process.poll() is None, (self.folder / "scrapyd.log").read_text()
        with suppress(httpx.TransportError):
            return self.get("daemonstatus.json")


def test_deploy_schedule_deploy_again_cancel_and_resume(tmp_path, monkeypatch):
    monkeypatch.delenv("ZEDBOT_DATABASE")
    project, python = copy_project(tmp_path / "project"), new_environment(tmp_path / "environment")
    install(python, project)  # As on a real node, where it must not hide what is deployed.
    database = f"sqlite:///{tmp_path}/node/.zedbot/zedbot.db"
    feed = "FEEDS=" + json.dumps({"feeds/%(site)s.jsonl": {"format": "jsonl", "overwrite": True}})
    with Scrapyd(python, tmp_path / "node") as node, DemoShop(3) as north, DemoShop(12) as south:
        add_wrapper("north", north, project / "wrappers")
        node.deploy(project, "--version", "1")
        node.wait_for(node.schedule("north", setting=feed))

        add_wrapper("south", south, project / "wrappers")
        refused = zedbot(
            "crawl", project / "wrappers/south.json", "--scrapyd", node.url, "-s", f"ZEDBOT_DATABASE={database}"
        )
        assert refused.returncode == 1
        assert "south: There is no wrapper named 'south'" in refused.stderr

        node.deploy(project, "--version", "2")
        with held(south, after=10) as reached:
            job = node.schedule("south", setting=feed)
            assert reached.wait(120)
            node.post("cancel.json", job=job)
            wait_until(lambda: "shutting down" in node.log_of(job))
        assert "Paused" in node.wait_for(job)
        assert "Resuming south" in node.wait_for(node.schedule("south", setting=feed))

        for name, shop in {"north": north, "south": south}.items():
            assert sorted(record["sku"] for record in json_lines(node.folder / f"feeds/{name}.jsonl")) == skus_of(shop)
            assert stored_runs(name, database) == [("finished", skus_of(shop))]

        (tmp_path / "mine.csv").write_text(f"id,name\nA1,{north.products[1].name}\n")
        monkeypatch.setenv("ZEDBOT_DATABASE", database)
        assert zedbot("load", tmp_path / "mine.csv").returncode == 0
        assert "1 of your 1 products" in node.wait_for(node.schedule("north", mine=1))

    assert sum(path.startswith("/product/") for path in south.asked) in (12, 13)  # One may serve as the control.


def test_two_nodes_crawl_three_shops_though_one_dies(tmp_path, monkeypatch):
    project, python = copy_project(tmp_path / "project"), new_environment(tmp_path / "environment")
    with ExitStack() as stack:
        monkeypatch.setenv("ZEDBOT_DATABASE", stack.enter_context(Postgres()).new_database())
        doomed, survivor = (stack.enter_context(Scrapyd(python, tmp_path / name)) for name in ("one", "two"))
        shops = {f"shop{n}": stack.enter_context(DemoShop(40 if n == 1 else 3)) for n in range(1, 4)}
        for name, shop in shops.items():
            add_wrapper(name, shop, project / "wrappers")
        wanted = package_files(project)
        run(BIN / "scrapyd-deploy", "--build-egg", tmp_path / "zedbot.egg", cwd=project)
        with zipfile.ZipFile(tmp_path / "zedbot.egg") as egg:
            assert {*wanted, "zedbot_scrapy/addon.pyc"} - set(egg.namelist()) == set()
        for node in (doomed, survivor):
            node.deploy(project, "--egg", tmp_path / "zedbot.egg")

        command = [BIN / "zedbot", "crawl", *shops, "--jobs", "1", "--scrapyd", doomed.url, survivor.url]
        with held(shops["shop1"], after=35) as reached:
            manager = subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
            stack.enter_context(manager)
            stack.callback(manager.kill)
            assert reached.wait(120)
            doomed.kill()
        table, complaints = manager.communicate(timeout=200)

        assert manager.returncode == 0, complaints
        assert f"The crawl of shop1 ({doomed.url}) died" in complaints
        assert "another version" not in table
        for name, shop in shops.items():
            assert stored_runs(name) == [("finished", skus_of(shop))]
        [job] = [job["id"] for job in survivor.get("listjobs.json")["finished"] if job["id"].startswith("shop1-")]
        assert "Resuming shop1" in survivor.log_of(job)


def test_what_is_not_a_scrapyd_node_is_named():
    with DemoShop() as shop:
        add_wrapper("north", shop)
        done = zedbot("crawl", "north", "--scrapyd", shop.url.replace("//", "//deploy:hush@"))

    assert done.returncode == 1
    assert f"No Scrapyd node takes jobs. {shop.url}: its answer (HTTP 404) is not Scrapyd's." in done.stderr
    assert "hush" not in done.stderr
