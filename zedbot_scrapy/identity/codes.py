"""The codes by which a product is the same in every shop."""

import re

# GS1 leaves these to each company or region, so two shops may give one number to different things.
_IN_STORE = ("02", "04", "2")
_IN_STORE_SHORT = ("0", "2")
_SHORTEST_MPN = 3


def padded_gtin(gtin: object) -> str | None:
    """With 14 digits, so that every length of one code is equal."""
    return str(gtin).zfill(14) if re.fullmatch("[0-9]{8,14}", str(gtin)) else None


def worldwide_gtin(gtin: object) -> str | None:
    """The padded GTIN, unless it is an in-store one."""
    digits = padded_gtin(gtin)
    if digits is None:
        return None
    is_short = digits.startswith("0" * 6)
    is_in_store = digits[6:].startswith(_IN_STORE_SHORT) if is_short else digits[1:].startswith(_IN_STORE)
    return None if is_in_store else digits


def brand_mpn(brand: object, mpn: object) -> str | None:
    """Shops differ in case, spaces and dashes. A plus or a point can tell two models apart."""
    maker = re.sub(r"[\W_]", "", str(brand or "").casefold())
    number = re.sub(r"[^\w+.]|_", "", str(mpn or "").casefold())
    if not maker or len(number) < _SHORTEST_MPN:
        return None
    is_placeholder = not any(char.isdigit() and char != "0" for char in number)
    return None if is_placeholder else f"{maker} {number}"
