"""The rows of every code point, as Izbicki et al. (2019) define them in section 3.1."""

import hashlib
import sys
import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from unidecode import unidecode

from geoglot.models.layers import packed_rows as bits

LARGE_PRIME = 2_654_435_761
_MARK_COLUMNS = 16
_CATEGORIES = "LMNPSZC"
_NEUTRAL = 3  # also for unassigned code points, which are mostly emoji newer than Python
_DIRECTIONS = {
    name: column
    for column, names in enumerate(
        ("L", "R AL", "EN ES ET AN CS NSM BN", "B S WS ON", "LRE LRO RLE RLO PDF LRI RLI FSI PDI")
    )
    for name in names.split()
}


@dataclass(frozen=True, eq=False)
class EncodingTable:
    """Code point `c` has the next `counts[c]` of the packed `rows`.

    The table depends on the Unicode version of the Python that built it. So datasets and models
    carry their own copy, and read a text the same way wherever they are opened.
    """

    rows: NDArray[np.int64]
    counts: NDArray[np.uint8]

    def fingerprint(self) -> str:
        return hashlib.sha256(self.rows.tobytes() + self.counts.tobytes()).hexdigest()[:16]


@cache
def build_table() -> EncodingTable:
    by_code_point = [_rows(chr(code_point)) for code_point in range(sys.maxunicode + 1)]
    counts = np.fromiter(map(len, by_code_point), np.uint8)
    rows = np.fromiter((row for rows in by_code_point for row in rows), np.int64)

    products = np.repeat(np.arange(len(counts), dtype=np.int64), counts) * LARGE_PRIME
    hashed = (rows >> bits.LATIN_BIT) & 1 == 0
    for size, shift in bits.HASH_SHIFTS.items():
        rows |= hashed * (1 + products % (size - bits.FIRST_HASHED_COLUMN)) << shift
    return EncodingTable(rows, counts)


def _rows(character: str) -> tuple[int, ...]:
    """A character's packed rows, but for the hashed columns."""
    category = unicodedata.category(character)
    direction = _DIRECTIONS.get(unicodedata.bidirectional(character), _NEUTRAL)
    row = 1 << bits.CATEGORY_BIT + _CATEGORIES.index(category[0])
    row |= 1 << bits.DIRECTION_BIT + direction
    if category[0] != "L":
        row |= (character == "#") << bits.HASHTAG_BIT | (character == "@") << bits.MENTION_BIT
        return (row,)

    row |= (category in ("Lu", "Lt")) << bits.UPPER_CASE_BIT
    row |= unicodedata.name(character, "").startswith("LATIN ") << bits.LATIN_BIT
    for part in unicodedata.normalize("NFD", character):
        if unicodedata.category(part)[0] == "M":
            row |= 1 << bits.MARK_BIT + ord(part) * LARGE_PRIME % _MARK_COLUMNS

    # A letter that transliterates to nothing keeps one row, with no Latin letter in it.
    spelling = unidecode(character).replace(" ", "").lower() or "?"
    numbers = (ord(letter) - ord("a") + 1 if letter.isalpha() else 0 for letter in spelling)
    first, *rest = (row | number << bits.LETTER_SHIFT for number in numbers)
    return (first | 1 << bits.FIRST_BIT, *rest)
