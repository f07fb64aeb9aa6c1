"""The map of an answer, after Figure 1 of Izbicki et al. 2019: darker and bluer is likelier."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from geoglot.earth import EARTH_RADIUS_KM
from geoglot.earth.sphere import to_vectors
from geoglot.errors import GeoglotError
from geoglot.pipeline.inference.mixture import Mixture
from geoglot.prediction import Prediction
from geoglot.reports.maps.basemap import Basemap
from geoglot.reports.maps.density import Density
from geoglot.reports.maps.lettering import GREY, lettering
from geoglot.reports.maps.views import ASPECT, WHOLE_WORLD, Floats, Region, View, view_of
from geoglot.reports.wording import UNANSWERED, country_name, how_often, km, one_line, percent

# By the share of the probability that it holds with those inside it, each band's colour.
BANDS = {0.95: "#e6f4c4", 0.85: "#b4e0b6", 0.7: "#6cc4bd", 0.5: "#2f98c1", 0.25: "#24479c"}
ACCENT = "#d9381e"

_SHADE, _DASHES = "#33455c0c", (0, (4, 2.5))
_FRAMED_SHARE = 0.85
_GRID_COLUMNS = 480
_WIDTH, _TITLE, _LEGEND, _GUTTER = 8.0, 0.62, 0.34, 0.15  # inches
_DPI = 180


class Panel(NamedTuple):
    """`mixture` is None for a model with no density, and `text` is None for no title."""

    mixture: Mixture | None
    prediction: Prediction
    text: str | None = None
    level: float | None = None


def density_png(
    mixture: Mixture | None, prediction: Prediction, level: float | None = None, dpi: int = 110
) -> bytes:
    """One answer's map, with no title. The legend states the radius's `level` if it is given."""
    return panels_png([Panel(mixture, prediction, level=level)], dpi)


def panels_png(panels: Sequence[Panel], dpi: int = _DPI) -> bytes:
    """A map for each panel, in two columns if there are more than two."""
    return as_png(panels_figure(panels), dpi)


def panels_figure(panels: Sequence[Panel]) -> Figure:
    titled = any(panel.text is not None for panel in panels)
    gutter, title = (_GUTTER, _TITLE) if titled else (0.0, 0.0)
    columns = 1 if len(panels) <= 2 else 2
    rows = -(-len(panels) // columns)
    cell = np.array([_WIDTH + 2 * gutter, title + _WIDTH / ASPECT + _LEGEND])
    size = cell * [columns, rows]
    figure = Figure(figsize=tuple(size))
    for number, panel in enumerate(panels):
        row, column = divmod(number, columns)
        left, bottom = (cell * [column, rows - 1 - row] + [gutter, _LEGEND]) / size
        axes = figure.add_axes((left, bottom, _WIDTH / size[0], _WIDTH / ASPECT / size[1]))
        _draw(axes, panel)
    return figure


def as_png(figure: Figure, dpi: int) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=dpi, facecolor="white", metadata={"Software": "geoglot"})
    return file.getvalue()


def _draw(axes: Axes, panel: Panel) -> None:
    mixture, prediction, text, level = panel
    if prediction.radius_km is None:
        raise GeoglotError("this model gives no coordinates to map; train one on posts with some")
    density = None if mixture is None else Density.of(mixture)
    view = answer_view(density, prediction)
    basemap = Basemap(axes, view)

    left, right, bottom, top = view.bounds
    x = np.linspace(left, right, _GRID_COLUMNS)
    y = np.linspace(bottom, top, round(_GRID_COLUMNS / ASPECT))
    grid = view.directions(*np.meshgrid(x, y))
    if prediction.lat is not None and prediction.lon is not None:
        cosines = np.clip(grid @ to_vectors(prediction.lat, prediction.lon), -1, 1)
        _draw_circle(basemap, prediction.radius_km, x, y, EARTH_RADIUS_KM * np.arccos(cosines))
        basemap.mark(prediction.lat, prediction.lon, prediction.place or "", ACCENT)
    if density is not None:
        _draw_density(basemap, density, x, y, grid)
    if isinstance(view, Region):
        basemap.name_cities(5 if density else 10)
    basemap.credit()
    radius = km(prediction.radius_km)
    label = f"radius: {radius}" if level is None else f"within {radius}, {how_often(level)}"
    _draw_legend(axes, label, has_density=density is not None)
    if text is not None:
        _draw_title(axes, text, prediction)


def answer_view(density: Density | None, prediction: Prediction) -> View:
    """Shows the point and most of the mass, and the circle unless that would dwarf them."""
    lat, lon, radius_km = prediction.lat, prediction.lon, prediction.radius_km
    if lat is None or lon is None or radius_km is None:
        if density is None:
            return WHOLE_WORLD
        return view_of(density.nearest(density.weights @ density.directions, _FRAMED_SHARE))
    if density is None and radius_km > EARTH_RADIUS_KM:
        return WHOLE_WORLD
    bearings = np.linspace(0, 2 * np.pi, 48)
    reach = 2 * np.tan(min(radius_km / EARTH_RADIUS_KM, 3.1) / 2)
    about_point = Region(0.0, 0.0, 0.0, lat, lon)
    circle = about_point.directions(reach * np.sin(bearings), reach * np.cos(bearings))
    if density is None:
        return view_of(circle)
    point = to_vectors(lat, lon)
    mass = np.vstack([point, density.nearest(point, _FRAMED_SHARE)])
    close, with_circle = view_of(mass), view_of(np.vstack([mass, circle]))
    fits = isinstance(with_circle, Region) and with_circle.width < 2.5 * close.width
    return with_circle if fits else close


def _draw_circle(basemap: Basemap, radius_km: float, x: Floats, y: Floats, away_km: Floats) -> None:
    """As a contour of distance, which needs no care where it meets a seam or a pole."""
    if away_km.min() < radius_km < away_km.max():
        circle = basemap.axes.contour(x, y, away_km, [radius_km], colors=ACCENT, zorder=4)
        circle.set(linewidth=1.0, linestyle=_DASHES)
        basemap.clip(circle)
        # Without a shade beyond it, a circle around most of the Earth reads as one around the rest.
        beyond = [radius_km, away_km.max() + 1]
        basemap.clip(basemap.axes.contourf(x, y, away_km, beyond, colors=[_SHADE], zorder=1.5))


def _draw_density(basemap: Basemap, density: Density, x: Floats, y: Floats, grid: Floats) -> None:
    density = density.blurred(1.2 * (x[1] - x[0]))
    levels = density.levels(list(BANDS))
    values = density.on_grid(grid, least=levels[0] / 300)
    # An even density has equal levels, which contours refuse.
    edges = np.log([*levels, 2 * max(levels[-1], values.max())]) + 1e-6 * np.arange(len(BANDS) + 1)
    logs = np.log(np.maximum(values, levels[0] / 100))
    colours = list(BANDS.values())
    basemap.clip(basemap.axes.contourf(x, y, logs, edges, colors=colours, alpha=0.88, zorder=2))

    def likely(points: Floats) -> NDArray[np.bool_]:
        return (
            values[np.searchsorted(y, points[:, 1]), np.searchsorted(x, points[:, 0])] > levels[1]
        )

    basemap.name_cities(6, among=likely)


def _draw_legend(axes: Axes, radius: str, has_density: bool) -> None:
    font = {"family": "DejaVu Sans", "size": 7.5}
    style = {"frameon": False, "prop": font, "labelcolor": GREY, "borderaxespad": 0.3}
    circle = Line2D([], [], color=ACCENT, linewidth=1.0, linestyle=_DASHES)
    first = axes.legend([circle], [radius], loc=1, bbox_to_anchor=(1, 0), **style)
    if has_density:
        axes.add_artist(first).set_clip_on(False)  # A second legend would replace it.
        shares = sorted(BANDS)
        axes.legend(
            [Patch(color=BANDS[share], alpha=0.88, linewidth=0) for share in shares],
            [f"{share:.0%}" for share in shares[:-1]] + [f"{shares[-1]:.0%} of the probability"],
            loc=2,
            bbox_to_anchor=(0, 0),
            ncols=len(shares),
            handlelength=1.4,
            handletextpad=0.4,
            columnspacing=1.0,
            **style,
        )


def _draw_title(axes: Axes, text: str, prediction: Prediction) -> None:
    summary = f"near {prediction.place}" if prediction.place else UNANSWERED
    if prediction.country is not None and prediction.country_probability is not None:
        summary += f"  ·  likeliest country: {country_name(prediction.country)},"
        summary += f" {percent(prediction.country_probability)}"
    axes.text(0, 1.025, **lettering(summary, 8.5, GREY), transform=axes.transAxes)
    words = lettering(f"“{one_line(text, 100)}”", 12)
    title = axes.text(0, 1.08, **words, transform=axes.transAxes)
    # Letters differ in width threefold, and transliteration adds more.
    while title.get_window_extent().width > axes.bbox.width:
        title.set_text(title.get_text().removesuffix("…”")[:-3].rstrip() + "…”")
