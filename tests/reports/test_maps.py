"""Maps of invented mixtures, read back pixel by pixel."""

import io
import logging

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from scipy.stats import vonmises_fisher

from geoglot.earth.sphere import to_vectors
from geoglot.pipeline.inference.mixture import Mixture
from geoglot.prediction import Prediction
from geoglot.reports.maps import Panel, density_png
from geoglot.reports.maps.answers import ACCENT, BANDS, answer_view, panels_figure
from geoglot.reports.maps.density import Density
from geoglot.reports.maps.views import WHOLE_WORLD, Region, World, view_of

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

ZURICH, BERN, MADRID = (47.37, 8.54), (46.95, 7.45), (40.42, -3.70)
SUVA, APIA, SYDNEY, LIMA = (-18.14, 178.44), (-13.83, -171.77), (-33.87, 151.21), (-12.05, -77.04)


def mixture_at(places, spread_km, weights=None):
    weights = np.array(weights or [1 / len(places)] * len(places))
    concentrations = np.full(len(places), (6371 / spread_km) ** 2)
    return Mixture(weights, to_vectors(*np.transpose(places)), concentrations)


def prediction_at(place, radius_km):
    return Prediction(*place, radius_km, "X", "CH", 0.9, None)


class Drawn:
    def __init__(self, mixture, point, radius_km):
        self.view = answer_view(mixture and Density.of(mixture), prediction_at(point, radius_km))
        picture = imread(io.BytesIO(density_png(mixture, prediction_at(point, radius_km), dpi=100)))
        self.pixels = picture[:400, :, :3]

    def around(self, place, pixels):
        point = self.view.project(*place)
        assert self.view.shows(point)
        left, _, _, top = self.view.bounds
        column, row = np.rint((point - [left, top]) * [800, -800] / self.view.width).astype(int)
        window = self.pixels[row - pixels : row + pixels + 1, column - pixels : column + pixels + 1]
        return window.reshape(-1, 3)

    def has(self, colour, place):
        return (np.abs(self.around(place, 6) - to_rgb(colour)).max(axis=-1) < 0.13).any()

    def is_water(self, place):
        red, _, blue = np.median(self.around(place, 2), axis=0)
        return blue > red + 0.02


def test_the_density_is_scipys_on_a_grid_too():
    mixture = mixture_at([ZURICH, BERN], 20, [0.7, 0.3])
    grid = to_vectors(*np.mgrid[45:49:60j, 5:11:70j])
    expected = sum(
        weight * vonmises_fisher(direction, kappa).pdf(grid)
        for weight, direction, kappa in zip(
            mixture.weights, mixture.directions, mixture.concentrations, strict=True
        )
    )
    assert Density.of(mixture).on_grid(grid, 0.01) == pytest.approx(expected, rel=1e-4, abs=0.02)


def test_a_band_holds_its_share_of_the_probability():
    # Outside the contour at a given fraction of a Gaussian's peak lies that fraction of its mass.
    peak = (6371 / 100) ** 2 / (2 * np.pi)
    levels = Density.of(mixture_at([MADRID], 100)).levels([0.25, 0.5, 0.95])
    assert levels / peak == pytest.approx([0.75, 0.5, 0.05], abs=0.03)


@pytest.mark.parametrize("view", [Region(0, 0, 1, -20, 179), Region(0, 0, 1, 90, 0), WHOLE_WORLD])
def test_a_view_finds_the_places_that_it_projected(view):
    lat, lon = np.transpose([ZURICH, SUVA, APIA, LIMA])
    found = view.directions(*view.project(lat, lon).T)
    assert found == pytest.approx(to_vectors(lat, lon), abs=1e-5)


def test_equal_earth_is_as_published():
    # The half-width and half-height of the whole map, on the unit sphere.
    edge = World(0, 0, 1, 0).project([0, 90], [179.999999, 0])
    assert edge == pytest.approx(np.array([[2.7066, 0], [0, 1.3174]]), abs=1e-4)


def test_the_frame_is_on_the_mass_and_not_on_a_long_shot():
    swiss = Density.of(mixture_at([ZURICH, BERN, SYDNEY], 10, [0.6, 0.35, 0.05]))
    view = answer_view(swiss, prediction_at(ZURICH, 120))
    assert view.width * 6371 < 700
    assert view.shows(view.project(*BERN))


def test_places_on_both_sides_of_the_pacific_get_it_in_the_middle():
    view = view_of(to_vectors(*np.transpose([SYDNEY, LIMA])))
    assert view.project(*SYDNEY)[0] < view.project(*APIA)[0] < view.project(*LIMA)[0]


@pytest.mark.parametrize(
    ("places", "spread_km", "radius_km", "land", "water"),
    [
        ([ZURICH, BERN], 10, 100, (47.0, 9.8), (47.6, 9.4)),
        ([(64.73, 177.51), (64.5, -165.41)], 50, 850, (66.6, 180.0), (63.0, -177.0)),
        ([(-90.0, 0.0), (-77.8, 166.7)], 250, 2000, (-75.0, 80.0), (-68.0, -100.0)),
        # The point opposite is on land, in China.
        ([(-31.4, -64.2), (-34.6, -58.4)], 60, 750, (-35.0, -66.0), (-35.5, -56.2)),
        ([MADRID, LIMA, SYDNEY], 300, 17000, (22.0, 20.0), (-30.0, -20.0)),
    ],
    ids=["Switzerland", "date line", "pole", "inside out", "world"],
)
def test_a_map_has_each_thing_in_its_place(places, spread_km, radius_km, land, water):
    drawn = Drawn(mixture_at(places, spread_km), places[0], radius_km)
    assert drawn.has(ACCENT, places[0])
    assert drawn.has(BANDS[0.25], places[1])
    assert not drawn.has(BANDS[0.25], land)
    assert drawn.is_water(water)
    assert not drawn.is_water(land)


def test_a_peak_narrower_than_a_pixel_still_shows():
    assert Drawn(mixture_at([MADRID, LIMA, SYDNEY], 1), MADRID, 17000).has(BANDS[0.5], LIMA)


def test_a_model_with_no_density_gets_its_point_and_circle():
    drawn = Drawn(None, MADRID, 556)
    assert drawn.has(ACCENT, MADRID)
    assert drawn.has(ACCENT, (MADRID[0] - 5, MADRID[1]))
    assert not drawn.has(ACCENT, (MADRID[0] - 3, MADRID[1]))


def test_a_withheld_point_leaves_the_density():
    drawn = Drawn(mixture_at([ZURICH, BERN], 10), (None, None), 100)
    assert drawn.has(BANDS[0.25], ZURICH)
    assert not drawn.has(ACCENT, ZURICH)


def test_a_notebook_gets_the_map_with_its_density(locator):
    text = "Grüße aus Berlin"
    prediction = locator.locate(text)
    assert prediction._repr_png_() == density_png(locator.mixture(text), prediction, 0.9)
    assert prediction._repr_png_() != density_png(None, prediction, 0.9)


def test_no_density_and_a_vast_radius_show_the_whole_world():
    assert answer_view(None, prediction_at(MADRID, 20015)) == WHOLE_WORLD


def test_a_title_stays_text_and_fits_in_any_script(caplog):
    texts = [r"$\frac{$ for 5", "大阪 नमस्ते ሰላም ᚠ a\u0e31 🌍 \x1b\0\ud83d", "W" * 500]
    with caplog.at_level(logging.WARNING):
        figure = panels_figure([Panel(None, prediction_at(BERN, 50), text) for text in texts])
        figure.savefig(io.BytesIO(), dpi=30)
    assert not caplog.records
    titles = [axes.texts[-1] for axes in figure.axes]
    assert titles[0].get_text() == f"“{texts[0]}”"
    assert "大阪" in titles[1].get_text() or "Da Ban" in titles[1].get_text()
    assert titles[2].get_window_extent(dpi=figure.dpi).width <= figure.axes[2].bbox.width
