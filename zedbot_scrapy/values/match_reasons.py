"""Why two things are taken for the same product, and why a person should look. The monitor puts them in words."""

from enum import StrEnum
from typing import NamedTuple


class MatchedBy(StrEnum):
    """What a match rests on."""

    BARCODE = "barcode"
    PART_NUMBER = "part_number"
    BARCODE_IN_SKU = "barcode_in_sku"
    PART_NUMBER_AS_SKU = "part_number_as_sku"
    MODEL_NUMBER = "model_number"
    SAME_NAME = "same_name"
    WORDS = "words"
    USER = "user"


class Objection(StrEnum):
    """What keeps a match from being sure."""

    # The two cannot be the same product.
    OTHER_SIZE = "other_size"
    OTHER_PACK = "other_pack"
    ACCESSORY = "accessory"

    # They may be, but no confidence is enough.
    DESCRIBED_SIZE = "described_size"
    MULTIPACK = "multipack"
    NOT_NEW = "not_new"
    FAR_PRICES = "far_prices"
    NAMESAKES = "namesakes"
    ONE_PRICE = "one_price"
    OTHER_COLOUR = "other_colour"
    SHARED_CODE = "shared_code"

    # The confidence falls short of what such a difference needs.
    OTHER_BRAND = "other_brand"
    OTHER_EDITION = "other_edition"
    OTHER_MODEL = "other_model"
    OTHER_MEASURE = "other_measure"
    ACCESSORY_WORD = "accessory_word"
    EACH_SAYS_MORE = "each_says_more"
    MINE_SAYS_MORE = "mine_says_more"
    THEIRS_SAYS_MORE = "theirs_says_more"
    LITTLE_EVIDENCE = "little_evidence"

    # Something has happened since a decision.
    OFFER_CHANGED = "offer_changed"
    PRODUCT_CHANGED = "product_changed"
    VARIANTS_CHANGED = "variants_changed"
    TAKEN = "taken"


class Reason(NamedTuple):
    """The matcher's grounds for one pair."""

    matched_by: MatchedBy
    objection: Objection | None = None
    words: str = ""
    """The one or two words that only one name has, where they are all of the difference."""
