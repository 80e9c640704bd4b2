from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from zedbot_scrapy.store.tables import metadata


def test_the_migrated_tables_equal_their_definitions(database):
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
