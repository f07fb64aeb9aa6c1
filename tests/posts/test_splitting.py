import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from geoglot import GeoglotError
from geoglot.pipeline.inputs import find_sources
from geoglot.posts import ReadOptions, Tally, read_posts
from geoglot.posts.splitting import split

ROWS = [
    {"id": str(n), "text": f"grüezi 世界 {n} " + "la" * (n % 40), "lat": n % 80 + 0.5, "lon": 8.5}
    for n in range(3000)
]
# Most lines of this table are inside quotes, and look like its rows.
TRICKY = [
    row | {"text": 'he said "so"\n' + "1,looks like a row,2.5,3.5\n" * 12} if n % 20 == 0 else row
    for n, row in enumerate(ROWS * 2)
]


def table(rows, **dialect):
    file = io.StringIO()
    writer = csv.DictWriter(file, rows[0], **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue().encode()


def parquet(rows):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), file, row_group_size=100, compression="none")
    return file.getvalue()


JSON_LINES = "\n".join(map(json.dumps, ROWS)).encode()
VARDIAL = "".join("{lat}\t{lon}\t{text}\n".format(**row) for row in ROWS).encode()


def saved(folder, name, data):
    (folder / name).write_bytes(data)
    return find_sources(folder / name)[0]


@pytest.mark.parametrize(
    ("name", "data", "rows"),
    [
        ("a.jsonl", JSON_LINES, ROWS),
        ("a.tsv", VARDIAL, ROWS),
        ("a.txt", "\n".join(row["text"] for row in ROWS).encode(), ROWS),
        ("a.csv", b"\xef\xbb\xbfMy posts\r\n" + table(ROWS, delimiter=";"), ROWS),
        ("a.csv", table(TRICKY), TRICKY),
        ("a.parquet", parquet(ROWS), ROWS),
    ],
    ids=["json", "vardial", "text", "titled csv", "csv with line breaks", "parquet"],
)
def test_the_spans_give_the_posts_and_counts_of_the_whole(tmp_path, name, data, rows):
    source, options = saved(tmp_path, name, data), ReadOptions()
    spans, apart, whole = split(source, options, 7001), Tally(), Tally()
    assert len(spans) > 10
    posts = list(read_posts(spans, options, apart))
    assert [post.text for post in posts] == [row["text"] for row in rows]
    assert posts == list(read_posts([source], options, whole))
    assert apart == whole


@pytest.mark.parametrize(
    ("name", "data", "encoding"),
    [
        ("a.jsonl", gzip.compress(JSON_LINES), "utf-8"),
        ("a.json", json.dumps(ROWS, indent=1).encode(), "utf-8"),
        ("a.tsv", VARDIAL.decode().encode("utf-16"), "utf-16"),
        ("a.csv", table([{"text": row["text"]} for row in TRICKY]), "utf-8"),
    ],
    ids=["gzip", "indented", "utf-16", "one column"],
)
def test_a_file_with_no_safe_place_to_cut_stays_whole(tmp_path, name, data, encoding):
    source = saved(tmp_path, name, data)
    assert split(source, ReadOptions(encoding=encoding), 1000) == [source]


def test_a_fault_in_a_later_span_says_where_its_lines_count_from(tmp_path):
    data = VARDIAL + b"47.5\t8.5\tgr\xfcezi\n"
    last = split(saved(tmp_path, "a.tsv", data), ReadOptions(), 20_000)[-1]
    line = data[last.span.start :].count(b"\n")
    with pytest.raises(GeoglotError, match=f"a.tsv after byte {last.span.start:,}, line {line}: "):
        list(read_posts([last], ReadOptions(), Tally()))
