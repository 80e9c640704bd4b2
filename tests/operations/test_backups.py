"""Backups and restores on both databases, and the copy that is taken before an upgrade."""

import sqlite3
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.nights import SHOP, lamps, night, record, run_command
from tests.store import first_release
from tests.support import write_json
from zedbot_scrapy.configuration import read_configuration
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.backups.restoring import restore
from zedbot_scrapy.operations.backups.taking import back_up, backups_folder, keep_backup, list_backups
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import Database, secrets_folder
from zedbot_scrapy.store.lease import crawls_kept_out
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.store.secret_urls import hide_url, reveal_url

BACKUP = Path("copy.zip")
WRAPPER = Path("wrappers/rival.json")


@pytest.fixture
def on_either(database_url):
    with Workspace(read_configuration()) as workspace:
        yield workspace


def products(workspace):
    return [shop.products for shop in list_shops(workspace.database)]


def test_a_lost_machine_is_restored_with_its_wrappers(on_either, request, capfd):
    night(lamps(5).values())
    write_json(WRAPPER, {"extends": "demo"})
    run_command(capfd, "backup", BACKUP)
    before = run_command(capfd, "export", "demo")
    on_either.close()
    WRAPPER.unlink()
    if on_either.database_file:
        on_either.database_file.unlink()
    else:
        request.getfixturevalue("postgres").new_database()

    assert "Files written: 1" in run_command(capfd, "restore", BACKUP)[1]
    assert run_command(capfd, "export", "demo") == before
    assert "demo" in WRAPPER.read_text()
    night(lamps(6).values())  # New rows get ids of their own.
    assert products(on_either) == [6]


def test_data_is_replaced_only_when_asked_and_can_be_had_back(on_either):
    night(lamps(5).values())
    back_up(on_either, BACKUP)
    night(lamps(6).values())
    with pytest.raises(ZedBotError, match="already holds data"):
        restore(on_either, BACKUP)
    with crawls_kept_out(on_either.database, 1), pytest.raises(ZedBotError, match="being crawled"):
        restore(on_either, BACKUP, replace=True)
    assert products(on_either) == [6]

    kept = restore(on_either, BACKUP, replace=True).replaced.rename("kept.zip")
    assert products(on_either) == [5]
    restore(on_either, kept, replace=True)
    assert products(on_either) == [6]


def test_a_backup_that_is_taken_during_writes_holds_whole_nights(workspace):
    night(lamps(40).values())

    def crawl():
        for price in range(20, 24):
            night([record(number, price=f"{price + number}.00") for number in range(1, 41)])

    crawler = threading.Thread(target=crawl)
    crawler.start()
    back_up(workspace, BACKUP)
    crawler.join()
    with zipfile.ZipFile(BACKUP) as archive, closing(sqlite3.connect(archive.extract("database"))) as copy:
        assert copy.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert copy.execute("SELECT count(*) FROM products").fetchall() == [(40,)]


def test_a_damaged_database_is_set_aside_and_replaced(workspace):
    night(lamps(5).values())
    back_up(workspace, BACKUP)
    workspace.close()
    workspace.database_file.write_bytes(b"not a database" * 100)
    assert restore(workspace, BACKUP, replace=True).replaced.read_bytes().startswith(b"not a database")
    assert products(workspace) == [5]


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: data[:400] + b"x" * 9 + data[409:]]
)
def test_a_damaged_backup_changes_nothing(workspace, damage):
    night(lamps(5).values())
    back_up(workspace, BACKUP)
    BACKUP.write_bytes(damage(BACKUP.read_bytes()))
    night(lamps(6).values())
    with pytest.raises(ZedBotError, match="damaged"):
        restore(workspace, BACKUP, replace=True)
    assert products(workspace) == [6]


def test_a_backup_overwrites_only_a_backup(workspace):
    night(lamps(5).values())
    with pytest.raises(ZedBotError, match="is not a backup"):
        back_up(workspace, workspace.database_file)
    back_up(workspace, BACKUP)
    back_up(workspace, BACKUP)
    assert BACKUP.stat().st_mode & 0o077 == 0


def test_secrets_are_in_a_backup_only_when_asked(workspace):
    night(lamps(5).values())
    feed = f"{SHOP}/feed.xml?token=s3cr3t-0123456789abcdef"
    public = hide_url(feed, None)
    back_up(workspace, BACKUP)
    with zipfile.ZipFile(BACKUP) as archive:
        assert not any(b"s3cr3t" in archive.read(name) for name in archive.namelist())
    back_up(workspace, BACKUP, with_secrets=True)
    for path in secrets_folder().iterdir():
        path.unlink()
    assert restore(workspace, BACKUP, replace=True).has_secrets
    assert reveal_url(public, None, {}) == feed


def test_only_the_last_routine_backups_are_kept(workspace):
    night(lamps(5).values())
    folder = backups_folder(workspace)
    for name in ("zedbot-2020-01-01-020000", "zedbot-2020-01-02-020000", "before-restore-2019-01-01-020000"):
        back_up(workspace, folder / f"{name}.zip")
    newest = keep_backup(workspace, keep=2).path.stem
    kept = {backup.path.stem for backup in list_backups(workspace)}
    assert kept == {newest, "zedbot-2020-01-02-020000", "before-restore-2019-01-01-020000"}


@pytest.mark.parametrize(("setting", "copies"), [("", ["old.db.0001.bak"]), ("false", [])])
def test_an_upgrade_leaves_a_way_back(monkeypatch, setting, copies):
    monkeypatch.setenv("ZEDBOT_COPY_BEFORE_UPGRADE", setting)
    with DemoShop(0) as shop:
        first_release.restore("sqlite:///old.db", shop)
    Database("sqlite:///old.db").close()
    assert [path.name for path in Path().glob("*.bak")] == copies
    for name in copies:
        with closing(sqlite3.connect(name)) as copy:
            assert copy.execute("SELECT version_num FROM alembic_version").fetchall() == [("0001",)]
            assert copy.execute("SELECT count(*) FROM products").fetchone()[0] > 0
