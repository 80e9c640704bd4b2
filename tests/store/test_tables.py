"""A new database is made from the tables' definitions, and an old one is migrated. Both must end alike."""

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, text

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.migrations.upgrade import upgrade
from zedbot_scrapy.store.tables import metadata


def test_the_migrated_tables_equal_their_definitions(database_url):
    engine = create_engine(database_url)
    with engine.begin() as connection:
        upgrade(connection, "0001")
    engine.dispose()
    with Database(database_url) as database, database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        if database.is_sqlite:  # Alembic does not compare this, and loses it when it rebuilds a table.
            counting = connection.scalars(text("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'"))
            tables = metadata.tables.values()
            assert set(counting) == {table.name for table in tables if table.kwargs.get("sqlite_autoincrement")}
