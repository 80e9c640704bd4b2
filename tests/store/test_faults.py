"""A database that fails in the middle of a real crawl ends it clearly, and the next crawl loses nothing."""

import resource
from contextlib import ExitStack, contextmanager

import pytest
from sqlalchemy import text, update

from tests.manager.shops import add_wrapper, held, skus_of, stored_runs
from tests.support import json_lines, scrapy_crawl, start_crawl
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.store.tables.crawls import shops

FULL_DISK = """
CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device'; END $$;
CREATE TRIGGER full_disk BEFORE INSERT ON records EXECUTE FUNCTION full_disk()
"""


@pytest.fixture
def survives(tmp_path):
    def check(fault, cause, **options):
        arguments = ["-a", "site=north", "-O", "out.jsonl"]
        with DemoShop(90) as shop:
            add_wrapper("north", shop)
            with start_crawl(*arguments, **options) as crawl, ExitStack() as faults:
                with held(shop, after=45) as reached:
                    assert reached.wait(120)
                    faults.enter_context(fault(crawl))
                _, log = crawl.communicate(timeout=200)
            assert crawl.returncode == 1
            assert "Traceback" not in log
            assert "north: The database" in log.splitlines()[-1]
            assert cause in log.splitlines()[-1]
            assert not (tmp_path / "out.jsonl").exists()

            again = scrapy_crawl(*arguments)

        assert again.returncode == 0, again.stderr
        assert "Resuming north" in again.stderr
        assert stored_runs("north") == [("finished", skus_of(shop))]
        assert sorted(record["sku"] for record in json_lines(tmp_path / "out.jsonl")) == skus_of(shop)

    return check


def test_a_full_disk(database, survives):
    @contextmanager
    def no_file_may_grow(crawl):
        resource.prlimit(crawl.pid, resource.RLIMIT_FSIZE, (1, 1))
        yield

    @contextmanager
    def server_reports_it(_):
        with database.write() as connection:
            connection.execute(text(FULL_DISK))
        yield
        with database.write() as connection:
            connection.execute(text("DROP FUNCTION full_disk CASCADE"))

    if database.is_sqlite:
        survives(no_file_may_grow, "disk", true_pid=True)
    else:
        survives(server_reports_it, "No space left")


def test_a_locked_database(database, database_url, survives, monkeypatch):
    impatience = "timeout=0.5" if database.is_sqlite else "options=-c%20lock_timeout%3D500"

    @contextmanager
    def locked(_):
        with database.write() as connection:
            connection.execute(update(shops).values(name=shops.c.name))
            yield
        monkeypatch.setenv("ZEDBOT_DATABASE", database_url)

    monkeypatch.setenv("ZEDBOT_DATABASE", f"{database_url}?{impatience}")
    survives(locked, "lock")


def test_a_lost_connection(postgres, survives, monkeypatch):
    @contextmanager
    def server_down(_):
        postgres.stop()
        try:
            yield
        finally:
            assert postgres.start()

    monkeypatch.setenv("ZEDBOT_DATABASE", postgres.new_database())
    survives(server_down, "connection")
