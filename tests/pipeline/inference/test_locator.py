import dataclasses
import itertools
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geoglot
from geoglot import GeoglotError
from geoglot.earth.sphere import distance_km


def test_a_prediction_is_frozen_and_right(locator):
    prediction = locator.locate("大阪は今日も雨")
    assert (prediction.country, prediction.language) == ("JP", "ja")
    with pytest.raises(dataclasses.FrozenInstanceError):
        prediction.lat = 0


def test_a_column_with_gaps_goes_in_and_a_data_frame_comes_out(locator):
    texts = pd.Series(["Grüße aus Berlin", None, np.nan, pd.NA, ""], dtype=object)
    predictions = locator.locate_many(texts)
    assert len(set(predictions[1:])) == 1
    assert predictions.to_pandas().equals(pd.DataFrame(predictions))
    assert predictions.to_pandas()["country"][0] == "DE"
    assert locator.locate_many(iter([])) == []


@pytest.mark.parametrize("texts", ["one text", [7], pd.DataFrame({"text": ["a"]})])
def test_what_is_not_a_list_of_texts_is_refused(locator, texts):
    with pytest.raises(TypeError, match="text"):
        locator.locate_many(texts)


def test_the_distribution_peaks_where_the_likelihood_rule_points(model):
    locator = geoglot.load(model, optimize="likelihood")
    best = locator.locate("Привет из города Москва")
    distribution = locator.distribution(["Привет из города Москва"])
    peak = distribution.log_prob(geoglot.to_vectors(best.lat, best.lon))
    assert peak >= np.max(distribution.log_prob(distribution.sample(500, seed=(0, 0)))) - 0.05


@pytest.mark.parametrize("level", [0.5, 0.75, 0.95])
def test_the_radius_holds_the_level_asked_for(locator, unseen_tweets, level):
    scores = geoglot.evaluate(unseen_tweets, geoglot.Locator(locator.model, level=level))
    assert scores.radius_coverage == pytest.approx(level, abs=0.12)


@pytest.mark.parametrize("option", [{"level": 90}, {"level": np.nan}, {"max_radius_km": 0}])
def test_an_impossible_level_or_radius_is_refused(locator, option):
    with pytest.raises(GeoglotError, match="must be"):
        geoglot.Locator(locator.model, **option)


def test_an_unsure_answer_keeps_its_radius_and_country_but_no_place(locator):
    texts = ["大阪に着いた", "what a long week"]
    sure, unsure = locator.locate_many(texts)
    careful = geoglot.Locator(locator.model, max_radius_km=sure.radius_km)
    assert careful.locate_many(texts) == [
        sure,
        dataclasses.replace(unsure, lat=None, lon=None, place=None),
    ]


def test_top_places_are_apart_and_have_the_mass_that_samples_show(locator):
    areas = locator.places("qué sueño tengo", top=4, radius_km=150)
    samples = locator.distribution(["qué sueño tengo"]).sample(10_000, seed=(0, 0))[:, 0]
    for area, after in itertools.pairwise(areas):
        inside = distance_km(area.lat, area.lon, *geoglot.to_degrees(samples)) < 150
        assert area.probability == pytest.approx(inside.mean(), abs=0.015)
        assert area.probability >= after.probability
        assert distance_km(area.lat, area.lon, after.lat, after.lon) >= 300
    assert locator.places("Grüße aus Berlin")[0].place == "Berlin"


def test_top_countries_start_with_the_predictions(locator):
    prediction, countries = locator.locate("qué sueño"), locator.countries("qué sueño", top=4)
    first = next(iter(countries.items()))
    assert first == (prediction.country, pytest.approx(prediction.country_probability, abs=2e-4))
    assert set(countries) == {"ES", "MX", "AR", "CO"}


def test_what_is_not_a_model_is_named(dataset, tmp_path):
    for folder, cause in [
        (tmp_path / "missing", "does not exist"),
        (tmp_path, "no readable manifest.json"),
        (dataset.folder, "it is a geoglot dataset"),
    ]:
        with pytest.raises(GeoglotError, match=f"is not a geoglot model: .*{cause}"):
            geoglot.load(folder)


@pytest.mark.parametrize(
    "file", ["network.weights.h5.zst", "front-end.npz", "gazetteer.npz", "authors.npz"]
)
def test_a_cut_file_is_reported(model, tmp_path, file):
    copy = Path(shutil.copytree(model, tmp_path / "model"))
    (copy / file).write_bytes((copy / file).read_bytes()[:1000])
    with pytest.raises(GeoglotError, match="is damaged"):
        geoglot.load(copy)


def test_a_later_format_is_refused(model, tmp_path):
    manifest = json.loads(Path(model, "manifest.json").read_text()) | {"format_version": 99}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(GeoglotError, match=r"format version 99.*upgrade"):
        geoglot.load(tmp_path)
