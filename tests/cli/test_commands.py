import csv
import json
import os
import subprocess
import sys

import pytest
from geographiclib.geodesic import Geodesic

from geoglot.cli.main import main


def in_new_process(*arguments):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_importing_geoglot_and_asking_for_help_do_not_load_tensorflow_or_beam():
    code = (
        "import sys, geoglot.cli.main as cli; cli._parser().format_help(); "
        "print({'tensorflow', 'keras', 'apache_beam'} & set(sys.modules))"
    )
    assert in_new_process("-c", code).stdout == "set()\n"


def test_the_demo_runs_every_step_without_log_noise(tmp_path):
    out = tmp_path / "demo"
    run = in_new_process("-m", "geoglot", "demo", "--posts", 300, "--epochs", 1, "--out", out)
    assert run.returncode == 0, run.stderr
    assert "synthetic" in run.stdout
    assert "9 times in 10" in run.stdout
    assert (out / "serving/1/saved_model.pb").exists()
    ours = ("Read ", "Prepared ", "Training ", "Epoch ", "Saved ", "docker run ", *"0123456789")
    assert [line for line in run.stderr.splitlines() if not line.startswith(ours)] == []


def test_a_terminated_run_saves_first_and_the_same_command_goes_on(tweets, tmp_path, capsys):
    out = str(tmp_path / "model")
    words = ["train", str(tweets), "--out", out, "--architecture=lang", "--epochs=2"]
    command = [sys.executable, "-m", "geoglot", *words]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        next(line for line in run.stderr if line.startswith("Epoch 1"))
        run.terminate()
        assert run.stderr.read().endswith("again to go on.\ngeoglot train: interrupted\n")
    assert main(words) == 0
    assert "Going on from the checkpoint after step" in capsys.readouterr().err
    assert not list(tmp_path.glob("model/_*"))


def test_predict_writes_a_row_for_every_post_in_order(model, locator, tmp_path):
    posts, out = tmp_path / "posts.csv", tmp_path / "places.csv"
    posts.write_text(
        "id,text,lat,lon,topic\n007,大阪に着いた,999,0,travel\n8,,,,none\n9,=1+1,,,sums\n"
    )
    assert main(["predict", str(posts), "--model", model, "--out", str(out), "--keep-columns"]) == 0
    rows = list(csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["id"], row["topic"]) for row in rows] == [
        ("007", "travel"),
        ("8", "none"),
        ("9", "sums"),
    ]
    assert float(rows[0]["lat"]) == pytest.approx(locator.locate("大阪に着いた").lat, abs=1e-3)
    assert float(rows[1]["radius_km"]) > 1000
    assert rows[2]["text"] == "'=1+1"


def test_locate_prints_the_fields_of_the_contract(model, capsys):
    assert main(["locate", "大阪に着いた", "--model", model, "--json", "--optimize", "mean"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["country"] == "JP"
    assert {"id", "lat", "lon", "radius_km", "place", "country_probability", "language"} < set(
        answer
    )


def test_evaluate_prints_json_or_a_table(model, unseen_tweets, capsys):
    command = ["evaluate", str(unseen_tweets), "--model", model]
    assert main([*command, "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["posts"] == sum(each["posts"] for each in figures["by_language"].values()) == 600
    assert list(figures["accuracy_at_km"]) == ["50", "100", "500", "1000", "2000", "3000"]
    assert main(command) == 0
    assert f"{figures['mean_km']:,.1f}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("prepare missing.jsonl --out d", "missing.jsonl does not exist"),
        ("train missing.jsonl --out m --set rowz=3", "no setting 'rowz'"),
        ("locate hello --model .", "not a geoglot model"),
        ("locate hello --model ./world", "it does not exist"),
        ("train posts.csv --out nowhere://model", "nowhere"),
        ("export . --out serving", "not a geoglot model"),
    ],
)
def test_a_mistake_gets_one_line(command, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(command.split()) == 1
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error
    assert not list(tmp_path.iterdir())


def test_a_vardial_submission_scores_as_evaluate_says(trained, tmp_path, capsys):
    gold, texts, out = (tmp_path / name for name in ("dev.tsv", "test.txt", "submission.tsv"))
    rows = [
        (52.5, 13.4, 'Grüße aus "Berlin'),
        (48.1, 11.6, "?"),
        (40.4, -3.7, "de vuelta a Madrid"),
    ]
    gold.write_text("".join(f"{lat}\t{lon}\t{text}\n" for lat, lon, text in rows))
    texts.write_text("".join(f"{text}\n" for _, _, text in rows))
    model = ["--model", trained("bilstm-quantile")]
    assert main(["predict", str(texts), *model, "--out", str(out)]) == 0
    assert main(["evaluate", str(gold), *model, "--json"]) == 0
    # The shared task's scorer pairs the lines, and reads latitude and longitude from each.
    errors = [
        Geodesic(6371, 0).Inverse(lat, lon, *map(float, line.split("\t")))["s12"]
        for (lat, lon, _), line in zip(rows, out.read_text().splitlines(), strict=True)
    ]
    assert json.loads(capsys.readouterr().out)["mean_km"] == pytest.approx(
        sum(errors) / 3, abs=0.05
    )
