"""Rows with named columns, from CSV, TSV, Parquet or flat JSON."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import msgspec

from geoglot.posts import tally as reasons
from geoglot.posts.formats import twitter
from geoglot.posts.intake import Intake, Point, with_columns
from geoglot.posts.options import COLUMN_ROLES
from geoglot.posts.post import Post
from geoglot.posts.values import degrees, identifier

# Where a file has several names of a role, the earliest here wins.
USUAL_NAMES = {
    "text": (
        "full_text",
        "text",
        "tweet",
        "raw_content",
        "content",
        "tweet_text",
        "body",
    ),
    "id": ("id_str", "id", "tweet_id", "status_id", "post_id", "_id"),
    "lat": ("lat", "latitude"),
    "lon": ("lon", "lng", "longitude", "long"),
    "country": ("country_code", "country"),
    "language": ("lang", "language"),
    "author": ("author_id", "user_id", "author", "user", "screen_name", "username"),
}

LABEL_ROLES = frozenset({"lat", "lon", "country"})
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
        if not intake.options.labels:
            self.positions = {
                role: at for role, at in self.positions.items() if role not in LABEL_ROLES
            }
        self._is_twarc = not twitter.TWARC_CSV_COLUMNS.isdisjoint(names)
        self._format_name = "twarc-csv" if self._is_twarc else format_name
        self._carried_names = _distinct(names)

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
        text = row["text"]
        if isinstance(text, dict | list | bytes):
            intake.skip(reasons.BAD_FIELD, f"the text is a {type(text).__name__}")
            return None
        # pandas writes a missing text as the float NaN, which differs from itself.
        text = "" if text is None or text != text else str(text)
        country, box = row.get("country"), None
        if country == "NA" == row.get("lat"):
            country = None  # R's missing value in this file, not Namibia
        try:
            point = _point(row.get("lat"), row.get("lon"))
            if self._is_twarc:
                text = twitter.twarc_csv_text(text)
                if intake.options.labels and point is None:
                    record = dict(zip(self.names, cells, strict=True))
                    point, box = twitter.twarc_csv_location(record)
                    country = country or record.get("geo.country_code")
        except (ValueError, msgspec.DecodeError) as error:
            intake.skip(reasons.BAD_COORDINATES, str(error))
            return None
        post_id, author = identifier(row.get("id")), identifier(row.get("author"))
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
        for value in (post_id, author):
            if value and _ROUNDED_ID.fullmatch(value):
                intake.warn(reasons.ROUNDED_ID, value)
        if not intake.options.keep_columns:
            return post
        return with_columns(post, dict(zip(self._carried_names, cells, strict=True)))


def missing_column(role: str, named: Mapping[str, str], names: Sequence[str]) -> str:
    wanted = f"called {named[role]!r}" if role in named else f"for {COLUMN_ROLES[role]}"
    return f"no column {wanted} among {listing(names)}. Name one with --{role}-column."


def _point(lat_cell: object, lon_cell: object) -> Point | None:
    try:
        lat, lon = degrees(lat_cell), degrees(lon_cell)
        if lat is not None and lon is not None:
            return lat, lon
        if lat is None and lon is None:
            return None
    except ValueError:
        pass
    raise ValueError(f"latitude {lat_cell!r}, longitude {lon_cell!r}")


def _distinct(names: Sequence[str]) -> list[str]:
    """The names, with the position added to those that are blank or repeated."""
    distinct: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        while not name or name in distinct:
            name = f"{name or 'column'}_{position}"
        distinct[name] = None
    return list(distinct)
