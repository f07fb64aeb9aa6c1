from pathlib import Path

import pytest

from geoglot import GeoglotError
from geoglot.pipeline.model import ModelManifest
from geoglot.pipeline.staging import folder_path


def test_an_empty_path_is_not_the_working_directory():
    with pytest.raises(GeoglotError, match="path is empty"):
        folder_path("")


def test_a_tilde_is_the_home_folder():
    assert folder_path("~/model/") == str(Path.home() / "model")


def test_the_working_directory_is_filled_in_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ModelManifest.staged(".", overwrite=False) as folder:
        Path(folder, "manifest.json").touch()
        assert not Path("manifest.json").exists()
    assert list(Path().iterdir()) == [Path("manifest.json")]


def test_what_appears_during_a_run_is_not_replaced_and_neither_is_the_run_lost(tmp_path):
    def run():
        with ModelManifest.staged(str(tmp_path), overwrite=False) as folder:
            Path(folder, "manifest.json").write_text("ours")
            (tmp_path / "manifest.json").write_text("theirs")

    with pytest.raises(GeoglotError, match="the new files are kept in"):
        run()
    assert {path.read_text() for path in tmp_path.rglob("*.json")} == {"ours", "theirs"}
