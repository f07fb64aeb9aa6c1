import json
import os
import random
import re
import shutil

import pytest

import geoglot
from geoglot import GeoglotError
from geoglot.pipeline.inputs import WORK
from tests.beam_jobs.outputs import TASK_BYTES, contents
from tests.killing import room_for_files_of, steps_survived


def receipts(out):
    return list((out / WORK).glob("*.receipt"))


def kept(progress):
    return sum(map(int, re.findall(r"kept (\d+) of", progress.text)))


def test_killed_at_five_random_moments_it_loses_and_repeats_nothing(
    tweets, dataset, tmp_path, progress
):
    def run(moment, out):
        return steps_survived(moment, geoglot.prepare, tweets, out, task_bytes=TASK_BYTES)

    fifth, chance, finished = run(None, tmp_path / "whole") // 5, random.Random(7), []
    for number in range(5):
        out = tmp_path / str(number)
        assert run(number * fifth + chance.randrange(fifth), out) is None
        finished.append(len(receipts(out)))
        only_to_publish = (out / WORK / "handover.json").exists()
        progress.clear()
        if (out / WORK).exists() or not (out / "manifest.json").exists():
            geoglot.prepare(tweets, out, task_bytes=TASK_BYTES)
        assert contents(out) == contents(dataset.folder)
        assert kept(progress) == (0 if only_to_publish else finished[-1])
    assert len(set(finished)) > 2


@pytest.fixture
def stopped(tmp_path):
    """Two files, and a job on them that stopped between its stages for lack of room."""
    posts, out = tmp_path / "posts", tmp_path / "out"
    posts.mkdir()
    for name in "ab":
        (posts / f"{name}.csv").write_text(f"text,other,country\nold {name},other {name},DE\n")
    message = r"^cannot write in .*File too large.*free space.* run the same command again"
    with room_for_files_of(100_000), pytest.raises(GeoglotError, match=message):
        geoglot.prepare(posts, out, task_bytes=50, validation_share=0)
    assert len(receipts(out)) == 2
    return posts, out


def rerun(posts, out, **options):
    dataset = geoglot.prepare(posts, out, task_bytes=50, validation_share=0, **options)
    return sorted(text.decode() for text in dataset.sample("train", 10)["text"].numpy())


def test_a_changed_file_is_read_again_and_the_others_are_not(stopped, progress):
    posts, out = stopped
    file = posts / "b.csv"
    before = file.stat()
    file.write_text(file.read_text().replace("old", "new"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert rerun(posts, out) == ["new b", "old a"]
    assert kept(progress) == 1


def test_changed_settings_start_afresh(stopped, progress):
    options = geoglot.ReadOptions(text_column="other")
    assert rerun(*stopped, options=options) == ["other a", "other b"]
    assert "inputs or settings have changed" in progress.text


def test_a_damaged_spill_is_named_and_then_made_again(stopped):
    posts, out = stopped
    spill = next((out / WORK).glob("*.spill"))
    spill.write_bytes(spill.read_bytes()[:-8] + bytes(8))
    with pytest.raises(GeoglotError, match=f"{spill.name} is damaged"):
        rerun(posts, out)
    assert rerun(posts, out) == ["old a", "old b"]


def test_unfinished_work_is_not_taken_for_posts(stopped):
    with pytest.raises(GeoglotError, match="unfinished output, not posts"):
        geoglot.prepare(stopped[1], stopped[0] / "again")


def test_a_full_disk_in_a_task_is_one_line_and_leaves_nothing(tweets, tmp_path):
    message = r"^cannot write in \S+ \(File too large\); check its free space"
    with room_for_files_of(100_000), pytest.raises(GeoglotError, match=message):
        geoglot.prepare(tweets, tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_predict_keeps_its_shards_but_not_for_another_model(trained, model, tmp_path, progress):
    posts, out, copy = tmp_path / "posts", tmp_path / "out", tmp_path / "model"
    posts.mkdir()
    (posts / "a.csv").write_text("id,text\n1,Bom dia\n")
    shutil.copytree(model, copy)

    def stop_and_mend():
        (posts / "b.csv").write_bytes(b"id,text\n2,gr\xfcezi\n")
        with pytest.raises(GeoglotError, match="not utf-8"):
            geoglot.predict_sharded(posts, copy, out, task_bytes=20, overwrite=True)
        (posts / "b.csv").write_text("id,text\n2,grüezi\n")
        progress.clear()

    stop_and_mend()
    assert geoglot.predict_sharded(posts, copy, out, task_bytes=20).written == 2
    assert kept(progress) == 1

    stop_and_mend()
    shutil.copytree(trained("lang"), copy, dirs_exist_ok=True)
    geoglot.predict_sharded(posts, copy, out, task_bytes=20, overwrite=True)
    row = json.loads((out / "part-00000.jsonl").read_text())
    assert row["radius_km"] == geoglot.load(copy).locate("Bom dia").radius_km
    assert kept(progress) == 0
