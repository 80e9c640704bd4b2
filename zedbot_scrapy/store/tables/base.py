"""What all tables share."""

from sqlalchemy import BigInteger, Integer, MetaData

metadata = MetaData()

# SQLite numbers rows by itself only in a column of the type INTEGER.
SERIAL = BigInteger().with_variant(Integer, "sqlite")
