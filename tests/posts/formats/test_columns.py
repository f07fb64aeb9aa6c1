import pytest

from geoglot.errors import GeoglotError
from geoglot.posts import Post
from geoglot.posts import tally as reasons
from tests.posts.samples import point, texts, tweet

POST = Post("hi", "1", 48.5, 2.5, "FR", "fr", "ana")


@pytest.mark.parametrize(
    "header",
    [
        "id,text,lat,lon,country,lang,user",
        "ID,Tweet,Latitude,Longitude,Country,Language,Author",
        "Tweet ID,content,LAT,lng,countryCode,lang,user_id",
        "status_id,full_text,Lat (°N),long,country_code,lang,screen_name",
    ],
)
def test_usual_names(read, read_one, header):
    assert read(f"{header}\n1,hi,48.5,2.5,FR,fr,ana\n", "a.csv")[0] == [POST]
    values = [1, "hi", 48.5, "2.5", "fr", "FR-ca", "ana"]
    assert read_one(dict(zip(header.split(","), values, strict=True))) == POST


def test_named_columns_win_over_usual_ones(read, read_one):
    named = {"text_column": "Satz", "lat_column": "y", "lon_column": "x"}
    expected = Post("hi", lat=48.5, lon=2.5)
    assert read("text,satz,x,y\nno,hi,2.5,48.5\n", "a.csv", **named)[0] == [expected]
    assert read_one({"text": "no", "Satz": "hi", "x": 2.5, "y": 48.5}, **named) == expected


def test_a_flat_export_with_the_field_names_of_a_tweet_is_a_row(read_one):
    post = read_one({"id_str": "1", "text": "hi", "user": "ana", "place": "Paris"})
    assert post == Post("hi", "1", author="ana")


def test_naming_the_text_column_leaves_tweets_whole(read_one):
    assert read_one(tweet(coordinates=point(2, 48)), text_column="text").lat == 48


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        ("satz,lat,lon\nhi,1,2\n", "a.csv", {}, "'satz', 'lat', 'lon'.*--text-column"),
        ("satz,lat,lon\nhi,1,2\n", "a.txt", {}, "--text-column"),
        ("text,lat\nhi,1\n", "a.csv", {}, "longitude.*--lon-column"),
        ("text,who\nhi,1\n", "a.csv", {"author_column": "whom"}, "called 'whom'"),
        ("text,Text\nhi,ho\n", "a.csv", {}, "several columns"),
        ([{"satz": "hi"}], "a.jsonl", {}, "line 1: no text field.*'satz'.*--text-column"),
        ([{"text": "hi"}], "a.jsonl", {"author_column": "whom"}, "called 'whom'"),
    ],
)
def test_a_missing_or_ambiguous_column_is_named(read, content, name, options, message):
    with pytest.raises(GeoglotError, match=message):
        read(content, name, **options)


def test_words_for_no_value_are_text_and_na_is_namibia(read):
    posts, _ = read("text,country\nnull,NA\nNaN,na\nNA,null\n&amp;,\n", "a.csv")
    assert [(post.text, post.country) for post in posts] == [
        ("null", "NA"),
        ("NaN", "NA"),
        ("NA", None),
        ("&amp;", None),
    ]


def test_na_beside_na_coordinates_is_the_missing_value_of_r(read):
    posts, _ = read("text,lat,lon,country,lang\na,NA,NA,NA,NA\nb,-22,17,NA,af\n", "a.csv")
    assert posts == [Post("a"), Post("b", None, -22, 17, "NA", "af")]


def test_ids_stay_exact(read):
    posts, _ = read("id,text\n007,a\n1234567890123456789,b\n", "a.csv")
    assert [post.id for post in posts] == ["007", "1234567890123456789"]
    posts, _ = read([{"id": value, "text": "a"} for value in (2**64 + 1, 12.0, 0, None)])
    assert [post.id for post in posts] == ["18446744073709551617", "12", "0", None]


def test_ids_that_were_rounded_get_a_warning(read):
    assert read("id,text\n1.23457E+18,a\n", "a.csv")[1].warnings == {reasons.ROUNDED_ID: 1}
    assert read([{"id": 1.2e18, "text": "a"}])[1].warnings == {reasons.ROUNDED_ID: 1}


@pytest.mark.parametrize(
    ("tag", "code"),
    [("in", "id"), ("id", "id"), ("iw", "he"), ("HE", "he"), ("zh-Hant", "zh"), ("ckb", "ckb")]
    + [(tag, None) for tag in ("und", "zxx", "qme", "", None)],
)
def test_language_codes(read_one, tag, code):
    assert read_one({"text": "a", "lang": tag}).language == code


def test_unknown_labels_are_counted_and_the_post_kept(read):
    posts, tally = read("text,country,lang\nhi,Atlantis,Atlantean\n", "a.csv")
    assert posts == [Post("hi")]
    assert tally.warnings == {reasons.UNKNOWN_COUNTRY: 1, reasons.UNKNOWN_LANGUAGE: 1}


@pytest.mark.parametrize("cell", ["-33.5", "-33,5", "−33.5", " -33.5° ", "-3.35E+01", "-３３．５"])
def test_spellings_of_a_coordinate(read_one, cell):
    assert read_one({"text": "a", "lat": cell, "lon": 1}).lat == -33.5


@pytest.mark.parametrize("lat", ["north", "", None, True, [1], "1.2.3"])
def test_an_unreadable_or_lone_coordinate_is_skipped(read, lat):
    posts, tally = read([{"text": "a", "lat": lat, "lon": 1}, {"text": "b"}])
    assert (texts(posts), tally.skipped) == (["b"], {reasons.BAD_COORDINATES: 1})


def test_without_labels_every_row_is_a_post(read):
    posts, _ = read("id,text,lat,country\n1,a,north,FR\n2,,999,\n", "a.csv", labels=False)
    assert posts == [Post("a", "1"), Post("", "2")]


def test_carried_columns_keep_blank_and_repeated_names(read):
    (post,), _ = read("id,text,note,note,\n1,hi,a,b,c\n", "a.csv", keep_columns=True)
    assert post.columns == {"text": "hi", "note": "a", "note_4": "b", "column_5": "c"}


def test_na_far_from_namibia_is_no_country_and_with_no_point_is_in_doubt(read):
    posts, tally = read("text,lat,lon,country\na,48.5,2.5,NA\nb,,,NA\n", "a.csv")
    assert [post.country for post in posts] == [None, "NA"]
    assert tally.warnings == {reasons.MAYBE_NOT_NAMIBIA: 1}


def test_words_for_no_value_are_not_one_author(read):
    posts, _ = read("text,user\na,NA\nb,[deleted]\nc,\\N\nd,Nan\n", "a.csv")
    assert [post.author for post in posts] == [None, None, None, "Nan"]


@pytest.mark.parametrize("column", ["full_text", "extended_tweet.full_text"])
def test_an_empty_full_text_or_country_code_gives_way(read, column):
    content = f"text,{column},country_code,country\nshort,,,France\nlo…,long,DE,Deutschland\n"
    assert read(content, "a.csv")[0] == [Post("short", country="FR"), Post("long", country="DE")]


def test_a_trimmed_tweet_with_an_added_label_keeps_its_full_text_and_point(read_one):
    record = {"text": "lo…", "extended_tweet": {"full_text": "long"}, "coordinates": point(2, 48)}
    assert read_one(record | {"country": "FR"}) == Post("long", None, 48, 2, "FR")


def test_a_flat_export_keeps_its_author_and_language(read_one):
    record = {"id_str": "1", "text": "hi", "user_id": "4", "language": "fr"}
    assert read_one(record) == Post("hi", "1", language="fr", author="4")


def test_a_dotted_name_is_a_nested_field(read_one):
    record = {"doc": {"satz": "hi"}, "at": {"y": 48.5, "x": 2.5}}
    named = {"text_column": "doc.satz", "lat_column": "at.y", "lon_column": "at.x"}
    assert read_one(record, **named) == Post("hi", lat=48.5, lon=2.5)


@pytest.mark.parametrize("wrapper", ["tweet", "_source"])
def test_a_wrapped_tweet(read_one, wrapper):
    assert read_one({wrapper: tweet("R&amp;B")}).text == "R&B"


def test_twarc_csv_without_location_columns(read):
    posts, _ = read("text,__twarc.retrieved_at\na\\nb &amp;,noon\n", "a.csv")
    assert texts(posts) == ["a\nb &"]


def test_the_default_json_of_pandas_gets_its_remedy(read):
    with pytest.raises(GeoglotError, match='orient="records"'):
        read([{"text": {"0": "a", "1": "b"}}], "a.json")
