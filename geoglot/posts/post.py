"""The record that every format is read into."""

import msgspec


class Post(msgspec.Struct, frozen=True):
    """One post. Whatever its file does not say is None."""

    text: str = ""
    id: str | None = None
    lat: float | None = None
    lon: float | None = None
    country: str | None = None
    """ISO 3166-1 alpha-2."""
    language: str | None = None
    """The platform's label as an ISO 639 code, without region or script."""
    author: str | None = None
    extent_km: float = 0.0
    """Zero for an exact point. For a box, the distance from its centre to its farthest corner."""
    columns: dict[str, object] | None = None
    """The input's other columns, with `ReadOptions.keep_columns`."""
