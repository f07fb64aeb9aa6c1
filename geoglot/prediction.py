"""What geoglot says about a text."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Literal, get_args

from geoglot.errors import GeoglotError

if TYPE_CHECKING:
    import pandas

    from geoglot.pipeline.inference.mixture import Mixture

Rule = Literal["median", "mean", "likelihood"]
"""Which point is taken from a density."""
RULES: tuple[Rule, ...] = get_args(Rule)
LEVEL = 0.9
"""How often the true place is within `radius_km`, unless another level is asked for."""
LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
"""The levels that are calibrated. Those between are interpolated."""


def check_estimate(rule: str, level: float) -> None:
    if rule not in RULES:
        raise GeoglotError(f"cannot optimize {rule!r}; choose from {', '.join(RULES)}")
    if not LEVELS[0] <= level <= LEVELS[-1]:
        raise GeoglotError(f"the level must be from {LEVELS[0]} to {LEVELS[-1]}, not {level}")


class _ForTheMap:
    # Not fields, so they are no part of equality, of a row or of a pickle.
    __slots__ = ("_density", "_level")
    _density: Callable[[], "Mixture"]
    _level: float


@dataclass(frozen=True, slots=True)
class Prediction(_ForTheMap):
    """A field is None where the model has no such output.

    `lat`, `lon` and `place` are also None where the radius is over the locator's `max_radius_km`.

    Attributes:
        radius_km: The true place is this close 90% of the time, or at the locator's `level`.
        place: The city nearest to the point.
        country: The likeliest country, ISO alpha-2. It comes from its own head, so when the model
            is unsure the point may lie in another.
    """

    lat: float | None
    lon: float | None
    radius_km: float | None
    place: str | None
    country: str | None
    country_probability: float | None
    language: str | None

    def _repr_png_(self) -> bytes | None:
        """The map that a notebook shows. After `Locator.locate`, it has the density and level."""
        from geoglot.reports.maps import density_png

        mixture = self._density() if hasattr(self, "_density") else None
        if self.lat is None and mixture is None:
            return None
        return density_png(mixture, self, getattr(self, "_level", None))


FIELDS = tuple(field.name for field in fields(Prediction))


@dataclass(frozen=True, slots=True)
class Area:
    """A disc, its largest city or else the nearest, and the chance that a text is from in it."""

    lat: float
    lon: float
    radius_km: float
    place: str
    probability: float


class Predictions(list[Prediction]):
    """A list of predictions, in the order of their texts."""

    def to_pandas(self) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError:
            raise GeoglotError("to_pandas needs pandas; run: pip install pandas") from None

        return pandas.DataFrame({name: [getattr(row, name) for row in self] for name in FIELDS})
