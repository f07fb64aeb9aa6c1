"""Land, water, borders and city names, under and over whatever a map is about."""

from collections.abc import Callable
from functools import cache

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from geoglot.earth import EARTH_RADIUS_KM
from geoglot.earth.borders import Layer, Outlines, outlines
from geoglot.earth.cities import cities
from geoglot.reports.maps.lettering import GREY, lettering
from geoglot.reports.maps.views import Floats, View

Box = tuple[float, float, float, float]

_WATER, _LAND, _COAST, _BORDER, _CITY = "#e3ebf2", "#faf9f4", "#8b9aa8", "#74808d", "#39434e"
_HALO = [withStroke(linewidth=2.0, foreground="#ffffffd9")]
_DETAIL = 1500
_CITIES_TRIED = 400
_LETTER, _CITY_SPACING = 0.0078, 0.06  # as shares of the map's width


class Basemap:
    """Draws a view on `axes`. What is added at `zorder` 2 lies on the land and under the lines."""

    def __init__(self, axes: Axes, view: View) -> None:
        self.axes, self.view = axes, view
        self._taken: list[Box] = []
        self._named: list[tuple[float, float]] = []
        left, right, bottom, top = view.bounds
        axes.set(xlim=(left, right), ylim=(bottom, top))
        axes.set_axis_off()
        self.earth = PathPatch(Path(view.edge()), facecolor=_WATER, linewidth=0, zorder=0)
        axes.add_artist(self.earth)

        land, lakes, borders = (
            self._outlines("land"),
            self._outlines("lakes"),
            self._outlines("borders"),
        )
        self._draw(self._filled(land), facecolor=_LAND, linewidth=0, zorder=1)
        self._draw(self._filled(lakes), facecolor=_WATER, linewidth=0, zorder=1)
        for lines, colour, width in (
            (land, _COAST, 0.45),
            (lakes, _COAST, 0.25),
            (borders, _BORDER, 0.45),
        ):
            self._draw(self._stroked(lines), fill=False, color=colour, linewidth=width, zorder=3)

    def clip(self, artist: Artist) -> None:
        """Keeps an artist from spilling over the Earth's edge."""
        artist.set_clip_path(self.earth)
        artist.set_clip_box(self.axes.bbox)

    def mark(self, lat: float, lon: float, name: str, colour: str) -> None:
        """A dot, with a name above it that no city's will overlap."""
        x, y = self.view.project(lat, lon)
        self.axes.plot(x, y, "o", color=colour, ms=5.5, mec="white", mew=0.9, zorder=6)
        plate = {"boxstyle": "round,pad=0.25", "fc": "#ffffffe6", "linewidth": 0}
        words, unit = lettering(name, 8.5, colour), self.view.width
        self.axes.text(x, y + 0.022 * unit, **words, ha="center", va="center", bbox=plate, zorder=6)
        half = (len(name) + 2) * _LETTER * 0.55 * unit
        self._taken.append((x - half, x + half, y + 0.013 * unit, y + 0.032 * unit))
        self._taken.append((x - 0.007 * unit, x + 0.007 * unit, y - 0.007 * unit, y + 0.013 * unit))

    def name_cities(self, count: int, among: Callable[[Floats], NDArray] | None = None) -> None:
        """Names the largest cities that there is room for, of those whose points `among` picks."""
        points, unit = self.view.project(*_city_coordinates()), self.view.width
        candidates = np.flatnonzero(self.view.shows(points, 0.025))
        if among is not None:
            candidates = candidates[among(points[candidates])]
        for city in candidates[:_CITIES_TRIED]:
            if count == 0:
                return
            (x, y), name = points[city], cities()[city].name
            if any(np.hypot(x - u, y - v) < _CITY_SPACING * unit for u, v in self._named):
                continue
            for side, align in ((1, "left"), (-1, "right")):
                ends = x - side * 0.003 * unit, x + side * (len(name) + 1) * _LETTER * unit
                box = min(ends), max(ends), y - 0.009 * unit, y + 0.009 * unit
                if self._is_free(box):
                    self._taken.append(box)
                    self._named.append((x, y))
                    self.axes.plot(x, y, "o", color=_CITY, ms=2.8, mec="white", mew=0.4, zorder=5)
                    words = lettering(name, 7, _CITY)
                    words.update(ha=align, va="center")
                    self.axes.text(
                        x + side * 0.005 * unit, y, **words, path_effects=_HALO, zorder=5
                    )
                    count -= 1
                    break

    def credit(self) -> None:
        words = lettering("Natural Earth, GeoNames", 5.5, GREY)
        self.axes.text(
            0.995, 0.008, **words, ha="right", va="bottom", transform=self.axes.transAxes
        )

    def _is_free(self, box: Box) -> bool:
        left, right, bottom, top = box
        return self.view.bounds[0] < left < right < self.view.bounds[1] and not any(
            left < other[1] and other[0] < right and bottom < other[3] and other[2] < top
            for other in self._taken
        )

    def _outlines(self, layer: Layer) -> Outlines:
        coarseness = 4 if layer == "lakes" else 1
        return outlines(layer, coarseness * self.view.width * EARTH_RADIUS_KM / _DETAIL)

    def _draw(self, path: Path, **style: object) -> None:
        # `add_patch` would walk every vertex in Python, to find limits that are already set.
        self.clip(self.axes.add_artist(PathPatch(path, joinstyle="round", **style)))

    def _filled(self, rings: Outlines) -> Path:
        starts = np.diff(rings.part, prepend=-1) != 0
        paths = [_path(points, starts) for points in self.view.lay_out(rings)]
        # A ring around the point opposite a region's centre is laid out inside out, which shows as
        # a change of direction. One more ring, around everything, turns it back.
        before = _areas(np.stack([rings.lon, rings.lat], axis=-1), rings.part)
        after = _areas(np.asarray(paths[0].vertices), rings.part)
        for turned in np.flatnonzero((before * after < 0) & (np.abs(after) > 10)):
            paths.append(Path(self.view.edge()[:: 1 if before[turned] < 0 else -1]))
        return Path.make_compound_path(*paths)

    def _stroked(self, lines: Outlines) -> Path:
        # Land is cut along the date line and around the South Pole, where there is no coast.
        cut = (np.abs(lines.lon) > 179.999) | (lines.lat < -89.9)
        starts = (np.diff(lines.part, prepend=-1) != 0) | (cut & np.roll(cut, 1))
        return Path.make_compound_path(*(_path(xy, starts) for xy in self.view.lay_out(lines)))


def _path(points: Floats, starts: NDArray[np.bool_]) -> Path:
    return Path(points, np.where(starts, Path.MOVETO, Path.LINETO))


def _areas(points: Floats, part: NDArray[np.int64]) -> Floats:
    """Each ring's area by the shoelace formula: negative if it runs clockwise."""
    (x, y), within = points.T, part[1:] == part[:-1]
    return np.bincount(part[1:], within * (x[:-1] * y[1:] - x[1:] * y[:-1]) / 2).astype(np.float64)


@cache
def _city_coordinates() -> Floats:
    return np.array([(city.lat, city.lon) for city in cities()]).T
