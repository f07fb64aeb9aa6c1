import sys
import unicodedata

import numpy as np
import pytest
import tensorflow as tf
from unidecode import unidecode

from geoglot.models.layers.packed_rows import unpack_rows
from geoglot.pipeline.data.cleaning import clean
from geoglot.pipeline.data.encoder import CharacterEncoder
from geoglot.pipeline.data.encoding_table import build_table

PRIME = 2654435761
DIRECTION_COLUMNS = {
    "L": 9,
    **dict.fromkeys(["R", "AL"], 10),
    **dict.fromkeys(["EN", "ES", "ET", "AN", "CS", "NSM", "BN"], 11),
    **dict.fromkeys(["B", "S", "WS", "ON", ""], 12),
    **dict.fromkeys(["LRE", "LRO", "RLE", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"], 13),
}


def reference_rows(character, size):
    """Section 3.1, read literally: for each row, the numbers of its columns that are 1."""
    category = unicodedata.category(character)
    shared = {"LMNPSZC".index(category[0]) + 1}
    shared.add(DIRECTION_COLUMNS[unicodedata.bidirectional(character)])
    shared |= {"#": {30}, "@": {31}}.get(character, set())
    is_letter = category[0] == "L"
    if is_letter and unicodedata.name(character, "").startswith("LATIN"):
        shared.add(58)
    else:
        shared.add(60 + ord(character) * PRIME % (size - 60))
    if not is_letter:
        return [shared]
    if category in ("Lu", "Lt"):
        shared.add(8)
    for part in unicodedata.normalize("NFD", character):
        if unicodedata.category(part).startswith("M"):
            shared.add(14 + ord(part) * PRIME % 16)
    rows = [
        shared | ({32 + ord(letter) - ord("a")} if "a" <= letter <= "z" else set())
        for letter in unidecode(character).lower()
        if letter != " "
    ] or [shared]
    return [rows[0] | {59}, *rows[1:]]


@pytest.fixture(scope="module")
def encoder():
    return CharacterEncoder(build_table())


def columns(encoder, text, size=128):
    matrix = unpack_rows(encoder(tf.constant([text]))[0], size).numpy()
    return [set(np.flatnonzero(row) + 1) for row in matrix]


@pytest.mark.parametrize("size", [128, 256])
def test_every_code_point_is_encoded_as_the_paper_says(encoder, size):
    for start in range(0, sys.maxunicode + 1, 0x8000):
        block = (point for point in range(start, start + 0x8000) if not 0xD800 <= point < 0xE000)
        texts = tf.constant([f"[{chr(point)}]".encode() for point in block])
        # Python's NFKC differs from tensorflow-text's on a few code points, so that one is used.
        normal = [text.decode()[1:-1] for text in clean(texts).numpy()]
        rows = [row for text in normal for each in text for row in reference_rows(each, size)]
        expected = np.zeros((len(rows), size), np.float32)
        owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        expected[owners, [column - 1 for row in rows for column in row]] = 1
        assert np.array_equal(unpack_rows(encoder(texts)[:, 1:-1].values, size), expected)


def test_the_vietnamese_letter_is_one_row_composed_or_not(encoder):
    (row,) = columns(encoder, "\u1eda")
    assert columns(encoder, "O\u031b\u0301") == [row]
    marks = {14 + 0x31B * PRIME % 16, 14 + 0x301 * PRIME % 16}
    assert row == {1, 8, 9, 32 + 14, 58, 59} | marks


def test_the_chinese_character_is_four_rows_that_spell_dong(encoder):
    shared = {1, 9, 60 + ord("東") * PRIME % 68}
    d, o, n, g = (shared | {32 + number} for number in (3, 14, 13, 6))
    assert columns(encoder, "東") == [d | {59}, o, n, g]


def test_hashtags_mentions_and_right_to_left_have_their_columns(encoder):
    hashtag, mention, kaf = columns(encoder, "#@ك")
    assert {4, 11, 30} < hashtag
    assert {4, 12, 31} < mention
    assert {1, 10, 32 + 10, 59} < kaf


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("@ana #sol https://t.co/Ab1", "@ana #sol"),
        ("見て HTTP://example.org/a?b=1すごい", "見て すごい"),
        ("ｆｕｌｌ", "full"),
        (b"caf\xe9", "caf\ufffd"),
        ("a\0b", "a\0b"),
    ],
)
def test_cleaning(raw, cleaned):
    assert clean(tf.constant([raw])).numpy()[0].decode() == cleaned


def test_the_encoder_is_the_same_eagerly_and_in_a_graph(encoder):
    texts = tf.constant(["", "Grüezi 🙂", "https://example.org", "Москва"])
    in_graph = tf.data.Dataset.from_tensors(texts).map(encoder).get_single_element()
    assert in_graph.to_list() == encoder(texts).to_list()
    assert in_graph.row_lengths().numpy().tolist() == [0, 8, 0, 6]
