import pytest

from geoglot.posts import Post
from geoglot.posts import tally as reasons

URI = "at://did:plc:abc/app.bsky.feed.post/3k1"
RECORD = {"$type": "app.bsky.feed.post", "text": "R&amp;B <b>", "langs": ["pt-BR", "en"]}
VIEW = {"uri": URI, "author": {"did": "did:plc:abc"}, "record": RECORD}


def commit(operation, collection="app.bsky.feed.post", **fields):
    body = {"operation": operation, "collection": collection, "rkey": "3k1"} | fields
    return {"did": "did:plc:abc", "time_us": 1, "kind": "commit", "commit": body}


@pytest.mark.parametrize(
    "record",
    [
        {"feed": [{"post": VIEW, "reply": {"parent": VIEW}}], "cursor": "x"},
        {"post": VIEW},
        {"posts": [VIEW]},
        VIEW,
        {"records": [{"uri": URI, "value": RECORD}]},
        commit("create", record=RECORD),
    ],
)
def test_every_wrapping_gives_the_post_with_its_text_untouched(read_one, record):
    assert read_one(record) == Post("R&amp;B <b>", URI, language="pt", author="did:plc:abc")


def test_a_bare_record(read_one):
    assert read_one(RECORD) == Post("R&amp;B <b>", language="pt")


def test_other_events_are_not_posts(read):
    like = {"$type": "app.bsky.feed.like"}
    posts, tally = read(
        [
            commit("create", "app.bsky.feed.like", record=like),
            commit("delete"),
            commit("update", record=RECORD),
            {"did": "did:plc:abc", "time_us": 1, "kind": "identity", "identity": {}},
            {"records": [{"uri": URI, "value": like}]},
        ]
    )
    assert (posts, tally.skipped) == ([], {reasons.NOTICE: 5})
