import csv
import os
import subprocess
from importlib.util import find_spec

import pytest
from google.protobuf import text_format
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from geoglot.cli.main import main
from geoglot.tfx_config.serving import docker_command


def words_of(command):
    """As a real shell splits them."""
    shell = subprocess.run(f"printf '%s\\0' {command}", shell=True, capture_output=True, text=True)
    return shell.stdout.split("\0")[:-1]


def mount_of(words):
    (fields,) = csv.reader([words[words.index("--mount") + 1]])
    return dict(field.partition("=")[::2] for field in fields)


def test_export_keeps_edits_and_says_how_to_serve(model, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    serving = tmp_path / "serving"
    (serving / "9").mkdir(parents=True)
    (serving / "batching.config").write_text("max_batch_size { value: 7 }")

    assert main(["export", model, "--out", "serving"]) == 0
    out, err = capsys.readouterr()
    assert out == "serving/10\n"
    assert sorted(os.listdir(serving)) == ["10", "9", "batching.config", "models.config"]
    assert (serving / "batching.config").read_text() == "max_batch_size { value: 7 }"

    words = words_of(err.splitlines()[-1])
    ports = [words[at + 1] for at, word in enumerate(words) if word == "-p"]
    assert ports == ["127.0.0.1:8500:8500", "127.0.0.1:8501:8501"]
    mount = mount_of(words)
    assert mount["source"] == str(serving)
    files = [word.partition("=")[2] for word in words if "_file=" in word]
    assert files == [f"{mount['target']}/{name}.config" for name in ("models", "batching")]
    models = text_format.Parse((serving / "models.config").read_text(), ModelServerConfig())
    (served,) = models.model_config_list.config
    assert (served.name, served.base_path) == ("geoglot", mount["target"])


@pytest.mark.parametrize("path", ["/my models/it's $HOME; 12:30", '/a,readonly=false/"b"', "/模型"])
def test_any_path_reaches_docker_whole(path):
    mount = mount_of(words_of(docker_command(path)))
    assert mount == {"type": "bind", "source": path, "target": "/models/geoglot", "readonly": ""}


def test_a_bucket_is_read_by_the_server_and_not_mounted():
    words = words_of(docker_command("gs://bucket/serving"))
    assert "--mount" not in words
    assert "--model_config_file=gs://bucket/serving/models.config" in words


@pytest.mark.skipif(bool(find_spec("tfx")), reason="TFX is installed")
def test_the_pipeline_names_the_extra_that_it_needs(capsys):
    assert main(["tfx", "dataset", "--held-out", "other", "--root", "tfx", "--out", "serving"]) == 1
    assert "pip install '.[tfx]'" in capsys.readouterr().err
