"""The rules that hold in every format, and the account of one source's records."""

import functools
from collections import Counter
from collections.abc import Mapping

import msgspec

from geoglot.earth.boxes import centre_and_extent
from geoglot.earth.countries import country_code, may_contain
from geoglot.errors import GeoglotError
from geoglot.posts import tally as reasons
from geoglot.posts.options import ReadOptions
from geoglot.posts.post import Post
from geoglot.posts.tally import Example, Tally
from geoglot.posts.values import is_missing, language_code

Point = tuple[float, float]
"""Latitude, longitude."""
Box = tuple[tuple[float, float], ...]
"""Corners as GeoJSON has them: longitude, latitude."""

_MAX_DETAIL_LENGTH = 200
# A large file in the wrong format should fail now, not after its last line.
_FAULTS_BETWEEN_CHECKS = 10_000
_DECISIVE_LEAD = 100

_SWAPPED_VERDICT = "latitude and longitude are swapped"
_SWAPPED_REMEDY = "Swap the columns, or name them with --lat-column and --lon-column."
_REMEDIES = {
    reasons.TRUNCATED: "Fetch or copy the file again.",
    reasons.NO_TEXT: "Name the field with --text-column.",
    reasons.BAD_WIDTH: "Put quotes around fields that hold the delimiter or a line break.",
    reasons.BAD_QUOTES: 'Put quotes around such fields, and write a quote inside them as "".',
    reasons.BAD_COORDINATES: "Give both coordinates in decimal degrees, or neither.",
    reasons.OUT_OF_RANGE: "Give coordinates in decimal degrees.",
    reasons.SWAPPED: _SWAPPED_REMEDY,
    reasons.MAYBE_SWAPPED: _SWAPPED_REMEDY,
}


class Intake:
    """Makes the posts of one source. Each record ends in one call of `post` or of `skip`."""

    def __init__(self, name: str, options: ReadOptions, tally: Tally) -> None:
        self.name = name
        self.options = options
        self.line = 0
        """Where the current record starts. Readers keep it up to date."""
        self._tally = tally
        tally.labels_ignored |= not options.labels
        self._posts_before, self._located_before = tally.posts, tally.located
        self._faults: Counter[str] = Counter()
        self._first_faults: dict[str, Example] = {}
        self._order_confirmed = False
        self._first_doubt: Example | None = None
        self._swapped_lead = 0
        """Rows that are in their country only if swapped, less those that are only as written."""

    def post(
        self,
        format_name: str,
        text: str,
        post_id: str | None = None,
        author: str | None = None,
        language: str | None = None,
        country: str | None = None,
        point: Point | None = None,
        box: Box | None = None,
        extent_km: float = 0.0,
    ) -> Post | None:
        """The post, or None if it is skipped for its coordinates. The point wins over the box."""
        lat = lon = None
        if self.options.labels:
            if point == (0, 0):
                self.warn(reasons.NULL_ISLAND)
                point = None
            if point is None and box and (centre := _centre(box)):
                point, extent_km = centre[:2], centre[2]
            if point is not None:
                lat, lon = point
                if not _in_range(lat, lon):
                    reason = reasons.SWAPPED if _in_range(lon, lat) else reasons.OUT_OF_RANGE
                    self.skip(reason, f"latitude {lat}, longitude {lon}")
                    return None
                self._order_confirmed |= abs(lon) > 90
            country = self._country(country) if country else None
        else:
            country = None
        try:
            language = language_code(language) if language else None
        except ValueError:
            self.warn(reasons.UNKNOWN_LANGUAGE, repr(language))
            language = None
        if not text:
            self.warn(reasons.EMPTY_TEXT)

        tally = self._tally
        tally.posts += 1
        tally.formats[format_name] += 1
        if lat is not None:
            tally.located += 1
        else:
            extent_km = 0.0
            tally.country_only += country is not None
        return Post(text, post_id, lat, lon, country, language, author, extent_km)

    def weigh_order(self, lat: float, lon: float, country: str) -> None:
        """Tests a table's coordinates against its countries, until their order is plain."""
        if self._order_confirmed or self._swapped_lead <= -_DECISIVE_LEAD:
            return
        vote = may_contain(country, lon, lat) - may_contain(country, lat, lon)
        self._swapped_lead += vote
        if vote > 0:
            detail = f"latitude {lat}, longitude {lon}, country {country}"
            self.warn(reasons.MAYBE_SWAPPED, detail)
            self._first_doubt = self._first_doubt or self._example(detail)
            if self._swapped_lead == _DECISIVE_LEAD:
                self.check()

    def skip(self, reason: str, detail: str = "") -> None:
        self._count(self._tally.skipped, reason, detail)
        if reason not in reasons.EXPECTED:
            if reason not in self._faults:
                self._first_faults[reason] = self._example(detail)
            self._faults[reason] += 1
            if self._faults[reason] % _FAULTS_BETWEEN_CHECKS == 0:
                self.check()

    def warn(self, reason: str, detail: str = "") -> None:
        self._count(self._tally.warnings, reason, detail)

    def error(self, message: str, line: int = 0) -> GeoglotError:
        return GeoglotError(str(Example(self.name, line, " ".join(message.split()))))

    def check(self) -> None:
        """Raises if the coordinates so far are plainly swapped, or most records were skipped."""
        posts = self._tally.posts - self._posts_before
        located = self._tally.located - self._located_before
        swapped, faults = self._faults[reasons.SWAPPED], self._faults.total()
        # Swapping shows only beyond 90 degrees east or west. The other rows of such a file look
        # sound, so the few that show it must stop the whole file.
        if swapped >= max(3, located / 20) and not self._order_confirmed:
            reason, verdict = reasons.SWAPPED, _SWAPPED_VERDICT
            first = self._first_faults[reason]
        elif self._first_doubt and self._swapped_lead >= 3 and not self._order_confirmed:
            reason, verdict, first = reasons.MAYBE_SWAPPED, _SWAPPED_VERDICT, self._first_doubt
        elif faults > posts:
            reason, first = next(iter(self._first_faults.items()))
            verdict = f"{faults:,} of {faults + posts:,} records could not be read"
        else:
            return
        _, line, detail = first
        remedy = _REMEDIES.get(reason, "Repair the file, or give its format with --format.")
        cause = f"{reason} ({detail})" if detail else reason
        raise self.error(f"{verdict}. First, line {line or 1}: {cause}. {remedy}")

    def _country(self, name: str) -> str | None:
        code = country_code(name)
        if code is None and not is_missing(name):
            self.warn(reasons.UNKNOWN_COUNTRY, repr(name))
        return code

    def _count(self, counts: Counter[str], reason: str, detail: str) -> None:
        counts[reason] += 1
        if reason not in self._tally.examples:
            self._tally.examples[reason] = self._example(detail)

    def _example(self, detail: str) -> Example:
        return Example(self.name, self.line, " ".join(detail[:_MAX_DETAIL_LENGTH].split()))


def with_columns(post: Post, columns: Mapping[str, object]) -> Post:
    """The post with its record's columns. An `id` column is left out: the post has it."""
    return msgspec.structs.replace(
        post, columns={name: value for name, value in columns.items() if name != "id"}
    )


def _in_range(lat: float, lon: float) -> bool:
    return -90 <= lat <= 90 and -180 <= lon <= 180


@functools.lru_cache(maxsize=2**15)
def _centre(box: Box) -> tuple[float, float, float] | None:
    """A corner that is out of range stands in for the centre, so that the post is refused."""
    for lon, lat in box:
        if not _in_range(lat, lon):
            return lat, lon, 0.0
    centre = centre_and_extent(box)
    return None if centre[:2] == (0, 0) else centre
