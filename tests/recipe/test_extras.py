from collections import Counter
from random import Random

import pytest

from geoglot.errors import GeoglotError
from geoglot.posts import Post
from recipe.cleaning import clean, excerpt
from recipe.extras import Extras
from recipe.shares import Shares

TWEETS = [Post("the train is late", country="GB", language="en")] * 400


def select(source, posts, **shares):
    return list(Extras(TWEETS, Shares(**shares)).select(source, posts, Random(0)))


@pytest.mark.parametrize(
    ("source", "text", "cleaned"),
    [
        ("african", "@someone Ẹ káàárọ̀ https://example.org/a", "Ẹ káàárọ̀"),
        ("geotagged-tweets", "I'm at Tea &amp; Cake in Leeds", "Tea & Cake in Leeds"),
        ("geotagged-tweets", "We're #hiring a baker in #Leeds", ""),
        ("hebrew", '" בוקר טוב , חברים ! "', "בוקר טוב, חברים!"),
        ("reddit-2013", "Foggy bridge [OC] (x-post from /r/bridges)", "Foggy bridge"),
        ("thai", "โทร 000 000 0000 ราคา 1,000", "โทร ราคา 1,000"),
        ("korean", "@someone 123", ""),
    ],
)
def test_marks_of_the_source_are_removed(source, text, cleaned):
    assert clean(text, source, Random(0)) == cleaned


def test_an_excerpt_has_whole_words_where_there_are_spaces():
    for seed in range(20):
        cut = excerpt(" ".join(["alpha", "be"] * 30), 20, Random(seed))
        assert len(cut) <= 20
        assert set(cut.split()) == {"alpha", "be"}
    assert excerpt("あ" * 50, 20, Random(0)) == "あ" * 20


def test_a_country_alone_becomes_a_wide_place_among_its_cities():
    posts = select("korean", [Post("안녕", country="KR", language="ko")] * 90)
    assert all(33 < post.lat < 39 and 124 < post.lon < 131 for post in posts)
    assert all(post.extent_km > 50 for post in posts)
    assert len({post.lat for post in posts}) > 10


def test_caps_hold_by_language_and_by_author():
    posts = [Post("olá", country="MZ", language=each) for each in ("pt", "ts") for _ in range(30)]
    posts += [Post("sannu", country="NG", language="ha", author="one")] * 30
    chosen = select("african", posts, extra_caps={"african": 20, ("african", "pt"): 5})
    assert Counter(post.language for post in chosen) == {"pt": 5, "ts": 20, "ha": 3}


def test_a_forum_gives_english_only_in_proportion_to_the_tweets():
    texts = [("GB", "The train is late"), ("DE", "The train is late"), ("DE", "Der Zug kommt")]
    posts = [Post(text, country=country) for country, text in texts] * 300
    chosen = select("reddit-2013", posts, forum_posts_per_tweet=0.5)
    labels = Counter((post.country, post.language) for post in chosen)
    assert labels == {("GB", "en"): 200, ("DE", "en"): 50, ("DE", "de"): 300}


def test_a_source_without_a_cap_is_refused():
    with pytest.raises(GeoglotError, match="klingon has no cap"):
        select("klingon", [])
