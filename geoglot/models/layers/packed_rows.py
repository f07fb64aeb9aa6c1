"""A row of the encoding matrix (Izbicki et al. 2019, section 3.1), packed into 64 bits.

| Bits  | Columns, numbered from 1 | Held as                                     |
| ----- | ------------------------ | ------------------------------------------- |
| 0-30  | 1-31                     | a bit each                                  |
| 31-32 | 58-59                    | a bit each                                  |
| 33-37 | 32-57, the Latin letter  | 1 for `a` to 26 for `z`, 0 for none         |
| 38-45 | 60-d, for d = 128        | 1 + the hash's remainder, 0 for none        |
| 46-53 | 60-d, for d = 256        | the same                                    |

So one packed row serves both encoding sizes. Every real row has a category bit, which leaves the
value 0 to mean a row of padding.
"""

from keras import KerasTensor, ops

CATEGORY_BIT = 0
UPPER_CASE_BIT = 7
DIRECTION_BIT = 8
MARK_BIT = 13
HASHTAG_BIT = 29
MENTION_BIT = 30
LATIN_BIT = 31
FIRST_BIT = 32
LETTER_SHIFT = 33
HASH_SHIFTS = {128: 38, 256: 46}
FIRST_HASHED_COLUMN = 60


def unpack_rows(packed: KerasTensor, encoding_size: int) -> KerasTensor:
    """The 0/1 matrix `[..., encoding_size]` of int64 packed rows `[...]`, as float32."""
    packed = ops.expand_dims(packed, -1)

    def flags(start: int, stop: int) -> KerasTensor:
        shifted = ops.right_shift(packed, ops.arange(start, stop, dtype="int64"))
        return ops.not_equal(ops.bitwise_and(shifted, 1), 0)

    def one_of(columns: int, shift: int, bits: int) -> KerasTensor:
        number = ops.bitwise_and(ops.right_shift(packed, shift), 2**bits - 1)
        return ops.equal(ops.cast(number, "int32"), ops.arange(1, columns + 1, dtype="int32"))

    groups = [
        flags(CATEGORY_BIT, LATIN_BIT),
        one_of(26, LETTER_SHIFT, bits=5),
        flags(LATIN_BIT, LETTER_SHIFT),
        one_of(encoding_size - FIRST_HASHED_COLUMN + 1, HASH_SHIFTS[encoding_size], bits=8),
    ]
    return ops.cast(ops.concatenate(groups, axis=-1), "float32")
