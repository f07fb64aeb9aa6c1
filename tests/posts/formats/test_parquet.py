import gzip
import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from geoglot.errors import GeoglotError
from geoglot.posts import Post
from geoglot.posts.content import MAX_RECORD_BYTES


def parquet(columns, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **options)
    return file.getvalue()


COLUMNS = {
    "ID": [1234567890123456789, None],
    "Text": [b"hi", None],
    "lat": [-22.5, float("nan")],
    "lng": [17.0, None],
    "country": ["NA", None],
    "likes": [3, 4],
}


@pytest.mark.parametrize(
    ("name", "pack"), [("a.parquet", bytes), ("part-0", bytes), ("a.parquet.gz", gzip.compress)]
)
def test_columns_of_every_type(read, name, pack):
    posts, tally = read(pack(parquet(COLUMNS, row_group_size=1)), name)
    assert posts == [Post("hi", "1234567890123456789", -22.5, 17, "NA"), Post("")]
    assert tally.formats == {"Parquet": 2}


def test_carried_columns_keep_their_types(read):
    posts, _ = read(parquet(COLUMNS), "a.parquet", keep_columns=True)
    assert [post.columns["likes"] for post in posts] == [3, 4]


def test_a_cut_off_file_is_an_error(read):
    with pytest.raises(GeoglotError, match="damaged or cut off"):
        read(parquet(COLUMNS)[:-20], "a.parquet")


@pytest.mark.parametrize("other_rows", [0, 9])
def test_an_oversized_text_is_refused(read, other_rows):
    content = parquet({"text": ["a"] * other_rows + ["a" * (MAX_RECORD_BYTES + 1)]})
    with pytest.raises(GeoglotError, match=f"line {other_rows + 1}: .* 32 MiB"):
        read(content, "a.parquet")
