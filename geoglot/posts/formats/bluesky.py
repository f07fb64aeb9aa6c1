"""Bluesky posts: feed items, post views, repository records and Jetstream events."""

from collections.abc import Mapping
from typing import Any

import msgspec

from geoglot.posts.intake import Intake
from geoglot.posts.post import Post

Record = Mapping[str, Any]

_POST = "app.bsky.feed.post"


class _PostRecord(msgspec.Struct):
    text: str = ""
    langs: list[str] | None = None


def is_post(record: Record) -> bool:
    return _unwrap(record) is not None


def event(record: Record) -> str | None:
    """What a record that is no post is instead: a like, a follow, a deletion."""
    match record:
        case {"commit": {"operation": str(operation), "collection": str(collection)}}:
            return f"{operation} {collection}"
        case {"did": str(), "time_us": _}:
            return "account event"
        case {"$type": str(kind)} | {"value": {"$type": str(kind)}} if kind.startswith("app.bsky."):
            return kind
    return None


def read(record: Record, intake: Intake) -> Post | None:
    fields, uri = _unwrap(record) or ({}, None)
    post = msgspec.convert(fields, _PostRecord)
    # An AT URI is at://AUTHOR/COLLECTION/KEY.
    author = uri.removeprefix("at://").partition("/")[0] if uri else None
    return intake.post("Bluesky", post.text, uri, author, post.langs[0] if post.langs else None)


def _unwrap(record: Record) -> tuple[Record, str | None] | None:
    """The post record inside, and its URI."""
    match record:
        case {"post": {"uri": str(uri), "record": {"text": _} as post}}:
            return post, uri
        case {"uri": str(uri), "record": {"text": _} as post}:
            return post, uri
        case {"uri": str(uri), "value": {"text": _} as post}:
            return post, uri
        case {"did": str(did), "commit": {"rkey": str(key), "record": {"$type": kind} as post}}:
            # An update repeats a post that its creation has already given.
            is_new = kind == _POST and record["commit"].get("operation") != "update"
            return (post, f"at://{did}/{_POST}/{key}") if is_new else None
        case {"$type": kind} if kind == _POST:
            return record, None
    return None
