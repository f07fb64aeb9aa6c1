"""The bundled model. Every text here is model-written."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import geoglot
from geoglot.beam_jobs.saved_locator import SavedLocator
from geoglot.cli.main import main
from geoglot.earth.sphere import distance_km
from geoglot.models.layers.votes import KINDS
from geoglot.pipeline.front_ends.ngram_keys import MENTION
from geoglot.pipeline.model import WORLD_FOLDER, model_folder

FOLDER = Path(WORLD_FOLDER)
# What these weights answered when they were made: country, its probability, and radius in km.
REFERENCE = [
    ("Que saudade de comer pão de queijo", "BR", 0.97, 2350),
    ("今日は電車が遅れて大変だった", "JP", 0.95, 845),
    ("Schon wieder Stau auf der Autobahn", "DE", 0.94, 415),
    ("Rain again in Glasgow, what a surprise", "GB", 0.54, 8211),
    ("Capek banget hari ini, pengen tidur", "ID", 0.99, 1021),
    ("", "US", 0.36, 13583),
]


@pytest.fixture(scope="module")
def world():
    return geoglot.load()


def test_reference_outputs(world):
    answers = world.locate_many([text for text, *_ in REFERENCE])
    for (_, country, probability, radius_km), answer in zip(REFERENCE, answers, strict=True):
        assert answer.country == country
        assert answer.country_probability == pytest.approx(probability, abs=0.01)
        assert answer.radius_km == pytest.approx(radius_km, rel=0.15)


@pytest.mark.parametrize(
    ("text", "countries"),
    [
        ("Ich muss heute noch einkaufen gehen", "DE"),
        ("Сегодня опять весь день идёт дождь", "RU"),
        ("आज शाम को हम बाज़ार जाएँगे", "IN"),
        ("오늘 저녁에 뭐 먹을까", "KR"),
        ("Watoto wanacheza mpira uwanjani kila jioni", "KE TZ"),
        ("nice day", "US GB"),
        ("Buenos días desde Madrid", "ES"),
        ("I'm at a street restaurant in Kuwait", "KW"),
    ],
)
def test_a_text_goes_where_it_should(world, text, countries):
    assert world.locate(text).country in countries.split()


@pytest.mark.parametrize(
    ("text", "lat", "lon"),
    [
        ("Hamburg, Germany", 53.55, 9.99),
        ("Найроби, Кения", -1.28, 36.82),
        ("Stuck at the airport in Lisbon again", 38.72, -9.14),
    ],
)
def test_a_named_city_is_found(world, text, lat, lon):
    answer = world.locate(text)
    assert distance_km(lat, lon, answer.lat, answer.lon) < 100


def test_it_is_30_mb_at_most():
    assert sum(file.stat().st_size for file in FOLDER.rglob("*")) <= 30_000_000


def test_it_holds_no_author_handle_or_text(world):
    assert sorted(os.listdir(FOLDER)) == [
        *("authors.npz", "front-end.npz", "gazetteer.npz"),
        *("manifest.json", "network.weights.h5.zst"),
    ]
    assert not len(world.model.authors.fingerprints)
    state = world.model.front_end.state
    assert {name: array.dtype for name, array in state.items()} == dict.fromkeys(
        ("characters", "keys"), np.int64
    )
    assert MENTION not in state["keys"] % KINDS


def test_a_command_needs_no_model(tmp_path):
    (tmp_path / "posts.txt").write_text("Lima, Peru\n")
    assert main(["predict", str(tmp_path / "posts.txt"), "--out", str(tmp_path / "out.jsonl")]) == 0
    assert json.loads((tmp_path / "out.jsonl").read_text())["country"] == "PE"


def test_world_names_it_unless_the_user_has_a_model_of_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert model_folder("world") == WORLD_FOLDER
    assert model_folder("./world") == model_folder(Path("world")) == "world"
    (tmp_path / "world").mkdir()
    assert model_folder("world") == WORLD_FOLDER
    shutil.copy(FOLDER / "manifest.json", tmp_path / "world")
    assert model_folder("world") == "world"
    assert model_folder(None) == WORLD_FOLDER


def test_a_worker_looks_for_it_in_its_own_installation():
    saved = SavedLocator.at("world", {})
    assert saved == SavedLocator.at(None, {})
    assert saved.folder is None
