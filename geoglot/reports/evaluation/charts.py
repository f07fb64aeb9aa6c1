"""The geometry of a line chart. The template draws it as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from geoglot.earth import EARTH_RADIUS_KM

_FARTHEST_KM = math.pi * EARTH_RADIUS_KM


@dataclass(frozen=True)
class Axis:
    """It runs from its first tick to `end`. `tick_format` is as for `format`."""

    title: str
    ticks: Sequence[float]
    tick_format: str
    end: float
    logarithmic: bool = False

    def position(self, value: float) -> float:
        """From 0 to 1. A value beyond an end is at that end."""
        low, high = self.ticks[0], self.end
        value = min(max(value, low), high)
        if self.logarithmic:
            return math.log(value / low) / math.log(high / low)
        return (value - low) / (high - low)

    def label(self, value: float) -> str:
        return format(value, self.tick_format)


@dataclass(frozen=True)
class Line:
    label: str
    points: Sequence[tuple[float, float]]
    style: Literal["first", "second", "reference"] = "first"
    dots: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    x: Axis
    y: Axis
    lines: Sequence[Line]


def share_axis(title: str) -> Axis:
    return Axis(title, (0, 0.25, 0.5, 0.75, 1), ".0%", end=1)


def log_km_axis(title: str, low: float, high: float) -> Axis:
    """From the power of ten below `low` to the one above `high`, or to the Earth's far side."""
    first = math.floor(math.log10(max(low, 0.1)))
    last = max(math.ceil(math.log10(max(high, 0.1))), first + 1)
    steps = (1, 3) if last - first < 3 else (1,)
    ticks = [step * 10.0**power for power in range(first, last) for step in steps] + [10.0**last]
    ticks = [tick for tick in ticks if tick < _FARTHEST_KM]
    return Axis(title, ticks, ",g", logarithmic=True, end=min(10.0**last, _FARTHEST_KM))
