import struct

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from geoglot.posts import Post
from geoglot.posts import tally as reasons
from tests.posts.samples import point, texts

POST = Post("hi", lat=48.5, lon=-2.5)


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("geometry", "POINT (-2.5 48.5)"),
        ("WKT", "SRID=4326;Point(-2.5 48.5)"),
        ("coordinates", "{'type': 'Point', 'coordinates': [-2.5, 48.5]}"),
        ("coordinates", "Coordinates(longitude=-2.5, latitude=48.5)"),
        ("location", "{'lat': 48.5, 'lng': -2.5}"),
        ("lat_lon", "48.5, -2.5"),
        ("coordinates.coordinates", "[-2.5, 48.5]"),
    ],
)
def test_a_cell_that_states_its_order(read, column, cell):
    posts, tally = read(f'text,{column}\nhi,"{cell}"\nho,\n', "a.csv")
    assert (posts, tally.warnings) == ([POST, Post("ho")], {})


@pytest.mark.parametrize("field", ["coordinates", "geo", "location", "place"])
def test_named_numbers_in_a_nested_field(read_one, field):
    post = read_one({"id": 1, "text": "hi", field: {"lat": 48.5, "lon": -2.5}})
    assert (post.lat, post.lon) == (48.5, -2.5)


def test_geojson_features(read):
    feature = {"type": "Feature", "geometry": point(-2.5, 48.5), "properties": {"text": "hi"}}
    assert read([{"type": "FeatureCollection", "features": [feature]}], "a.geojson")[0] == [POST]


def test_geoparquet(read):
    file = pa.BufferOutputStream()
    wkb = struct.pack("<BIdd", 1, 1, -2.5, 48.5)
    pq.write_table(pa.table({"text": ["hi"], "geometry": [wkb]}), file)
    assert read(file.getvalue().to_pybytes(), "a.parquet")[0] == [POST]


@pytest.mark.parametrize(
    "content",
    [
        'text,coordinates\nhi,"[48.5, -2.5]"\n',
        'text,location\nhi,"48.5,-2.5"\n',
        "text,geo_lat,geo_lon\nhi,48.5,-2.5\n",
        "text,geo\nhi,\"{'type': 'Point', 'coordinates': [48.5, -2.5]}\"\n",
    ],
)
def test_coordinates_that_would_need_a_guess_get_a_warning(read, content):
    posts, tally = read(content, "a.csv")
    assert (posts, tally.warnings) == ([Post("hi")], {reasons.UNREAD_LOCATION: 1})


def test_a_place_name_is_not_a_coordinate(read):
    posts, tally = read('text,location\nhi,"Long Point, 2"\n', "a.csv")
    assert (posts, tally.warnings) == ([Post("hi")], {})


def test_the_order_can_be_given(read, read_one):
    posts, tally = read("text,where\nhi,48.5 -2.5\nho,here\n", "a.csv", latlon_column="where")
    assert (posts, tally.skipped) == ([POST], {reasons.BAD_COORDINATES: 1})
    record = {"text": "hi", "coordinates": [-2.5, 48.5], "lat": 1, "lon": 1}
    assert read_one(record, lonlat_column="coordinates") == POST


def test_without_labels_no_cell_costs_a_row(read):
    posts, _ = read("text,lat_lon,geometry\nhi,here,POINT (999 999)\n", "a.csv", labels=False)
    assert texts(posts) == ["hi"]
