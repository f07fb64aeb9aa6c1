from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from geoglot.errors import GeoglotError
from geoglot.pipeline.folders import write_file
from geoglot.pipeline.staging import gfile
from geoglot.tfx_config.serving import publish
from geoglot.tfx_config.versions import add_version, in_service, serving_folder
from tests.killing import steps_survived


def write(mark, folder):
    gfile.makedirs(folder)
    for name in ("first", "last"):
        write_file(folder, name, mark.encode())


def contents(folder):
    return {path.name: path.read_text() for path in Path(folder).iterdir() if path.is_file()}


def test_versions_are_compared_as_numbers(tmp_path):
    assert in_service(str(tmp_path)) is None
    for name in ("9", "0010", "٩٩", "11-old"):
        (tmp_path / name).mkdir()
    assert in_service(str(tmp_path)) == str(tmp_path / "0010")
    assert add_version(str(tmp_path), partial(write, "")) == str(tmp_path / "11")


def test_writers_at_once_each_get_a_version_of_their_own(tmp_path):
    serving, marks = tmp_path / "serving", [f"writer {number}" for number in range(200)]
    with ThreadPoolExecutor(16) as pool:
        versions = list(pool.map(lambda mark: publish(str(serving), partial(write, mark)), marks))
    assert list(map(contents, versions)) == [{"first": mark, "last": mark} for mark in marks]
    expected = {"models.config", "batching.config", *map(str, range(1, 201))}
    assert {path.name for path in serving.iterdir()} == expected


def test_a_killed_writer_leaves_nothing_half_written(tmp_path):
    whole = tmp_path / "whole"
    steps = steps_survived(-1, publish, str(whole), partial(write, "mark"))
    published = set()
    for moment in range(0, steps, steps // 16):
        serving = tmp_path / str(moment)
        assert steps_survived(moment, publish, str(serving), partial(write, "mark")) is None
        published.add(bool(in_service(str(serving))))
        publish(str(serving), partial(write, "mark"))
        assert contents(serving) == contents(whole)
        for version in serving.glob("[0-9]*"):
            assert contents(version) == {"first": "mark", "last": "mark"}
    assert published == {False, True}


def test_a_failed_writer_leaves_nothing(tmp_path):
    def fail(folder):
        write("", folder)
        raise OSError("no space left")

    with pytest.raises(OSError, match="no space"):
        publish(str(tmp_path / "serving"), fail)
    assert not list(tmp_path.iterdir())


def test_a_file_is_not_a_serving_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(GeoglotError, match="is a file"):
        serving_folder(tmp_path / "file")
