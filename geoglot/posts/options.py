"""How to read a file, where the file does not say so itself."""

import codecs
from dataclasses import dataclass

from geoglot.errors import GeoglotError

FORMATS = ("json", "csv", "tsv", "vardial", "parquet", "text")

COLUMN_ROLES = {
    "text": "the text",
    "id": "the post's id",
    "lat": "the latitude",
    "lon": "the longitude",
    "latlon": "both coordinates, latitude first",
    "lonlat": "both coordinates, longitude first",
    "country": "the country",
    "language": "the language",
    "author": "the author",
}


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    format: str | None = None
    """One of `FORMATS`. None tells it from each file's name and first lines."""
    text_column: str | None = None
    id_column: str | None = None
    lat_column: str | None = None
    lon_column: str | None = None
    country_column: str | None = None
    language_column: str | None = None
    author_column: str | None = None
    labels: bool = True
    """False neither reads nor checks coordinates and country, so a bad one costs no post."""
    keep_columns: bool = False
    """Fill `Post.columns` with the input's columns, all but `id`."""
    latlon_column: str | None = None
    lonlat_column: str | None = None

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise GeoglotError(f"Unknown format {self.format!r}. Use one of {', '.join(FORMATS)}.")
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise GeoglotError(
                f"Unknown encoding {self.encoding!r}. Use a name such as utf-8, cp1252 or utf-16."
            ) from None

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")

    @property
    def named_columns(self) -> dict[str, str]:
        """The column names that were given, by role."""
        return {role: name for role in COLUMN_ROLES if (name := getattr(self, f"{role}_column"))}
