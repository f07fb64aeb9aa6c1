"""Posts in JSON. Each record is recognised by its own fields, so one file may mix platforms."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec

from geoglot.posts import tally as reasons
from geoglot.posts.content import Content
from geoglot.posts.formats import bluesky, json_records, mastodon, points, twitter
from geoglot.posts.formats.columns import (
    EXTENDED_TEXT,
    LABEL_ROLES,
    USUAL_NAMES,
    RowReader,
    find_columns,
    listing,
    missing_column,
)
from geoglot.posts.intake import Intake, with_columns
from geoglot.posts.post import Post

Record = dict[str, Any]

# The fields under which an API's answer or a database's export has its posts.
_PAGE_FIELDS = (
    *("data", "statuses", "results", "tweets", "feed", "posts", "records"),
    *("features", "tweet", "hits", "_source"),
)
_LOCATION_FIELDS = ("coordinates", "geo", "place")
# Platforms put objects in these fields, so a string in one marks a flat export.
_OBJECT_FIELDS = ("user", "author", *_LOCATION_FIELDS)


def read(content: Content, intake: Intake) -> Iterator[Post | None]:
    reader = _RecordReader(content, intake)
    decode_tweet = msgspec.json.Decoder(twitter.TweetV1).decode
    # Raw v1.1 tweets come by the hundred million: decode only their few fields that matter, for
    # as long as the file goes on giving them.
    typed = may_be_typed = not (intake.options.keep_columns or intake.options.named_columns)
    records = json_records.records(content, intake)
    for intake.line, record in records:
        if typed:
            try:
                tweet = decode_tweet(record)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                pass
            else:
                if tweet.is_raw():
                    yield twitter.post_from_v1(tweet, intake)
                    continue
        typed = may_be_typed and b'"id_str"' in record
        yield from reader.read(record)
    if content.from_start:
        reader.check_named_columns()


class _RecordReader:
    def __init__(self, content: Content, intake: Intake) -> None:
        self._content = content
        self._intake = intake
        self._rows = functools.lru_cache(256)(lambda names: RowReader("JSON", names, intake))
        self._roles = functools.lru_cache(256)(
            lambda names: find_columns(names, intake.options.named_columns).keys()
        )
        self._paths = [
            name for name in (*intake.options.named_columns.values(), EXTENDED_TEXT) if "." in name
        ]
        self._roles_seen: set[str] = set()
        self._last_names: Sequence[str] = ()

    def read(self, record: bytes) -> Iterator[Post | None]:
        intake = self._intake
        text = self._content.decode(record, intake.line)
        if not text.strip():
            intake.skip(reasons.BLANK)
            return
        try:
            value = json_records.parse(record, text)
        except (json_records.TooDeepError, RecursionError):
            intake.skip(reasons.TOO_DEEP, str(json_records.TooDeepError()))
        except ValueError as error:
            is_cut = text.startswith("{") and not text.endswith(("\n", "}"))
            detail = getattr(error, "msg", str(error)).removesuffix(" at")
            intake.skip(reasons.TRUNCATED if is_cut else reasons.BAD_JSON, detail)
        else:
            yield from self._read_value(value, None)

    def check_named_columns(self) -> None:
        """A record may leave a field out, but a name that no record has is a mistake."""
        options = self._intake.options
        for role in options.named_columns if self._last_names else ():
            if role not in self._roles_seen and (options.labels or role not in LABEL_ROLES):
                message = missing_column(role, options.named_columns, self._last_names)
                raise self._intake.error(message)

    def _read_value(self, value: Any, page: twitter.Includes | None) -> Iterator[Post | None]:
        intake = self._intake
        if isinstance(value, list):
            if not value:
                intake.skip(reasons.NOTICE, "an empty page")
            for item in value:
                yield from self._read_value(item, page)
        elif not isinstance(value, dict):
            intake.skip(reasons.NO_TEXT, f"{value!r} is not an object")
        elif platform := self._platform(value, page):
            yield self._read_post(platform, value)
        elif row := self._as_row(value):
            rows = self._rows(tuple(row))
            self._roles_seen.update(rows.positions)
            self._last_names = rows.names
            yield rows.read(list(row.values()))
        elif field := next(
            (f for f in _PAGE_FIELDS if isinstance(value.get(f), list | dict)), None
        ):
            includes = twitter.Includes(value.get("includes")) if field == "data" else None
            yield from self._read_value(value[field], includes)
        elif notice := twitter.notice(value) or bluesky.event(value):
            intake.skip(reasons.NOTICE, notice)
        else:
            intake.skip(reasons.NO_TEXT, f"it has {listing(list(value)) or 'no fields'}")

    def _as_row(self, record: Record) -> Record | None:
        """The record's columns, with the nested fields that are wanted. None if it has no text."""
        match record:
            case {"type": "Feature", "properties": dict(properties), "geometry": geometry}:
                record = properties | {"geometry": geometry}
        for path in self._paths:
            if path not in record and (value := _nested(record, path)) is not None:
                record = record | {path: value}
        is_wrapper = isinstance(record.get("tweet"), dict)
        names = tuple(name for name in record if name != "tweet") if is_wrapper else tuple(record)
        return record if "text" in self._roles(names) else None

    def _platform(
        self, record: Record, page: twitter.Includes | None
    ) -> Callable[[Record, Intake], Post | None] | None:
        """The reader of the platform that the record comes from. None for a plain row."""
        named = self._intake.options.named_columns
        has_label_columns = not LABEL_ROLES.isdisjoint(self._roles(tuple(record))) or any(
            _nested(record, name) is not None for role, name in named.items() if role in LABEL_ROLES
        )
        text_name = named.get("text", "text")
        if text_name not in USUAL_NAMES["text"] and (
            text_name in record or _nested(record, text_name) is not None
        ):
            return None
        if twitter.is_raw_v1(record) and not (named and has_label_columns):
            return twitter.read_v1
        if has_label_columns or any(isinstance(record.get(name), str) for name in _OBJECT_FIELDS):
            return None
        if twitter.is_snscrape(record):
            return twitter.read_snscrape
        if mastodon.is_status(record):
            return mastodon.read
        if bluesky.is_post(record):
            return bluesky.read
        if _is_export(record):
            return None
        if twitter.is_v1(record):
            return twitter.read_v1
        if twitter.is_v2(record, in_page=page is not None):
            return functools.partial(twitter.read_v2, includes=page)
        return None

    def _read_post(
        self, platform: Callable[[Record, Intake], Post | None], record: Record
    ) -> Post | None:
        intake, fields = self._intake, record
        if not intake.options.labels:
            fields = {name: value for name, value in record.items() if name not in _LOCATION_FIELDS}
        try:
            post = platform(fields, intake)
        except msgspec.ValidationError as error:
            intake.skip(reasons.BAD_FIELD, str(error))
            return None
        if post and intake.options.keep_columns:
            return with_columns(post, record | {"text": post.text})
        return post


def _is_export(record: Record) -> bool:
    """Whether a record with some of a tweet's fields keeps a label where no tweet has it."""
    if any(points.has_named_numbers(record.get(name)) for name in (*_LOCATION_FIELDS, "location")):
        return True
    has_own_names = "language" in record or (
        "author_id" not in record
        and any(name in record for name in ("user_id", "screen_name", "username"))
    )
    return has_own_names and not any(isinstance(value, dict) for value in record.values())


def _nested(value: Any, path: str) -> Any:
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value
