import json

import pandas
import pytest

import geoglot
from geoglot import GeoglotError
from geoglot.cli.main import main


def test_the_shards_end_to_end_are_the_single_file(result, tweets, locator, tmp_path):
    geoglot.predict(tweets, locator, tmp_path / "one.jsonl")
    shards = sorted(result.glob("part-*.jsonl"))
    assert len(shards) > 4
    sharded = pandas.concat(
        [pandas.read_json(shard, lines=True, dtype={"id": str}) for shard in shards],
        ignore_index=True,
    )
    single = pandas.read_json(tmp_path / "one.jsonl", lines=True, dtype={"id": str})
    assert list(sharded["id"]) == [json.loads(line)["id_str"] for line in tweets.open()]
    # A text's neighbours in a batch can move the last digit.
    pandas.testing.assert_frame_equal(sharded, single, rtol=1e-3, atol=1e-2)


@pytest.mark.parametrize(
    ("format", "read"), [("csv", pandas.read_csv), ("parquet", pandas.read_parquet)]
)
def test_tables_carry_columns_and_every_record_is_counted(model, tmp_path, format, read):
    posts, out = tmp_path / "posts.csv", tmp_path / "out"
    posts.write_text("id,text,topic\na,大阪に着いた,travel\n\nb,,none\n")
    options = geoglot.ReadOptions(keep_columns=True)
    manifest = geoglot.predict_sharded(posts, model, out, format=format, options=options)
    assert (manifest.read, manifest.written, manifest.skipped) == (3, 2, {"blank line": 1})
    table = read(out / f"part-00000.{format}")
    assert table[["id", "topic"]].to_numpy().tolist() == [["a", "travel"], ["b", "none"]]


def test_a_result_is_replaced_only_on_request_and_then_wholly(model, tmp_path):
    posts, out = tmp_path / "posts.txt", tmp_path / "out"
    posts.write_text("Bom dia\n")
    geoglot.predict_sharded(posts, model, out)
    with pytest.raises(GeoglotError, match="pass --overwrite"):
        geoglot.predict_sharded(posts, model, out, format="csv")
    geoglot.predict_sharded(posts, model, out, format="csv", overwrite=True)
    assert sorted(path.name for path in out.iterdir()) == ["manifest.json", "part-00000.csv"]


def test_the_command_passes_its_flags_to_the_workers(model, tmp_path):
    posts, out = tmp_path / "posts.txt", tmp_path / "out"
    posts.write_text("Bom dia\n")
    flags = ["--sharded", "geojson", "--max-radius-km", "0.001", "--direct_num_workers", "1"]
    assert main(["predict", str(posts), "--model", model, "--out", str(out), *flags]) == 0
    [feature] = json.loads((out / "part-00000.geojson").read_text())["features"]
    assert feature["geometry"] is None
    assert feature["properties"]["radius_km"] > 0.001


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--runner=DaskRunner", "needs --sharded"),
        ("--sharded csv --by-author", "without --sharded"),
        ("--sharded xlsx", "use one of jsonl, csv"),
        ("--sharded csv --level 2", "level"),
        ("--sharded csv --direct_running_mode=multi_threading", "loses records"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(
    flags, message, tweets, model, tmp_path, capsys
):
    command = ["predict", str(tweets), "--model", model, "--out", str(tmp_path / "out")]
    assert main([*command, *flags.split()]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())
