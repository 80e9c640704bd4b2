"""The kinds of evidence that the extractor weighs. A member's value is its key in weights.json."""

from enum import StrEnum, auto


class DataSource(StrEnum):
    """Where a page states values for programs."""

    MARKUP = "markup"
    META_TAGS = "meta tags"
    PAGE_DATA = "page data"


class Signal(StrEnum):
    """One piece of evidence for or against a candidate."""


class NameSignal(Signal):
    """Evidence that a text is the product's name."""

    H1 = auto()
    LOWER_HEADING = auto()
    CLASS_SAYS_NAME = auto()
    CLASS_SAYS_TITLE = auto()
    NAMED_IN_MARKUP = auto()
    IN_THE_WINDOW_TITLE = auto()
    LIKE_THE_WINDOW_TITLE = auto()
    A_PRICE_FOLLOWS = auto()
    LINKS_ELSEWHERE = auto()
    IN_THE_FRAME = auto()
    SET_ASIDE = auto()
    NAME_OF_THE_SHOP = auto()
    NAMES_A_SECTION = auto()
    ON_EVERY_PAGE = auto()
    ONLY_IN_MARKUP = auto()
    ONLY_IN_META_TAGS = auto()
    CAPTIONS_A_PICTURE = auto()
    ENDS_THE_BREADCRUMBS = auto()
    A_SENTENCE = auto()
    PLACED_AS_ON_OTHER_PAGES = auto()


class PriceSignal(Signal):
    """Evidence that an amount is what a guest pays now for one new item."""

    SHOWN = auto()
    BESIDE_THE_TITLE = auto()
    NEAR_THE_TITLE = auto()
    FAR_FROM_THE_TITLE = auto()
    BY_THE_BUY_BUTTON = auto()
    FIRST_AFTER_THE_TITLE = auto()
    CLASS_SAYS_PRICE = auto()
    STANDS_ALONE = auto()
    FOLLOWS_AN_OLD_PRICE = auto()
    AGREED_BY_MARKUP = auto()
    AGREED_BY_META_TAGS = auto()
    AGREED_BY_PAGE_DATA = auto()
    NO_CURRENCY = auto()
    ZERO = auto()
    STRUCK_OUT = auto()
    CALLED_OLD = auto()
    CALLED_REGULAR = auto()
    BESIDE_A_LOWER_PRICE = auto()
    A_SAVING = auto()
    A_CHARGE = auto()
    AN_INSTALMENT = auto()
    PER_MEASURE = auto()
    WITHOUT_TAX = auto()
    FOR_SOME_BUYERS = auto()
    AN_ADJUSTMENT = auto()
    IN_A_SENTENCE = auto()
    IN_A_DESCRIPTION = auto()
    ONE_OF_THE_OPTIONS = auto()
    OF_ANOTHER_VARIANT = auto()
    OF_ANOTHER_PRODUCT = auto()
    HIDDEN = auto()
    IN_A_SIDE_COLUMN = auto()
    IN_THE_FRAME = auto()
    ON_EVERY_PAGE = auto()
    STATED_IN_MARKUP = auto()
    STATED_IN_META_TAGS = auto()
    STATED_IN_PAGE_DATA = auto()
    CHOSEN_BY_THE_URL = auto()
    SHOWN_ONLY_AS_AN_OLD_PRICE = auto()
    LABELLED_AS_CURRENT = auto()
    A_PAST_PRICE = auto()
    FOR_LARGER_ORDERS = auto()
    A_FILTER = auto()
    CALLED_THE_PRICE = auto()
    CALLED_A_LIST_PRICE = auto()
    BEFORE_THE_TITLE = auto()
    NO_TAG_AND_ANOTHER_IS_STATED = auto()
    FOR_ONE_WAY_TO_PAY = auto()
    UNDER_A_CONDITION = auto()
    AMONG_THE_EXTRAS = auto()
    STATED_PRICE_IS_ELSEWHERE = auto()
    CUT_BY_A_STATED_STEP = auto()
    CHOSEN = auto()
    NOT_CHOSEN = auto()
    AGREED_BY_THE_LISTING = auto()
    PLACED_AS_ON_OTHER_PAGES = auto()


class CodeSignal(Signal):
    """Evidence that a text is the product's SKU, GTIN, MPN or brand."""

    LABELLED = auto()
    FIRST_SO_LABELLED = auto()
    LABELLED_AS_A_MODEL = auto()
    CLASS_NAMES_IT = auto()
    NEAR_THE_TITLE = auto()
    IN_A_POPUP_OR_REVIEW = auto()
    STATED_IN_MARKUP = auto()
    STATED_IN_META_TAGS = auto()
    STATED_IN_PAGE_DATA = auto()
    AN_ID_IN_MARKUP = auto()
    AN_ID_IN_PAGE_DATA = auto()
    IN_THE_URL = auto()
    CHOSEN_BY_THE_URL = auto()
    AN_ID_THAT_THE_PAGE_SHOWS = auto()
    THE_PAGE_CALLS_IT_AN_ID = auto()
    THE_ONLY_SKU_IN_SCRIPTS = auto()
    THE_ONLY_SKU_IN_ATTRIBUTES = auto()
    PLACED_AS_ON_OTHER_PAGES = auto()
    PRODUCT_ID_IN_THE_URL = auto()
    A_PLAIN_WORD = auto()


class StockSignal(Signal):
    """Evidence that a state of stock is the product's."""

    SHOWN = auto()
    LABELLED = auto()
    CLASS_SAYS_STOCK = auto()
    ON_THE_BUY_BUTTON = auto()
    NEAR_THE_TITLE_OR_BUTTON = auto()
    FAR_FROM_THE_TITLE = auto()
    ABOUT_SOMETHING_ELSE = auto()
    IN_A_SENTENCE = auto()
    AN_OFFER_TO_NOTIFY = auto()
    STATED_IN_MARKUP = auto()
    STATED_IN_META_TAGS = auto()
    STATED_IN_PAGE_DATA = auto()
    CHOSEN_BY_THE_URL = auto()
    CAN_BE_BOUGHT = auto()
    YET_IT_CAN_BE_BOUGHT = auto()
    NO_WAY_TO_BUY = auto()
    MORE_EXACT = auto()
    ONLY_A_BADGE = auto()
    ANOTHER_OPTION_MAY_BE_FOR_SALE = auto()
    SHOWN_BY_A_SCRIPT = auto()


class PageSignal(Signal):
    """Evidence that a page is one product's own."""

    PRODUCT_MARKUP = auto()
    MARKUP_HAS_AN_OFFER = auto()
    META_TAGS_SAY_PRODUCT = auto()
    PAGE_DATA_NAMES_IT = auto()
    A_PRICE = auto()
    A_PRICE_TAG_BY_THE_TITLE = auto()
    A_BUY_BUTTON = auto()
    A_STOCK_NOTICE = auto()
    A_LABELLED_CODE = auto()
    URL_SAYS_PRODUCT = auto()
    URL_HAS_THE_ID = auto()
    HEADING_CLASS_SAYS_PRODUCT = auto()
    NO_NAME = auto()
    AN_ERROR_PAGE = auto()
    OTHER_PRODUCTS_FOLLOW_THE_TITLE = auto()
    OTHER_PRODUCTS_FOLLOW_ITS_PRICE = auto()
    SOLD_OUT_INSTEAD_OF_A_PRICE = auto()
    SORTING_OR_PAGING = auto()
    SEVERAL_THINGS_FOR_SALE = auto()
    MARKED_AS_A_LISTING = auto()
    MARKED_AS_AN_ARTICLE = auto()
    THE_HOME_PAGE = auto()
    URL_NAMES_A_SIDE_PAGE = auto()
    REPEATS_A_PRODUCT = auto()
    DESCRIBED_BUT_NOT_PRICED = auto()
    MARKUP_SUMS_UP_OTHER_PRODUCTS = auto()
    URL_NAMES_A_SERVICE = auto()
    TITLED_AS_A_CART_OR_A_SEARCH = auto()
    A_PICTURED_PRICE_TAG = auto()
    ONLY_PRICE_UNDER_THE_TITLE = auto()
    A_FORMER_PRICE_BY_IT = auto()
    LAID_OUT_AS_THE_PRODUCTS = auto()
    LAID_OUT_AS_THE_LISTINGS = auto()
