import csv
import io
import json

import pytest

from geoglot.posts import Post
from geoglot.posts import tally as reasons
from tests.posts.samples import place, point, texts, tweet

PARIS = place(2, 48, 4, 50)


@pytest.fixture(params=[False, True], ids=["typed decoding", "general decoding"])
def read_v1(request, read_one):
    """Keeping the columns takes a tweet off the fast path. Both must give the same."""
    return lambda record: read_one(record, keep_columns=request.param)


def test_v1_fields(read):
    posts, tally = read([tweet(coordinates=point(2.35, 48.85), place=PARIS)])
    assert posts == [Post("hello", "1234567890123456789", 48.85, 2.35, "FR", "en", "42", 0.0)]
    assert tally.formats == {"Twitter v1.1": 1}


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"text": "a lo…", "extended_tweet": {"full_text": "a long one"}}, "a long one"),
        ({"text": None, "full_text": "a long one"}, "a long one"),
        (
            {
                "text": "RT @ibis: a l…",
                "retweeted_status": tweet("a lo…", extended_tweet={"full_text": "a long one"}),
            },
            "RT @ibis: a long one",
        ),
        ({"text": "mine", "quoted_status": tweet("theirs")}, "mine"),
        ({"text": "&lt;3 &amp;amp; &gt; ?a=1&copy=2"}, "<3 &amp; > ?a=1&copy=2"),
        ({"text": ""}, ""),
    ],
)
def test_v1_text(read_v1, fields, text):
    assert read_v1(tweet(**fields)).text == text


def box(coordinates):
    return {"country_code": "FR", "bounding_box": {"coordinates": coordinates}}


@pytest.mark.parametrize(
    ("fields", "location"),
    [
        ({"coordinates": point(10, 50)}, (50, 10, None)),
        ({"geo": point(50, 10)}, (50, 10, None)),
        ({"place": PARIS}, (49, 3, "FR")),
        ({"place": box([[[2, 48], [4, 48], [4, 50], [2, 50], [2, 48]]])}, (49, 3, "FR")),
        ({"place": place(2, 48, 2, 48)}, (48, 2, "FR")),
        ({"place": box([2, 48])}, (48, 2, "FR")),
        ({"place": place(177, -19, -179, -15, "FJ")}, (-17, 179, "FJ")),
        ({"place": {"country_code": "FR", "bounding_box": None}}, (None, None, "FR")),
        ({"place": box([[]])}, (None, None, "FR")),
        ({"place": place(0, 0, 0, 0)}, (None, None, "FR")),
        ({"place": place(2, 48, 4, 50, country="")}, (49, 3, None)),
        ({"coordinates": point(0, 0)}, (None, None, None)),
        ({"coordinates": point(0, 0), "place": PARIS}, (49, 3, "FR")),
        ({"coordinates": point(0, 51.5)}, (51.5, 0, None)),
        ({"retweeted_status": tweet(coordinates=point(2, 48), place=PARIS)}, (None, None, None)),
    ],
)
def test_v1_location(read_v1, fields, location):
    post = read_v1(tweet(**fields))
    assert (post.lat, post.lon, post.country) == location


def test_a_box_keeps_its_size(read_v1):
    assert read_v1(tweet(place=place(10, 0, 10, 2))).extent_km == pytest.approx(111.195, abs=0.01)
    assert read_v1(tweet(place=place(-74, -34, -34, 6))).extent_km > 3000


def test_a_box_with_a_corner_out_of_range_is_skipped(read):
    posts, tally = read([tweet("kept"), tweet(place=place(-200, 10, 210, 20))])
    assert texts(posts) == ["kept"]
    assert tally.skipped == {reasons.OUT_OF_RANGE: 1}


def test_notices_are_not_posts_however_many(read):
    delete = {"delete": {"status": {"id": 1, "id_str": "1"}}}
    posts, tally = read([delete, {"limit": {"track": 5}}, tweet(), {"scrub_geo": {"user_id": 1}}])
    assert texts(posts) == ["hello"]
    assert tally.skipped == {reasons.NOTICE: 3}


def test_mongoexport_wrappers(read_one):
    post = read_one(
        {
            "_id": {"$oid": "5e0000000000000000000000"},
            "id": {"$numberLong": "9007199254740993"},
            "text": "hello",
            "user": {"id": {"$numberInt": "42"}, "screen_name": "heron"},
            "coordinates": point({"$numberDouble": "2.5"}, {"$numberInt": "48"}),
        }
    )
    assert post == Post("hello", "9007199254740993", 48, 2.5, author="42")


def test_a_search_answer_holds_tweets(read):
    posts, _ = read([{"statuses": [tweet("a"), tweet("b")], "search_metadata": {}}])
    assert texts(posts) == ["a", "b"]


@pytest.mark.parametrize("coordinates", [point(500, 500), point("east", None), "here"])
def test_without_labels_a_bad_location_costs_no_post(read_one, coordinates):
    post = read_one(tweet(coordinates=coordinates, place=PARIS), labels=False)
    assert post == Post("hello", "1234567890123456789", language="en", author="42")


def test_carried_columns_hold_the_full_text(read_one):
    post = read_one(tweet("a…", extended_tweet={"full_text": "a &amp; b"}), keep_columns=True)
    assert post.columns["text"] == "a & b"
    assert post.columns["created_at"] == "Mon Mar 02 10:00:00 +0000 2020"


V2_PLACE = {"id": "p1", "country_code": "FR", "geo": {"type": "Feature", "bbox": [2, 48, 4, 50]}}
V2_ORIGINAL = {"id": "9", "text": "fish &amp; chips", "geo": {"place_id": "p1"}}


def test_v2_page(read):
    data = [
        {"id": "1", "text": "boxed", "author_id": "7", "lang": "fr", "geo": {"place_id": "p1"}},
        {"id": "2", "text": "point", "geo": {"coordinates": point(10, 50)}},
        {"id": "3", "text": "both", "geo": {"place_id": "p1", "coordinates": point(2.5, 48.5)}},
        {
            "id": "4",
            "text": "RT @ibis: f…",
            "referenced_tweets": [{"type": "retweeted", "id": "9"}],
        },
        {"id": "5", "text": "reply", "referenced_tweets": [{"type": "replied_to", "id": "9"}]},
        {"id": "6", "text": "a lo…", "note_tweet": {"text": "a long one"}},
        {"id": "7", "text": "lost place", "geo": {"place_id": "p2"}},
    ]
    page = {"data": data, "includes": {"places": [V2_PLACE], "tweets": [V2_ORIGINAL]}}
    posts, tally = read([page, {"meta": {"result_count": 0}}])
    assert [(post.text, post.lat, post.lon, post.country) for post in posts] == [
        ("boxed", 49, 3, "FR"),
        ("point", 50, 10, None),
        ("both", 48.5, 2.5, "FR"),
        ("RT @ibis: fish & chips", None, None, None),
        ("reply", None, None, None),
        ("a long one", None, None, None),
        ("lost place", None, None, None),
    ]
    assert (posts[0].id, posts[0].author, posts[0].language) == ("1", "7", "fr")
    assert (tally.formats, tally.skipped) == ({"Twitter v2": 7}, {reasons.NOTICE: 1})


def test_v2_stream_with_a_box_across_the_date_line(read_one):
    fiji = {"id": "p1", "country_code": "FJ", "geo": {"bbox": [177, -19, -179, -15]}}
    data = {"id": "1", "text": "bula", "geo": {"place_id": "p1"}}
    post = read_one({"data": data, "includes": {"places": [fiji]}})
    assert (post.lat, post.lon, post.country) == (-17, 179, "FJ")


def test_one_bad_tweet_does_not_cost_its_page(read):
    posts, tally = read([{"data": [{"id": "1", "text": ["x"]}, {"id": "2", "text": "fine"}]}])
    assert (texts(posts), tally.skipped) == (["fine"], {reasons.BAD_FIELD: 1})


def test_v2_flattened(read):
    retweeted = [{"type": "retweeted"} | V2_ORIGINAL | {"geo": V2_PLACE}]
    posts, _ = read(
        [
            {"id": "1", "text": "a", "author": {"id": "7"}, "geo": {"place_id": "p1"} | V2_PLACE},
            {"id": "2", "text": "RT @ibis: f…", "referenced_tweets": retweeted},
        ]
    )
    assert (posts[0].lat, posts[0].lon, posts[0].country, posts[0].author) == (49, 3, "FR", "7")
    assert posts[1] == Post("RT @ibis: fish & chips", "2")


def test_twarc_csv(read):
    file = io.StringIO()
    csv.writer(file).writerows(
        [
            [
                "id",
                "author_id",
                "text",
                "geo.coordinates.coordinates",
                "geo.country_code",
                "geo.geo.bbox",
            ],
            ["1", "7", r"one\ntwo &amp; three", json.dumps([10, 50]), "", ""],
            ["2", "7", "boxed", "", "NA", json.dumps([16, -23, 18, -21])],
            ["3", "7", "broken", "[10,", "", ""],
        ]
    )
    posts, tally = read(file.getvalue(), "tweets.csv")
    assert posts[0] == Post("one\ntwo & three", "1", 50, 10, author="7")
    assert (posts[1].lat, posts[1].lon, posts[1].country) == (-22, 17, "NA")
    assert (tally.formats, tally.skipped) == ({"twarc-csv": 2}, {reasons.BAD_COORDINATES: 1})


SCRAPED = {"_type": "snscrape.modules.twitter.Tweet", "id": 9007199254740993, "user": {"id": 7}}


@pytest.mark.parametrize("field", ["content", "rawContent"])
def test_snscrape(read_one, field):
    located = {"coordinates": {"longitude": 10, "latitude": 50}, "lang": "in"}
    post = read_one(SCRAPED | located | {field: "a &amp; b"})
    assert post == Post("a & b", "9007199254740993", 50, 10, None, "id", "7")


def test_snscrape_coordinates_beside_a_place_are_not_taken_as_exact(read_one):
    corner = {"longitude": -74, "latitude": -34}
    brazil = {"type": "country", "countryCode": "BR"}
    post = read_one(SCRAPED | {"content": "oi", "coordinates": corner, "place": brazil})
    assert post.country == "BR"
    assert post.extent_km > 500


def test_snscrape_retweet(read_one):
    original = {"content": "a long one", "coordinates": {"longitude": 10, "latitude": 50}}
    post = read_one(SCRAPED | {"content": "RT @ibis: a l…", "retweetedTweet": original})
    assert (post.text, post.lat) == ("RT @ibis: a long one", None)
