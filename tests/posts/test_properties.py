"""Whatever the bytes, a reader gives sound posts or a one-line error, and loses no record."""

import csv
import gzip
import io
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from geoglot.errors import GeoglotError
from geoglot.posts import ReadOptions, Source, Tally, read_source
from tests.posts.samples import json_lines, place, point, texts, tweet

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

RECORDS = [
    tweet(coordinates=point(2, 48), place=place(2, 48, 4, 50), retweeted_status=tweet()),
    tweet(place=place(2, 48, 4, 50), extended_tweet={"full_text": "long"}),
    {
        "data": {
            "id": "1",
            "text": "a",
            "geo": {"place_id": "p", "coordinates": point(2, 48)},
            "referenced_tweets": [{"type": "retweeted", "id": "2"}],
        },
        "includes": {
            "places": [{"id": "p", "country_code": "FR", "geo": {"bbox": [2, 48, 4, 50]}}],
            "tweets": [{"id": "2", "text": "b"}],
        },
    },
    {"renderedContent": "a", "content": "a", "coordinates": {"latitude": 1, "longitude": 2}},
    {"post": {"uri": "at://d/c/k", "record": {"text": "a", "langs": ["en"]}}},
    {"did": "d", "commit": {"rkey": "k", "record": {"$type": "app.bsky.feed.post", "text": "a"}}},
    {"id": "1", "content": "<p>a</p>", "account": {"acct": "b"}, "reblog": None},
    {"id": 1, "text": "a", "lat": 1, "lon": 2, "country": "FR", "lang": "fr", "user": "b"},
    {"text": "a", "geo.geo.bbox": "[2,48,4,50]", "geo.coordinates.coordinates": None},
]
ODD_VALUES = [
    *(None, True, 0, -1.5, 10**400, float("nan"), float("inf"), "", "x", "\ud83d", "&#xd800;"),
    *([], {}, [[]], [None], [1, 2], [[[500, 1]]], {"id": []}, {"$numberLong": "x"}),
]
OPTIONS = [ReadOptions(), ReadOptions(labels=False, keep_columns=True)]

awkward_text = st.text(st.sampled_from('ab ,;\t"\n\\\0\u2028é😀{}[]'), max_size=12)


def read(data, name, options=OPTIONS[0]):
    """The posts and tally, with None for the posts if the file was refused."""
    tally = Tally()
    try:
        posts = list(read_source(Source(name, opener=lambda _: io.BytesIO(data)), options, tally))
    except GeoglotError as error:
        message = str(error)
    else:
        assert len(posts) == tally.posts
        for post in posts:
            json.dumps([post.text, post.id, post.author, post.columns], ensure_ascii=False).encode()
            assert post.lat is post.lon is None or (abs(post.lat) <= 90 and abs(post.lon) <= 180)
        return posts, tally
    assert "\n" not in message
    return None, tally


def spoiled(value):
    """Copies of a JSON value, each with one part replaced by an odd value."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key, part in value.items():
            yield from (value | {key: other} for other in spoiled(part))
    elif isinstance(value, list) and value:
        yield from ([other, *value[1:]] for other in spoiled(value[0]))


def test_any_value_in_any_field_gives_a_post_or_a_counted_skip():
    for record in RECORDS:
        # A list in place of a record is a page, which stands for any number of records.
        records = [
            other
            for other in spoiled(record)
            if isinstance(other, dict) and not isinstance(other.get("data"), list)
        ]
        # Sound records in between keep the file from being refused as mostly skipped.
        data = json_lines([r for other in records for r in (record, other)]).encode()
        for options in OPTIONS:
            posts, tally = read(data, "a.jsonl", options)
            assert posts is not None
            assert tally.read == 2 * len(records)


SOUND_FILES = {
    "a.jsonl": json_lines(RECORDS[2:]).encode(),
    "a.json": json.dumps(RECORDS[2:], indent=1).encode(),
    "a.csv": b'id,text,lat,lon\n1,"a, ""b""\nc",1.5,2\n2,d,,\n3,\xc3\xa9,3,4\n',
    "a.tsv": b'1.5\t2\t"a\n3\t4.5\tb\n',
    "a.jsonl.gz": gzip.compress(json_lines(RECORDS[2:]).encode(), mtime=0),
}
edits = st.tuples(
    st.integers(0, 2000),
    st.integers(0, 3) | st.just(10_000),
    st.binary(max_size=3) | awkward_text.map(str.encode),
)


@settings(seeded, max_examples=400)
@given(st.sampled_from(list(SOUND_FILES)), st.lists(edits, max_size=4), st.sampled_from(OPTIONS))
def test_damaged_files_raise_nothing_but_a_one_line_error(name, edits, options):
    data = bytearray(SOUND_FILES[name])
    for position, length, replacement in edits:
        start = position % (len(data) + 1)
        data[start : start + length] = replacement
    read(bytes(data), name, options)


@seeded
@given(st.lists(awkward_text, max_size=6), st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n"]))
def test_what_the_csv_module_writes_comes_back(written, delimiter, newline):
    file = io.StringIO()
    table = csv.writer(file, delimiter=delimiter, lineterminator=newline)
    table.writerows([("id", "text", "lat", "lon"), *((1, text, 2, 3) for text in written)])
    assert texts(read(file.getvalue().encode(), "a.csv")[0]) == written


@seeded
@given(st.lists(awkward_text, max_size=6), st.sampled_from([None, 0, 2]), st.booleans())
def test_what_the_json_module_writes_comes_back(written, indent, as_array):
    records = [{"text": text} for text in written]
    values = [records] if as_array else records
    data = "\n".join(json.dumps(value, indent=indent, ensure_ascii=False) for value in values)
    assert texts(read(data.encode(), "a.json")[0]) == written


@seeded
@given(st.lists(awkward_text.map(lambda text: text.replace("\n", "")), max_size=8))
def test_every_line_of_a_badly_quoted_table_is_accounted_for(lines):
    data = "id,text\n" + "".join(f"1,{line}\n1,sound\n" for line in lines)
    posts, tally = read(data.encode(), "a.csv", OPTIONS[1])
    assert posts is not None
    joined = sum(value.count("\n") for post in posts for value in post.columns.values())
    assert tally.read + joined == 2 * len(lines)
