"""What geoglot says about a text."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, slots=True)
class Prediction:
    """A field is None where the model has no such output.

    Attributes:
        radius_km: The true place is this close 90% of the time.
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


FIELDS = tuple(field.name for field in fields(Prediction))


class Predictions(list[Prediction]):
    """A list of predictions, in the order of their texts."""

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame({name: [getattr(row, name) for row in self] for name in FIELDS})
