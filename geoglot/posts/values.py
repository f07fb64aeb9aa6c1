"""Numbers, ids and language codes, as files spell them."""

import functools
import math
import re
import unicodedata
from decimal import Decimal

# How pandas, R, SQL dumps and spreadsheets write "no value". Never applied to text or ids.
_MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "\\n"})

_NUMBER_SIGNS = str.maketrans({",": ".", "−": "-", "°": None})

# Twitter kept ISO 639 codes that were withdrawn in 1989. Filipino and Bokmål go to the codes
# that it labels them with.
_SAME_LANGUAGE = {"in": "id", "iw": "he", "ji": "yi", "jw": "jv", "fil": "tl", "nb": "no"}
# qaa to qtz are for private use: Twitter marks posts of only hashtags, mentions or media so.
_NO_LANGUAGE = re.compile(r"und|zxx|mul|mis|art|q[a-t][a-z]")
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][-\w]+)?")


def is_missing(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _MISSING
    return value is None or (isinstance(value, float) and math.isnan(value))


def degrees(value: object) -> float | None:
    """A coordinate, or None if it is missing. Raises ValueError for anything else.

    No coordinate reaches a thousand, so a comma can only be a decimal comma.
    """
    if is_missing(value):
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        raise ValueError(value)
    return float(unicodedata.normalize("NFKC", str(value)).translate(_NUMBER_SIGNS))


def identifier(value: object) -> str | None:
    """An id or author as an exact string. A user object gives its own id."""
    if isinstance(value, dict):
        keys = ("id_str", "id", "screen_name", "username", "name")
        value = next((value[key] for key in keys if value.get(key) is not None), None)
    if isinstance(value, float):
        # pandas turns an integer column with a gap into floats.
        if value.is_integer() and abs(value) <= 2**53:
            return str(int(value))
        return None if math.isnan(value) else repr(value)
    return None if value is None else str(value).strip() or None


@functools.lru_cache(maxsize=1024)
def language_code(tag: str) -> str | None:
    """The language of a BCP 47 tag, or None if undetermined. Raises ValueError for a non-tag."""
    if is_missing(tag):
        return None
    match = _LANGUAGE_TAG.fullmatch(tag.strip().lower())
    if not match:
        raise ValueError(tag)
    return None if _NO_LANGUAGE.fullmatch(match[1]) else _SAME_LANGUAGE.get(match[1], match[1])
