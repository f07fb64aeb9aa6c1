import os

import pytest

from geoglot import GeoglotError
from geoglot.pipeline.inputs import find_sources
from geoglot.pipeline.portions import portions
from geoglot.posts import ReadOptions, Source, Tally


def test_small_files_are_joined_and_a_large_one_is_cut_in_order(tmp_path):
    lines = [f"post number {number:06d}\n" for number in range(20_030)]
    for name, start, stop in ("a", 0, 10), ("b", 10, 20), ("c", 20, 20_020), ("d", 20_020, None):
        (tmp_path / f"{name}.txt").write_text("".join(lines[start:stop]))
    parts = portions(find_sources(tmp_path), ReadOptions(), 90_000, 1)
    assert [[source.path[-5] for source in part.sources] for part in parts] == [
        ["a", "b"],
        *[["c"]] * 4,
        ["d"],
    ]
    assert [post.text + "\n" for part in parts for post in part.read(Tally())] == lines


def test_the_number_of_portions_stops_growing():
    sources = [Source(f"{number}.gz", 10 * 2**20, version="1") for number in range(40_000)]
    assert 500 < len(portions(sources, ReadOptions(), None, 16 * 2**20)) < 1100


def test_a_file_that_changes_during_the_job_is_noticed(tmp_path):
    (tmp_path / "a.txt").write_text("one\n")
    [portion] = portions(find_sources(tmp_path), ReadOptions(), None, 100)
    (tmp_path / "a.txt").write_text("one\ntwo\n")
    with pytest.raises(GeoglotError, match=r"a\.txt changed while the job ran"):
        list(portion.read(Tally()))


def test_two_readings_of_a_stream_are_never_the_same_portion(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for given in ("-", tmp_path / "pipe"):
        first, second = (portions(find_sources(given), ReadOptions(), None, 100) for _ in "12")
        assert first != second
