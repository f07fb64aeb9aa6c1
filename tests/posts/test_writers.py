import csv
import datetime
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from geoglot.errors import GeoglotError
from geoglot.posts import open_writer

ENDINGS = [".jsonl", ".geojson", ".parquet", ".csv"]
FIELDS = {
    "id": ["1234567890123456789", None],
    "lat": [-22.5, 48.5],
    "lon": [17.5, -2.5],
    "country": ["NA", "FR"],
    "country_probability": [None, None],
}


def load(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    with path.open(encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            return list(csv.DictReader(file))
        if path.suffix == ".jsonl":
            return [json.loads(line) for line in file]
        return [feature["properties"] for feature in json.load(file)["features"]]


def write(path, *batches):
    with open_writer(path, overwrite=False) as writer:
        for batch in batches:
            writer.write(*batch)
    return load(path)


@pytest.mark.parametrize("ending", ENDINGS)
def test_batches_become_rows_in_order(tmp_path, ending):
    rows = write(tmp_path / f"out{ending}", [FIELDS], [FIELDS])
    expected = [{name: values[at] for name, values in FIELDS.items()} for at in (0, 1, 0, 1)]
    if ending == ".csv":
        expected = [{k: "" if v is None else str(v) for k, v in row.items()} for row in expected]
    assert rows == expected
    assert [path.name for path in tmp_path.iterdir()] == [f"out{ending}"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_rows_make_a_valid_file(tmp_path, ending):
    assert write(tmp_path / f"out{ending}") == []


def test_geojson_is_longitude_first(tmp_path):
    path = tmp_path / "out.geojson"
    write(path, [{"lat": [48.5, None], "lon": [2.5, None]}])
    geometries = [feature["geometry"] for feature in json.loads(path.read_text())["features"]]
    assert geometries == [{"type": "Point", "coordinates": [2.5, 48.5]}, None]


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_carried_column_is_lost(tmp_path, ending):
    first = [{"lat": "a", "input_lat": "b", "Country": "c"}, None]
    second = [{"late": 'one\r\n"two"\0'}, {"lat": "d"}]
    rows = write(tmp_path / f"out{ending}", [FIELDS, first], [FIELDS, second])
    assert [{k: v for k, v in row.items() if v and k not in FIELDS} for row in rows] == [
        {"input_input_lat": "a", "input_lat": "b", "input_Country": "c"},
        {},
        {"late": 'one\r\n"two"\0'},
        {"input_input_lat": "d"},
    ]
    assert float(rows[0]["lat"]) == -22.5


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    formulas = ["=1+1", "+A1", "-A1", "@heron hi", "\t=1", " =1", "-1+1"]
    others = ["-33.5", "-33,5", -7, "a=b"]
    values = formulas + others
    rows = write(tmp_path / "out.csv", [{"lat": [-1.5] * len(values)}, [{"=x": v} for v in values]])
    assert [row["'=x"] for row in rows] == [f"'{text}" for text in formulas] + list(
        map(str, others)
    )
    assert rows[0]["lat"] == "-1.5"


def test_parquet_types_hold_every_value(tmp_path):
    noon = datetime.datetime(2020, 3, 2, 12)
    carried = [
        {"count": 2**60, "score": 1, "mixed": 2**60 + 1, "nested": {"a": [1]}, "at": noon},
        {"count": None, "score": 0.5, "mixed": 0.5, "nested": "x", "flag": True},
    ]
    rows = write(tmp_path / "out.parquet", [FIELDS, carried])
    assert [[row[name] for name in (*carried[0], "flag")] for row in rows] == [
        [2**60, 1.0, "1152921504606846977", '{"a":[1]}', noon, None],
        [None, 0.5, "0.5", "x", None, True],
    ]
    schema = pq.read_schema(tmp_path / "out.parquet")
    assert schema.field("country_probability").type == pa.float64()


def test_a_dash_is_standard_output(capsys):
    with open_writer("-", overwrite=False) as writer:
        writer.write({"place": ["Zürich"], "language": None})
    assert capsys.readouterr().out == '{"place":"Zürich","language":null}\n'


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("out.xlsx", "End it in .jsonl"),
        ("missing/out.csv", "no local folder"),
        ("taken.csv", "--overwrite"),
        ("folder.csv", "is a folder"),
    ],
)
def test_the_path_is_checked_on_entry(tmp_path, name, message):
    (tmp_path / "taken.csv").touch()
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(GeoglotError, match=message):
        open_writer(tmp_path / name, overwrite=False).__enter__()


@pytest.mark.parametrize("ending", ENDINGS)
def test_old_output_stays_until_the_new_is_complete(tmp_path, ending):
    path = tmp_path / f"out{ending}"
    path.write_text("old")

    def interrupted():
        with open_writer(path, overwrite=True) as writer:
            writer.write(FIELDS)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
    with open_writer(path, overwrite=True) as writer:
        writer.write(FIELDS)
    assert len(load(path)) == 2


def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path):
    path = tmp_path / "out.jsonl"
    with pytest.raises(GeoglotError, match="exists"), open_writer(path, overwrite=False):
        path.write_text("theirs")
    assert path.read_text() == "theirs"


def test_tsv_is_a_vardial_submission(tmp_path):
    path = tmp_path / "out.tsv"
    with open_writer(path, overwrite=False) as writer:
        writer.write(FIELDS, [{"text": "two\nlines"}, None])
    assert path.read_bytes() == b"-22.5\t17.5\n48.5\t-2.5\n"


def test_a_submission_needs_coordinates(tmp_path):
    with pytest.raises(GeoglotError, match="needs coordinates"):
        write(tmp_path / "out.tsv", [{"lat": None, "lon": None, "country": ["FR"]}])
    assert list(tmp_path.iterdir()) == []
