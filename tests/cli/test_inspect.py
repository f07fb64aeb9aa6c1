import argparse
import gzip
import json
import subprocess
import sys

from geoglot.cli import inspect

# Runs the command alone, then names the slow libraries that it loaded.
PROGRAM = """
import argparse, sys
from geoglot.cli import inspect
parser = argparse.ArgumentParser()
inspect.add_arguments(parser)
inspect.run(parser.parse_args())
print({"numpy", "pyarrow", "apache_beam", "tensorflow"} & set(sys.modules), file=sys.stderr)
"""


def test_prints_posts_and_a_summary(tmp_path, capsys):
    path = tmp_path / "posts.csv"
    path.write_bytes("Satz;lat;lon\nGrüezi;47,5;8,5\nweg;500;500\n".encode("cp1252"))
    parser = argparse.ArgumentParser()
    inspect.add_arguments(parser)
    inspect.run(parser.parse_args([str(path), "--text-column", "Satz", "--encoding", "cp1252"]))
    out, err = capsys.readouterr()
    unknown = dict.fromkeys(["id", "country", "language", "author"])
    assert json.loads(out) == {"text": "Grüezi", "lat": 47.5, "lon": 8.5} | unknown
    assert err.startswith("Read 1 post (CSV): 1 with coordinates.\nSkipped 1:\n")
    assert f"coordinates out of range (first: {path}, line 3" in err


def test_reads_a_pipe_without_loading_slow_libraries():
    data = gzip.compress("text,country\n東京,JP\n".encode())
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, "-"], input=data, capture_output=True, check=True
    )
    assert json.loads(done.stdout)["text"] == "東京"
    assert done.stderr.splitlines()[-1] == b"set()"
