"""Rows with named columns, from CSV, TSV, Parquet or flat JSON."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import msgspec

from geoglot.earth.countries import may_contain
from geoglot.posts import tally as reasons
from geoglot.posts.formats import points, twitter
from geoglot.posts.intake import Intake, Point, with_columns
from geoglot.posts.options import COLUMN_ROLES
from geoglot.posts.post import Post
from geoglot.posts.values import identifier, is_missing

EXTENDED_TEXT = "extended_tweet.full_text"

# Where a file has several names of a role, the earliest here wins.
USUAL_NAMES = {
    "text": (
        EXTENDED_TEXT,
        "full_text",
        "text",
        "tweet",
        "raw_content",
        "content",
        "tweet_text",
        "body",
    ),
    "id": ("id_str", "id", "tweet_id", "status_id", "post_id", "_id"),
    "lat": points.LAT_NAMES,
    "lon": points.LON_NAMES,
    "latlon": ("lat_lon", "lat_lng", "lat_long"),
    "lonlat": ("lon_lat", "lng_lat", "long_lat", "coordinates.coordinates"),
    "country": ("country_code", "country", "place.country_code"),
    "language": ("lang", "language"),
    "author": (
        *("author_id", "user_id", "user.id_str", "user.id", "author", "user"),
        *("screen_name", "user_screen_name", "user.screen_name", "username"),
    ),
}
# Exports fill only one of these in a row, so an empty cell gives way to the next.
_ALTERNATIVES = {"text": USUAL_NAMES["text"][:3], "country": USUAL_NAMES["country"]}

_POINT_ROLES = frozenset({"lat", "lon", "latlon", "lonlat"})
LABEL_ROLES = _POINT_ROLES | {"country"}
_GEOMETRY_NAMES = ("coordinates", "coords", "geometry", "geom", "wkt", "point", "location", "place")
_LIKE_COORDINATES = re.compile(r"coord|latitude|(?:^|[\W_])lat$|^geo$|^geom|^wkt$", re.IGNORECASE)
# Taken for a name, one of these would make a single author of many people.
_NO_AUTHOR = frozenset({"NA", "NULL", "NaN", "nan", "None", "<NA>", "\\N", "[deleted]"})
_DECORATION = re.compile(r"\([^()]*\)|[\s\ufeff-]|(?<=.)_")
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?[Ee]\+\d\d")


def plain_name(name: str) -> str:
    """The same for `Tweet ID`, `tweet_id` and `tweetId`, and for `Lat (°N)` and `lat`."""
    return _DECORATION.sub("", name).casefold()


_PLAIN_NAMES = {role: [plain_name(name) for name in names] for role, names in USUAL_NAMES.items()}


def find_columns(names: Sequence[str], named: Mapping[str, str]) -> dict[str, int]:
    """The position of each role's column. `named` holds the names that the user gave."""
    plain = [plain_name(name) for name in names]
    found = {}
    for role, name in named.items():
        if name in names:
            found[role] = names.index(name)
        elif plain_name(name) in plain:
            found[role] = plain.index(plain_name(name))
    free = {name: at for at, name in reversed(list(enumerate(plain))) if at not in found.values()}
    for role, usual in _PLAIN_NAMES.items():
        if role not in named and (positions := [free[name] for name in usual if name in free]):
            found[role] = positions[0]
    return found


def listing(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:30]) for name in names[:12])
    return f"{shown}, …" if len(names) > 12 else shown


class RowReader:
    """Reads rows that have the same columns."""

    def __init__(
        self,
        format_name: str,
        names: Sequence[str],
        intake: Intake,
        named: Mapping[str, str] | None = None,
    ) -> None:
        self.names = names
        self._intake = intake
        self._named = intake.options.named_columns if named is None else named
        self.positions = find_columns(names, self._named)
        labels = intake.options.labels
        named_points = _POINT_ROLES & self._named.keys()
        if named_points & {"lat", "lon"}:
            named_points |= {"lat", "lon"}
        unused = LABEL_ROLES if not labels else _POINT_ROLES - (named_points or _POINT_ROLES)
        self.positions = {role: at for role, at in self.positions.items() if role not in unused}

        plain = [plain_name(name) for name in names]
        self._alternatives = [
            (role, plain.index(name))
            for role, usual in _ALTERNATIVES.items()
            if role in self.positions and role not in self._named
            for name in map(plain_name, usual)
            if name in plain and plain.index(name) not in self.positions.values()
        ]
        self._geometries: list[int] = []
        self._suspects: list[int] = []
        self._geo: int | None = None
        if labels and not named_points and "lat" not in self.positions:
            others = [at for at in range(len(names)) if at not in self.positions.values()]
            self._geometries = [at for at in others if plain[at] in _GEOMETRY_NAMES]
            self._geo = plain.index("geo") if "geo" in plain else None
            self._suspects = [at for at in others if _LIKE_COORDINATES.search(names[at])]
        self._is_twarc = not twitter.TWARC_CSV_COLUMNS.isdisjoint(names)
        self._format_name = "twarc-csv" if self._is_twarc else format_name
        self._carried_names = _distinct(names)

    def used_names(self) -> set[str]:
        """The columns that `read` may look at."""
        used = [*self.positions.values(), *self._geometries, *self._suspects]
        used += [at for _, at in self._alternatives]
        return {self.names[at] for at in used} | twitter.TWARC_CSV_COLUMNS

    def check_header(self) -> None:
        """Raises unless every column that is needed is there, once."""
        wanted = {"text", *self._named}
        if not self._intake.options.labels:
            wanted -= LABEL_ROLES
        elif "lat" in self.positions or "lon" in self.positions:
            wanted |= {"lat", "lon"}
        for role in COLUMN_ROLES:
            if role in wanted and role not in self.positions:
                raise self._intake.error(missing_column(role, self._named, self.names))
        counts = Counter(map(plain_name, self.names))
        for role in ("text", "lat", "lon"):
            name = self.names[self.positions[role]] if role in self.positions else None
            if name and counts[plain_name(name)] > 1 and role not in self._named:
                raise self._intake.error(
                    f"several columns are called {name!r}. Rename all but one of them."
                )

    def read(self, cells: Sequence[object]) -> Post | None:
        intake = self._intake
        row = {role: cells[at] for role, at in self.positions.items()}
        for role, at in self._alternatives:
            row[role] = cells[at] if row[role] in (None, "") else row[role]
        text = row["text"]
        if isinstance(text, dict | list | bytes):
            hint = '; in pandas, save with orient="records"' if isinstance(text, dict) else ""
            intake.skip(reasons.BAD_FIELD, f"the text is a {type(text).__name__}{hint}")
            return None
        # pandas writes a missing text as the float NaN, which differs from itself.
        text = "" if text is None or text != text else str(text)
        country = row.get("country")
        if self._is_twarc:
            text = twitter.twarc_csv_text(text)
        try:
            point, box = self._point(row, cells), None
            if self._is_twarc and intake.options.labels and point is None:
                record = dict(zip(self.names, cells, strict=True))
                point, box = twitter.twarc_csv_location(record)
                country = country or record.get("geo.country_code")
        except (ValueError, msgspec.DecodeError) as error:
            intake.skip(reasons.BAD_COORDINATES, str(error))
            return None
        if row.get("country") == "NA" and not self._is_namibia(row, point):
            country = None
        post_id, author = identifier(row.get("id")), identifier(row.get("author"))
        author = None if author in _NO_AUTHOR else author
        language = row.get("language")
        post = intake.post(
            self._format_name,
            text,
            post_id,
            author,
            None if language is None else str(language),
            None if country is None else str(country),
            point,
            box,
        )
        if post is None:
            return None
        if post.lat is not None and post.lon is not None and post.country:
            intake.weigh_order(post.lat, post.lon, post.country)
        elif point is None and box is None:
            self._warn_of_unread_location(cells)
        for value in (post_id, author):
            if value and _ROUNDED_ID.fullmatch(value):
                intake.warn(reasons.ROUNDED_ID, value)
        if not intake.options.keep_columns:
            return post
        return with_columns(post, dict(zip(self._carried_names, cells, strict=True)))

    def _point(self, row: Mapping[str, object], cells: Sequence[object]) -> Point | None:
        if "lat" in row or "lon" in row:
            return points.point(row.get("lat"), row.get("lon"))
        for role in ("latlon", "lonlat"):
            if role in row:
                return points.ordered_point(row[role], lat_first=role == "latlon")
        stated = [cells[at] for at in self._geometries]
        # Twitter's `geo` looks like GeoJSON and is latitude first, so only named numbers count.
        if self._geo is not None and points.has_named_numbers(cells[self._geo]):
            stated.append(cells[self._geo])
        return next(filter(None, map(points.stated_point, stated)), None)

    def _is_namibia(self, row: Mapping[str, object], point: Point | None) -> bool:
        """Whether the country `NA` is Namibia, rather than R's missing value."""
        if point is not None and point != (0, 0):
            return may_contain("NA", *point) or may_contain("NA", point[1], point[0])
        if row.get("lat") == "NA":
            return False
        self._intake.warn(reasons.MAYBE_NOT_NAMIBIA)
        return True

    def _warn_of_unread_location(self, cells: Sequence[object]) -> None:
        """Two bare numbers are written in either order, so they are never guessed at."""
        unread = [at for at in self._suspects if cells[at] and not is_missing(cells[at])]
        unread += [at for at in self._geometries if points.bare_pair(cells[at])]
        if unread:
            self._intake.warn(reasons.UNREAD_LOCATION, f"column {self.names[unread[0]]!r}")


def missing_column(role: str, named: Mapping[str, str], names: Sequence[str]) -> str:
    wanted = f"called {named[role]!r}" if role in named else f"for {COLUMN_ROLES[role]}"
    return f"no column {wanted} among {listing(names)}. Name one with --{role}-column."


def _distinct(names: Sequence[str]) -> list[str]:
    """The names, with the position added to those that are blank or repeated."""
    distinct: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        while not name or name in distinct:
            name = f"{name or 'column'}_{position}"
        distinct[name] = None
    return list(distinct)
