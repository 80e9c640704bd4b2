from sqlalchemy import inspect

from zedbot_scrapy.store.tables import metadata


def test_an_empty_database_gets_its_tables(database):
    assert set(metadata.tables) <= set(inspect(database.engine).get_table_names())
