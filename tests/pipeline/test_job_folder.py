from pathlib import Path

import pytest

from geoglot import GeoglotError
from geoglot.pipeline.folders import Manifest
from geoglot.pipeline.job_folder import job_folder
from tests.killing import steps_survived


class Notes(Manifest, frozen=True, tag="geoglot notes"):
    noun = made_by = "notes"
    own_files = r"note-\d"

    job: str


def write_notes(out, job, numbers, overwrite=False):
    with job_folder(str(out), Notes, overwrite, job) as folder:
        if folder:
            for number in numbers:
                folder.work.save(f"{job}{number}", job)
            folder.publish(Notes(job), {f"note-{number}": f"{job}{number}" for number in numbers})


def notes(out):
    return {path.name: path.read_text() for path in Path(out).glob("note-*")}


def test_a_kill_during_a_replacement_never_shows_a_mix_and_a_rerun_ends_it(tmp_path):
    whole = {
        "old": {"note-1": '"old"', "note-2": '"old"'},
        "new": {"note-2": '"new"', "note-3": '"new"'},
    }

    def killed(moment):
        out = tmp_path / str(moment)
        write_notes(out, "old", [1, 2])
        return out, steps_survived(moment, write_notes, out, "new", [2, 3], overwrite=True)

    seen = set()
    for moment in range(0, killed(None)[1], 3):
        out, _ = killed(moment)
        job = Notes.load(str(out)).job if Notes.describes(str(out)) else None
        assert job is None or notes(out) == whole[job]
        seen.add(job)
        write_notes(out, "new", [2, 3], overwrite=True)
        assert notes(out) == whole["new"]
        assert len(list(out.iterdir())) == 3
    assert seen == {"old", None, "new"}


def test_a_second_job_in_the_folder_is_refused_and_harms_nothing(tmp_path):
    with job_folder(str(tmp_path), Notes, False, "first") as folder:
        folder.work.save("draft", "first")
        with pytest.raises(GeoglotError, match="another job is writing"):
            write_notes(tmp_path, "second", [1], overwrite=True)
        folder.publish(Notes("first"), {"note-1": "draft"})
    assert notes(tmp_path) == {"note-1": '"first"'}
