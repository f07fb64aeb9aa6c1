import re
from random import Random

import pytest

from geoglot.errors import GeoglotError
from geoglot.posts import Post
from recipe import corpus, post_files
from recipe.areas import countries
from recipe.hours import round_the_clock
from recipe.phrases import garbled, phrase_posts
from recipe.place_names import Name
from recipe.romanising import romanised
from recipe.shares import Shares

SHARES = Shares(held_out=0.25, tweet_copies=2, hour_correction=0, most_phrase_posts=200)


@pytest.fixture
def build(data, cldr, monkeypatch):
    names = [Name("Kenya", countries()["KE"], "en", 300)]
    monkeypatch.setattr(corpus, "place_names", lambda shares: names)
    return lambda seed=0: corpus.build_corpus(data, cldr, SHARES, seed)


def test_no_word_of_a_held_out_author_is_in_any_part(build):
    built = build()
    held_out = {post.author for post in built.held_out["tweets"]}
    assert 30 < len(held_out) < 70
    for part in ("tweets", "geotagged-tweets", "names"):
        writers = set(re.findall(r"only(\w+)", " ".join(post.text for post in built.parts[part])))
        assert writers
        assert writers.isdisjoint(held_out)


def test_the_seed_fixes_the_corpus_and_does_not_move_the_held_out_tweets(build):
    first, other = build(), build(seed=1)
    assert build() == first
    assert other.parts["names"] != first.parts["names"]
    assert other.held_out == first.held_out


def test_generated_posts_have_mentions_as_often_as_tweets_do(build):
    names = build().parts["names"]
    assert sum("@" in post.text for post in names) / len(names) == pytest.approx(0.5, abs=0.1)


def test_copies_get_their_own_ids_and_an_old_part_is_removed(build, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "old.jsonl").touch()
    built = build()
    built.write(tmp_path)
    tweets = post_files.read(tmp_path / "parts" / "tweets.jsonl")
    assert len({tweet.id for tweet in tweets}) == 2 * (400 - len(built.held_out["tweets"]))
    assert not (tmp_path / "parts" / "old.jsonl").exists()


def test_tweets_from_where_it_was_night_weigh_more():
    ankara, recife = Post(lat=39.9, lon=32.9), Post(lat=-8.1, lon=-34.9)
    tweets = list(round_the_clock([ankara, recife] * 100, Shares(hour_correction=1), Random(0)))
    assert 3 < tweets.count(ankara) / tweets.count(recife) < 5


@pytest.mark.parametrize(
    "post",
    [
        Post("exact &amp; <plain>\nlines", None, -33.9, 151.2, "AU", "en", "a"),
        Post("wide", None, 61.5, 179.9, "RU", "ru", "b", extent_km=2500.0),
        Post("Namibia is not a missing value", None, -22.6, 17.1, "NA", None, "c", extent_km=15.0),
    ],
)
def test_a_written_post_reads_back_the_same(post, tmp_path):
    post_files.write(tmp_path / "posts.jsonl", [post])
    (read,) = post_files.read(tmp_path / "posts.jsonl")
    for field in ("text", "lat", "lon", "country", "language", "author", "extent_km"):
        assert getattr(read, field) == pytest.approx(getattr(post, field), abs=0.01)


def test_phrases_top_a_language_up_in_the_countries_that_speak_it(cldr):
    real = [Post(country="KE", language="sw")] * 50 + [Post(country="US", language="sw")] * 70
    posts = phrase_posts(cldr, real, SHARES, Random(0))
    assert [post.language for post in posts] == ["sw"] * 150
    assert {"KE", "TZ"} <= {post.country for post in posts} <= {"CD", "KE", "TZ", "UG"}
    assert not any("borrowed" in post.text.lower() for post in posts)


def test_a_garbled_post_has_new_words_and_no_author_to_count():
    posts = list(garbled([Post("abcd wxyz", author="a")] * 200, 0.5, Random(0)))
    assert 80 < len(posts) < 120
    assert {word for post in posts for word in post.text.split()} == {
        "abcd",
        "abyz",
        "wxcd",
        "wxyz",
    }
    assert {post.author for post in posts} == {None}


def test_hindi_is_romanised_as_people_type_it():
    assert romanised("क्या कर रहे हो? मुझे काम करना है") == "kya kar rahe ho? mujhe kam karna hai"


def test_a_missing_cldr_folder_names_the_package(tmp_path):
    with pytest.raises(GeoglotError, match="unicode-cldr-core"):
        phrase_posts(tmp_path, [], SHARES, Random(0))
