"""Tweets, as API v1.1, API v2, twarc, twarc-csv and snscrape write them."""

import html
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from geoglot.posts.intake import Box, Intake, Point
from geoglot.posts.post import Post
from geoglot.posts.values import identifier, is_missing

Record = Mapping[str, Any]
Id = str | int | float | None
Pair = tuple[float, float]

TWARC_CSV_COLUMNS = frozenset(
    {"geo.coordinates.coordinates", "geo.geo.bbox", "geo.country_code", "geo.place_id"}
    | {"__twarc.version", "__twarc.url", "__twarc.retrieved_at"}
)

# html.unescape alone would also take the "&copy" of a link's query string for an entity.
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")
_RETWEET_PREFIX = re.compile(r"RT @\w+: ")
_NOTICES = (
    *("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"),
    *("errors", "meta"),  # all that an empty v2 page has
)
_V1_FIELDS = ("id_str", "extended_tweet", "retweeted_status", "quoted_status", "truncated")
_V2_FIELDS = (
    *("author_id", "conversation_id", "edit_history_tweet_ids", "referenced_tweets"),
    *("note_tweet", "geo", "__twarc"),
)

# Where a tweet has a place and no point, snscrape writes a corner of the place's box as if it
# were the point, and drops the box. A typical box's diagonal keeps it from passing as exact.
_SNSCRAPE_EXTENT_KM = {"neighborhood": 4.0, "city": 25.0, "admin": 600.0, "country": 700.0}


def notice(record: Record) -> str | None:
    """The kind of stream message that the record is, if it is one."""
    return next((name for name in _NOTICES if isinstance(record.get(name), dict | list)), None)


def _text(own: str, retweeted: str | None = None) -> str:
    """A retweet's own text is cut short, so the original's follows its "RT @name: "."""
    if retweeted:
        prefix = _RETWEET_PREFIX.match(own)
        own = prefix[0] + retweeted if prefix else retweeted
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), own) if "&" in own else own


class _Position(msgspec.Struct, gc=False):
    coordinates: Pair | None = None


def _from_geojson(position: _Position | None) -> Point | None:
    return position.coordinates[::-1] if position and position.coordinates else None


class _User(msgspec.Struct, gc=False):
    id_str: str | None = None
    id: Any = None
    screen_name: str | None = None


# API v1.1


class _Polygon(msgspec.Struct, gc=False):
    coordinates: tuple[Box | float, ...] | None = None
    """Rings of corners, or one bare position."""

    def corners(self) -> Box | None:
        match self.coordinates:
            case (tuple() as ring, *_):
                return ring
            case (float(lon), float(lat)):
                return ((lon, lat),)
        return None


class _PlaceV1(msgspec.Struct, gc=False):
    country_code: str | None = None
    bounding_box: _Polygon | None = None


class _TextV1(msgspec.Struct, gc=False):
    text: str | None = None
    full_text: str | None = None
    extended_tweet: "_TextV1 | None" = None

    def longest(self) -> str:
        extended = self.extended_tweet and self.extended_tweet.full_text
        return extended or self.full_text or self.text or ""


class TweetV1(_TextV1, gc=False):
    id_str: str | None = None
    id: Any = None
    user: _User | None = None
    lang: str | None = None
    retweeted_status: _TextV1 | None = None
    coordinates: _Position | None = None
    geo: _Position | None = None
    """Deprecated, and latitude first."""
    place: _PlaceV1 | None = None

    def is_raw(self) -> bool:
        """Whether `is_raw_v1` would hold for the record."""
        return bool(self.id_str and self.user and (self.text or self.full_text))


def is_raw_v1(record: Record) -> bool:
    """Whether the record is a whole tweet, whatever fields a collector has added to it."""
    return bool(record.get("id_str")) and isinstance(record.get("user"), dict) and _has_text(record)


def is_v1(record: Record) -> bool:
    """Whether the record has any mark of a v1.1 tweet: collectors often keep only a few fields."""
    geo = record.get("geo")
    return _has_text(record) and (
        any(name in record for name in _V1_FIELDS)
        or any(isinstance(record.get(name), dict) for name in ("coordinates", "place"))
        or (isinstance(geo, dict) and isinstance(geo.get("coordinates"), list))
        or (isinstance(record.get("user"), dict) and "screen_name" in record["user"])
    )


def _has_text(record: Record) -> bool:
    return "text" in record or "full_text" in record


def read_v1(record: Record, intake: Intake) -> Post | None:
    return post_from_v1(msgspec.convert(record, TweetV1, strict=False), intake)


def post_from_v1(tweet: TweetV1, intake: Intake) -> Post | None:
    user, place, original = tweet.user, tweet.place, tweet.retweeted_status
    return intake.post(
        "Twitter v1.1",
        _text(tweet.longest(), original.longest() if original else None),
        tweet.id_str or identifier(tweet.id),
        (user.id_str or identifier(user.id) or user.screen_name) if user else None,
        tweet.lang,
        place.country_code if place else None,
        _from_geojson(tweet.coordinates) or (tweet.geo.coordinates if tweet.geo else None),
        place.bounding_box.corners() if place and place.bounding_box else None,
    )


# API v2. twarc's flattening merges what a page includes into the fields that refer to it.

_Bounds = tuple[float, float, float, float]


class _Feature(msgspec.Struct):
    bbox: _Bounds | None = None


class _GeoV2(msgspec.Struct):
    place_id: str | None = None
    coordinates: _Position | None = None
    country_code: str | None = None
    geo: _Feature | None = None


class _TextV2(msgspec.Struct):
    id: Id = None
    type: str | None = None
    text: str | None = None
    note_tweet: "_TextV2 | None" = None

    def longest(self) -> str:
        return (self.note_tweet and self.note_tweet.text) or self.text or ""


class _TweetV2(_TextV2):
    author_id: Id = None
    author: Any = None
    lang: str | None = None
    geo: _GeoV2 | None = None
    referenced_tweets: list[_TextV2] | None = None


class Includes:
    """The places and tweets that a v2 page's tweets refer to by id."""

    def __init__(self, includes: object) -> None:
        self.places = self._by_id(includes, "places")
        self.tweets = self._by_id(includes, "tweets")

    @staticmethod
    def _by_id(includes: object, kind: str) -> dict[object, Record]:
        items = includes.get(kind) if isinstance(includes, dict) else None
        if not isinstance(items, list):
            return {}
        return {identifier(item.get("id")): item for item in items if isinstance(item, dict)}


def is_v2(record: Record, *, in_page: bool) -> bool:
    marked = in_page or any(name in record for name in _V2_FIELDS)
    return marked and "text" in record and "id" in record


def read_v2(record: Record, intake: Intake, includes: Includes | None = None) -> Post | None:
    tweet = msgspec.convert(record, _TweetV2, strict=False)
    original = next((t for t in tweet.referenced_tweets or () if t.type == "retweeted"), None)
    place = geo = tweet.geo or _GeoV2()
    if includes:
        if original and (included := includes.tweets.get(identifier(original.id))):
            original = msgspec.convert(included, _TextV2)
        if geo.place_id and (included := includes.places.get(geo.place_id)):
            place = msgspec.convert(included, _GeoV2, strict=False)
    return intake.post(
        "Twitter v2",
        _text(tweet.longest(), original.longest() if original else None),
        identifier(tweet.id),
        identifier(tweet.author_id) or identifier(tweet.author),
        tweet.lang,
        place.country_code,
        _from_geojson(geo.coordinates),
        _corners(place.geo.bbox if place.geo else None),
    )


def _corners(bounds: _Bounds | None) -> Box | None:
    return (bounds[:2], bounds[2:]) if bounds else None


# twarc-csv


def twarc_csv_text(text: str) -> str:
    """twarc-csv writes a line break as a backslash and an n."""
    return _text(text.replace("\\n", "\n"))


def twarc_csv_location(row: Record) -> tuple[Point | None, Box | None]:
    """The point and box, which are JSON lists in cells. Raises msgspec's error if they are not."""

    def numbers(column: str, shape: Any) -> Any:
        cell = row.get(column)
        if is_missing(cell):
            return None
        if isinstance(cell, str):
            return msgspec.json.decode(cell, type=shape)
        return msgspec.convert(cell, shape)

    position = _Position(numbers("geo.coordinates.coordinates", Pair))
    return _from_geojson(position), _corners(numbers("geo.geo.bbox", _Bounds))


# snscrape


class _ScrapedPoint(msgspec.Struct):
    latitude: float
    longitude: float


class _ScrapedPlace(msgspec.Struct, rename="camel"):
    type: str | None = None
    country_code: str | None = None


class _ScrapedTweet(msgspec.Struct, rename="camel"):
    id: Id = None
    raw_content: str | None = None
    content: str | None = None
    user: Any = None
    lang: str | None = None
    retweeted_tweet: "_ScrapedTweet | None" = None
    coordinates: _ScrapedPoint | None = None
    place: _ScrapedPlace | None = None

    def longest(self) -> str:
        return self.raw_content or self.content or ""


def is_snscrape(record: Record) -> bool:
    return record.get("_type") == "snscrape.modules.twitter.Tweet" or "renderedContent" in record


def read_snscrape(record: Record, intake: Intake) -> Post | None:
    tweet = msgspec.convert(record, _ScrapedTweet, strict=False)
    point, place, original = (
        tweet.coordinates,
        tweet.place or _ScrapedPlace(),
        tweet.retweeted_tweet,
    )
    return intake.post(
        "snscrape",
        _text(tweet.longest(), original.longest() if original else None),
        identifier(tweet.id),
        identifier(tweet.user),
        tweet.lang,
        place.country_code,
        (point.latitude, point.longitude) if point else None,
        extent_km=_SNSCRAPE_EXTENT_KM.get(place.type or "", 0.0),
    )
