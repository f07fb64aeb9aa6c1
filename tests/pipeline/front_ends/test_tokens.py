import numpy as np
import pytest
import tensorflow as tf

import geoglot
from geoglot import GeoglotError
from geoglot.pipeline.data.cleaning import tweet_tokens
from geoglot.pipeline.training.start import new_model


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Hoi @Anna_1, gaht's? #Züri!!", ["hoi", "@anna_1", "gaht's", "#züri"]),
        ("ŠTA ima...\nНИШТА https://t.co/x", ["šta", "ima", "ништа"]),
        ("so😂😂 e-mail - 3x", ["so", "😂", "😂", "e-mail", "3x"]),
        ("नमस्ते दुनिया", ["नमस्ते", "दुनिया"]),
        ("?! … #", []),
        ("", []),
    ],
)
def test_tweet_tokens(text, tokens):
    assert [token.decode() for token in tweet_tokens(tf.constant([text]))[0].numpy()] == tokens


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    folder = tmp_path_factory.mktemp("german")
    words = ["alpenblick", "alpenblicke", "hafenfest", "hafenfeste"]
    lines = [f"{47 + n % 4}\t8.5\thallo und {words[n % 4]} einmal{n}\n" for n in range(200)]
    (folder / "posts.tsv").write_text("".join(lines))
    return geoglot.prepare(folder / "posts.tsv", folder / "dataset", validation_share=0)


def ids(model, text):
    return model.front_end(tf.constant([text]), tf.constant([""]))[0].numpy().tolist()


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({"tfidf_drop": 0}, {"hallo", "und", "alpenblick"}),
        ({"tfidf_drop": 0, "stop_words": "de"}, {"hallo", "alpenblick"}),
        ({"tfidf_drop": 0.4}, {"alpenblick"}),
        ({"tfidf_drop": 0, "min_count": 1}, {"hallo", "und", "alpenblick", "einmal7"}),
    ],
)
def test_stop_words_and_rare_and_irrelevant_tokens_are_dropped(german, settings, kept):
    model = new_model("bilstm-quantile", settings, german, seed=0)
    words = ["hallo", "und", "alpenblick", "einmal7", "nie"]
    assert {word for word in words if ids(model, word)} == kept


def test_the_embedding_starts_from_fasttext_where_like_spellings_are_near(german):
    model = new_model("bilstm-quantile", {}, german, seed=0)
    vectors = model.network.features.embedding.embeddings.numpy()
    word, plural, other = vectors[ids(model, "alpenblick alpenblicke hafenfest")]
    assert np.linalg.norm(word - plural) < 0.7 * np.linalg.norm(word - other)


def test_an_unknown_stop_word_language_is_named(german):
    with pytest.raises(GeoglotError, match="no stop words for 'xx'"):
        new_model("bilstm-quantile", {"stop_words": "xx"}, german, seed=0)
