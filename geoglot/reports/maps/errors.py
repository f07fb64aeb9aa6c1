"""The map of where posts were written, and how far off the model is there."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from geoglot.earth.sphere import to_vectors
from geoglot.reports.maps.answers import as_png
from geoglot.reports.maps.basemap import Basemap
from geoglot.reports.maps.views import ASPECT, Floats, Region, View, view_of

COLOURS = ("#24479c", "#3d9fc4", "#a9d6c0", "#f6d27a", "#ec8a4b", "#b92c22")

_CELLS_ACROSS = 100
_FRAMED_SHARE = 0.98
_WIDTH = 9.0  # inches
_ROUND_KM = [step * 10**power for power in range(-1, 4) for step in (1, 3)] + [10_000]


def error_edges_km(errors_km: NDArray) -> list[float]:
    """Round distances that part the colours, up to about the 90th percentile of the errors."""
    count = len(COLOURS) - 1
    top = np.quantile(errors_km, 0.9)
    end = max(count, int(np.searchsorted(_ROUND_KM, top, side="right")))
    return _ROUND_KM[end - count : end]


def error_cells(view: View, places: NDArray, errors_km: NDArray) -> tuple[Floats, NDArray, Floats]:
    """The centre, the posts and the median error of each grid cell that has posts."""
    points, size = view.project(*places.T), view.width / _CELLS_ACROSS
    shown = view.shows(points)
    column, row = np.rint(points[shown] / size).T
    cells, errors_km = column + 1j * row, errors_km[shown]
    order = np.lexsort((errors_km, row, column))
    cells, starts, counts = np.unique(cells[order], return_index=True, return_counts=True)
    middle = errors_km[order][[starts + (counts - 1) // 2, starts + counts // 2]]
    return np.stack([cells.real, cells.imag], axis=-1) * size, counts, middle.mean(axis=0)


def errors_png(places: NDArray, errors_km: NDArray) -> bytes:
    """A dot for each cell, never for a post. `places` is the true `[posts, (lat, lon)]`."""
    sample = to_vectors(*places[:: 1 + len(places) // 20_000].T)
    nearness = sample @ sample.mean(axis=0)
    view = view_of(sample[nearness >= np.quantile(nearness, 1 - _FRAMED_SHARE, method="lower")])
    figure = Figure(figsize=(_WIDTH, _WIDTH / ASPECT))
    basemap = Basemap(figure.add_axes((0, 0, 1, 1)), view)

    centres, counts, medians_km = error_cells(view, places, errors_km)
    colours = np.take(COLOURS, np.searchsorted(error_edges_km(errors_km), medians_km))
    x, y = centres.T
    widest = 1.7 * 72 * _WIDTH / _CELLS_ACROSS  # points
    areas = widest**2 * np.maximum(np.sqrt(counts / counts.max()), 0.07)
    basemap.axes.scatter(x, y, s=areas, c=colours, edgecolors="white", linewidths=0.4, zorder=4)
    if isinstance(view, Region):
        basemap.name_cities(10)
    basemap.credit()
    return as_png(figure, dpi=200)
