import pytest
import tensorflow as tf

from geoglot.pipeline.front_ends.ngram_keys import NgramKeys, character_table
from geoglot.posts import Post
from recipe.corpus import Corpus
from recipe.vocabulary import choose_vocabulary


@pytest.fixture(scope="module")
def words_kept():
    keys_of = NgramKeys(character_table(True), longest_ngram=0, words=True)
    authors = {"common": "abcdef", "three": "abc", "two": "ab", "@famous": "abcdef"}
    tweets = [Post(word, author=author) for word in authors for author in authors[word]]
    # One author's many posts are still one author's.
    tweets += [Post(f"two {number}", author="a") for number in range(5)]
    votes = {"phrases": [Post("neno", author="p")], "names": [Post("Oslo", author="n")]}
    corpus = Corpus({"tweets": tweets * 4}, votes, {})

    def words_kept(rows):
        keys = set(choose_vocabulary(corpus, keys_of, rows).keys)
        words = [*authors, "neno", "Oslo"]
        return {word for word in words if keys & set(keys_of(tf.constant([word]))[0].numpy())}

    return words_kept


def test_a_key_is_from_open_sources_or_three_authors_and_never_a_mention(words_kept):
    assert words_kept(100) == {"common", "three", "neno", "Oslo"}


def test_names_come_before_the_commonest_words(words_kept):
    assert words_kept(2) == {"Oslo", "common"}
