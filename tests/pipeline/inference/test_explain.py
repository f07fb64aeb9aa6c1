import numpy as np
import pytest
from geographiclib.geodesic import Geodesic

import geoglot
from geoglot.pipeline.inference.explain import MOST_WORDS, explain, without, word_spans


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("¡No me habléis!", ["No", "me", "habléis"]),
        ("y'all, #Saint-Denis @a_b - ok", ["y'all", "#Saint-Denis", "@a_b", "ok"]),
        ("see https://example.org/a?b=c大阪", ["see", "大阪"]),
        ("大阪でラーメンを食べた", ["大阪", "で", "ラーメン", "を", "食", "べた"]),
        ("北京天气很好", ["北京", "天气", "很好"]),
        ("สวัสดีทุกคน", ["สวัสดี", "ทุกคน"]),
        ("नमस्ते दिल्ली", ["नमस्ते", "दिल्ली"]),
        ("gol🇧🇷🇦🇷👍🏽👩‍🔬", ["gol", "🇧🇷", "🇦🇷", "👍🏽", "👩‍🔬"]),
        (" ... ", []),
        ("", []),
    ],
)
def test_words(text, words):
    assert [text[start:end] for start, end in word_spans(text)] == words


def test_a_word_leaves_no_gap():
    text = "rain in Lagos"
    assert [without(text, span) for span in word_spans(text)] == [
        "in Lagos",
        "rain Lagos",
        "rain in",
    ]


@pytest.mark.parametrize("name", ["ngram-mixture", "bilstm-quantile"])
def test_each_word_gets_the_answer_for_the_text_without_it(name, trained, locator):
    if name != "ngram-mixture":
        locator = geoglot.load(trained(name))
    words = explain(locator, "Good morning from Sydney", "en")
    assert [word.word for word in words] == ["Good", "morning", "from", "Sydney"]
    whole, rest = locator.locate_many(["Good morning from Sydney", "Good morning from"], ["en"] * 2)
    moved = Geodesic(6371, 0).Inverse(whole.lat, whole.lon, rest.lat, rest.lon)["s12"]
    assert words[-1].moved_km == pytest.approx(moved, abs=1)
    assert words[-1].place_without == rest.place
    assert all(0 <= word.influence <= 1 for word in words)
    assert words[-1].influence > 0


def test_the_city_moves_the_answer_most(locator):
    words = locator.explain("stuck in Sydney traffic again")
    city = words[np.argmax([word.influence for word in words])]
    assert city.word == "Sydney"
    assert city.country_probability_without < 0.5


def test_a_long_text_is_explained_in_a_few_stretches(locator):
    for repeats, most in ((100, MOST_WORDS), (3000, 5)):
        text = "Grüße aus Berlin " * repeats
        words = explain(locator, text)
        assert 2 <= len(words) <= most
        assert " ".join(word.word for word in words) == text.strip()
