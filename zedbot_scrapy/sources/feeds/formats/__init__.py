"""What each format of feed calls the parts of an offer, one module for each."""

from enum import StrEnum


class FeedFormat(StrEnum):
    GOOGLE = "google"
    HEUREKA = "heureka"
    YML = "yml"
    CENEO = "ceneo"
    AWIN = "awin"
    NAMED_FIELDS = "named-fields"
    """XML whose elements have the names of a table's columns, as Idealo takes and Awin gives."""
    TABLE = "google-table"
    """Google's, Idealo's or Awin's columns, or a sheet of offers."""
