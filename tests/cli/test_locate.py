import dataclasses
import io
import json
import sys

import pytest
from matplotlib.image import imread

from geoglot.cli.locate import as_json_line, describe
from geoglot.cli.main import main
from geoglot.pipeline.inference.explain import Word
from geoglot.prediction import Prediction
from geoglot.reports.answer import Answer


def answer_with(text, word):
    return Answer(
        text,
        Prediction(40.4168, -3.7038, 1234.5, "Madrid", "ES", 0.75, "es"),
        level=0.9,
        mixture=None,
        places=[],
        countries={"ES": 0.75, "AR": 0.125, "MX": 0.001},
        explanation=[
            Word("No", 0, 2, 0.001, 3.0, "Madrid", 0.75),
            Word(word, 6, 13, 0.5, 10040.0, "Buenos Aires", 0.2),
        ],
    )


def test_an_answer_reads_as_bars():
    assert describe(answer_with("No me habléis", "habléis")).splitlines() == [
        "No me habléis",
        "  near      Madrid (40.42, -3.70)",
        "  within    1,234 km, 9 times in 10",
        "  language  es",
        "  country   ███████████████       75%  ES Spain",
        "            ██▌                   12%  AR Argentina",
        "  words     ██████████            50%  habléis  (without it: 10,040 km away, ES 20%)",
    ]


def test_another_level_and_a_withheld_point_are_worded():
    withheld = Prediction(None, None, 5.25, None, "ES", 0.75, None)
    answer = dataclasses.replace(answer_with("", ""), prediction=withheld, level=0.95)
    assert describe(answer).splitlines()[1:3] == [
        "  near      too unsure to name a place",
        "  within    5.2 km, 95 times in 100",
    ]


def test_control_characters_do_not_reach_the_terminal():
    text = "a\x1b[2J\x9b31m\r\x07\x7f\u202eb"
    answer = answer_with(text, text)
    assert (describe(answer).replace("\n", "") + as_json_line(answer)).isprintable()
    assert json.loads(as_json_line(answer))["text"] == text


def test_an_ascii_terminal_gets_ascii(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    answer = answer_with("habléis 🌍", "habléis")
    assert describe(answer).isascii()
    assert "#" * 15 in describe(answer)
    assert json.loads(as_json_line(answer).encode("ascii"))["text"] == "habléis 🌍"


def test_json_has_places_countries_and_words_and_the_map_a_panel_each(model, tmp_path, capsys):
    out = tmp_path / "map.png"
    out.write_text("old")
    options = ["--model", model, "--json", "--explain", "--map", str(out), "--overwrite"]
    assert main(["locate", "大阪に着いた", "", *options]) == 0
    osaka, blank = map(json.loads, capsys.readouterr().out.splitlines())
    assert next(iter(osaka["countries"])) == osaka["country"] == "JP"
    assert osaka["countries"]["JP"] == pytest.approx(osaka["country_probability"], abs=1e-3)
    assert osaka["places"][0].keys() == {"lat", "lon", "radius_km", "place", "probability"}
    assert osaka["explanation"][0]["word"] == "大阪"
    assert blank["explanation"] == []
    height, width, _ = imread(out).shape
    assert height > width
    assert list(tmp_path.iterdir()) == [out]


def test_no_density_and_no_point_are_still_explained_and_mapped(trained, tmp_path, capsys):
    options = ["--model", trained("bilstm-quantile"), "--explain", "--map", f"{tmp_path}/map.png"]
    assert main(["locate", "Grüße aus Berlin", *options, "--max-radius-km", "1"]) == 0
    printed = capsys.readouterr().out
    assert "km away" in printed
    assert "country" not in printed
    assert imread(tmp_path / "map.png").ndim == 3


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("locate hello --map kept.png", "--overwrite"),
        ("locate hello --map map.jpg", "does not end in .png"),
        ("locate hello --map missing/map.png", "no local folder"),
        ("evaluate posts.csv --report kept.png", "does not end in .html"),
        (f"locate {'hello ' * 13} --map map.png", "give fewer"),
    ],
)
def test_a_mistake_with_a_file_is_caught_first(command, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept.png").write_text("mine")
    assert main(command.split()) == 1
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
