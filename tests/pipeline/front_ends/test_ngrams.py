import re

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from geoglot.models.layers.votes import KINDS
from geoglot.pipeline.front_ends.ngram_keys import (
    HASHTAG,
    MENTION,
    WORD,
    WORD_PAIR,
    NgramKeys,
    character_table,
)


@pytest.fixture(scope="module")
def keys():
    keys_of = NgramKeys(character_table(transliterate=True), 5, words=True)
    function = tf.function(keys_of, input_signature=[tf.TensorSpec([None], tf.string)])

    def keys(*texts, kinds=range(KINDS)):
        found, owners = (each.numpy() for each in function(tf.constant(texts, tf.string)))
        wanted = np.isin(found % KINDS, kinds)
        return [set(found[wanted & (owners == number)]) for number in range(len(texts))]

    return keys


def plain_ngrams(text):
    padded = re.sub(r"\s+", " ", f" {text.lower()} ")
    return {padded[at : at + n] for n in range(1, 6) for at in range(len(padded) - n + 1)} - {" "}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text("abAłØж東😀 \n.", max_size=12), min_size=2, max_size=2))
def test_texts_share_as_many_keys_as_they_share_ngrams(keys, texts):
    first, second = keys(*texts, kinds=range(1, 6))
    one, other = map(plain_ngrams, texts)
    assert (len(first), len(second), len(first & second)) == (
        len(one),
        len(other),
        len(one & other),
    )


def test_a_word_is_one_in_any_script_or_case(keys):
    cyrillic, latin, bare, other = keys(
        "Стари Бар!", "stari Bár", "#STARI bar", "bar stari", kinds=(WORD, WORD_PAIR)
    )
    assert cyrillic == latin == bare != other
    assert len(latin) == 3


def test_a_mention_is_only_a_whole_token_and_a_hashtag_is_also_a_word(keys):
    one, other = keys("hi @anna_b", "hi @bert")
    assert [key % KINDS for key in one ^ other] == [MENTION, MENTION]
    tagged, plain = keys("#oslo", "oslo", kinds=(WORD, HASHTAG))
    assert [key % KINDS for key in tagged ^ plain] == [HASHTAG]


def test_a_text_has_the_same_keys_whatever_is_beside_it(keys):
    texts = ["", "a b", "@", "c", " ", "x" * 600, "https://example.org"]
    assert keys(*texts) == [keys(text)[0] for text in texts]
    assert keys("", "https://example.org") == [set(), set()]


def test_the_whole_text_is_read_and_each_number_comes_once(locator):
    (numbers,) = locator.encode(["Berlin " * 3 + "§" * 5000 + " 大阪に着いた"])
    assert len(set(numbers)) == len(numbers)
    assert set(locator.encode(["大阪に着いた"])[0]) < set(numbers)
