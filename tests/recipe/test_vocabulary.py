import pytest
import tensorflow as tf

from geoglot.pipeline.front_ends.ngram_keys import NgramKeys, character_table
from geoglot.posts import Post
from recipe.corpus import Corpus
from recipe.vocabulary import choose_vocabulary

AUTHORS = {"buenos": "abcdefg", "lima": "abcdefg", "two": "ab", "one": "a", "@famous": "abcdefg"}
NAMES = ("Buenos Aires", "Lima")
WORDS = {*AUTHORS, "aires", "neno"}


@pytest.fixture(scope="module")
def choose():
    """Gives the words that have rows, and those that names do not vote on."""
    keys_of = NgramKeys(character_table(True), longest_ngram=0, words=True)
    tweets = [Post(word, author=author) for word in AUTHORS for author in AUTHORS[word]]
    # One author's many posts are still one author's.
    tweets += [Post(f"one {number}", author="a") for number in range(5)]
    votes = {
        "phrases": [Post("neno", author="p")],
        "names": [Post(name, author=str(number)) for name in NAMES for number in range(20)],
    }
    corpus = Corpus({"tweets": tweets * 4}, votes, {})
    key_of = {word: keys_of(tf.constant([word]))[0].numpy().item() for word in WORDS}

    def choose(rows):
        chosen = choose_vocabulary(corpus, keys_of, rows)
        return [
            {word for word in WORDS if key_of[word] in keys}
            for keys in (chosen.keys, chosen.keys[chosen.common])
        ]

    return choose


def test_a_key_is_from_open_sources_or_two_authors_and_never_a_mention(choose):
    assert choose(100)[0] == WORDS - {"one", "@famous"}


def test_names_come_first(choose):
    assert choose(4)[0] == {"buenos", "aires", "lima"}


def test_a_common_word_is_kept_from_names_unless_it_is_one(choose):
    assert choose(100)[1] & {"buenos", "aires", "lima"} == {"buenos"}
