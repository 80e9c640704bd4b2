import multiprocessing

import pytest
from sqlalchemy import insert, inspect, select, text

from zedbot_scrapy.store.database import Database, StoreError
from zedbot_scrapy.store.shops import ShopKey, ensure_shop
from zedbot_scrapy.store.tables import metadata
from zedbot_scrapy.store.tables.crawls import shops


def test_an_empty_database_gets_its_tables(database):
    assert set(metadata.tables) <= set(inspect(database.engine).get_table_names())


def meet(url, barrier, answers):
    barrier.wait(120)
    with Database(url) as database:
        answers.put(ensure_shop(database, ShopKey("north", "north.example")))


@pytest.mark.filterwarnings("ignore:.*use of fork.*:DeprecationWarning")
def test_several_jobs_may_meet_an_empty_database_at_once(database_url):
    import alembic.command  # noqa: F401 - loaded once, so that the jobs really race

    processes = multiprocessing.get_context("fork")
    barrier, answers = processes.Barrier(5), processes.SimpleQueue()
    jobs = [processes.Process(target=meet, args=(database_url, barrier, answers)) for _ in range(5)]
    for job in jobs:
        job.start()
    for job in jobs:
        job.join(120)

    assert [job.exitcode for job in jobs] == [0] * 5
    assert len({answers.get() for _ in jobs}) == 1


def test_a_write_that_fails_leaves_nothing(database):
    with pytest.raises(StoreError, match=r"The database .* failed: "), database.write() as connection:
        connection.execute(insert(shops).values(name="north", host="north.example"))
        connection.execute(insert(shops).values(name="north", host="north.example"))

    with database.read() as connection:
        assert connection.execute(select(shops)).all() == []


def test_a_database_from_a_newer_zedbot_is_left_alone(database, database_url):
    with database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(StoreError, match="newer ZedBot"):
        Database(database_url)


@pytest.mark.parametrize(
    "url", ["state.db", "sqlite://", "sqlite:///:memory:", "mysql://127.0.0.1/shop", "sqlite+x:///a"]
)
def test_what_is_no_usable_url_is_refused(url):
    with pytest.raises(StoreError, match="Write it like sqlite:///"):
        Database(url)


def test_a_file_that_is_no_database_is_named_and_kept(tmp_path):
    (tmp_path / "notes.db").write_text("Not a database. " * 100)

    with pytest.raises(StoreError, match=r"notes.db failed: file is not a database"):
        Database("sqlite:///notes.db")
    assert (tmp_path / "notes.db").read_text() == "Not a database. " * 100


def test_a_refused_connection_never_shows_the_password(postgres):
    with pytest.raises(StoreError, match='"missing" does not exist') as raised:
        Database(f"postgres://zedbot:hush@127.0.0.1:{postgres.port}/missing?password=hush")

    assert "hush" not in str(raised.value)


def test_postgresql_ends_a_dead_nodes_transaction_and_waits_for_no_lock_for_ever(postgres):
    with Database(postgres.new_database()) as database, database.read() as connection:
        assert connection.scalar(text("SHOW idle_in_transaction_session_timeout")) == "30s"
        assert connection.scalar(text("SHOW lock_timeout")) == "30s"


def test_a_restart_of_the_server_between_transactions_goes_unnoticed(postgres):
    with Database(postgres.new_database()) as database:
        shop_id = ensure_shop(database, ShopKey("north", "north.example"))
        postgres.stop()
        assert postgres.start()

        assert ensure_shop(database, ShopKey("north", "north.example")) == shop_id
