import gzip
import logging
import pickle
import zipfile
from pathlib import Path

import pytest
from apache_beam.io.filesystem import FileMetadata
from apache_beam.io.localfilesystem import LocalFileSystem

from geoglot.errors import GeoglotError
from geoglot.pipeline.inputs import find_sources
from geoglot.posts import ReadOptions, Tally, read_posts

POST_FILES = ["a.csv", "b.jsonl.gz", "c.zip/inner/d.txt", "sub/part-00000"]
TEXTS = ["from csv", "from gz", "from zip", "from shard"]


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "posts"
    files = {
        "sub/part-00000": b'{"text":"from shard"}\n',
        "b.jsonl.gz": gzip.compress(b'{"text":"from gz"}\n'),
        "a.csv": b"text\nfrom csv\n",
    }
    others = "README.txt LICENSE notes.md map.png .hidden.csv ~$a.csv .git/x.json sub/_SUCCESS"
    for name, data in (files | dict.fromkeys(others.split(), b"not a post\n")).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    with zipfile.ZipFile(folder / "c.zip", "w") as archive:
        archive.mkdir("inner")
        archive.writestr("inner/d.txt", "from zip\n")
        archive.writestr("__MACOSX/inner/._d.txt", "not a post\n")
    return folder


def names(sources, folder):
    return [Path(source.name).relative_to(folder).as_posix() for source in sources]


def texts(sources):
    sources = pickle.loads(pickle.dumps(sources))
    return [post.text for post in read_posts(sources, ReadOptions(), Tally())]


def test_a_folder_gives_its_post_files_and_names_the_rest(folder, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("geoglot"), "propagate", True)
    sources = find_sources(folder)
    assert names(sources, folder) == POST_FILES
    assert texts(sources) == TEXTS
    assert sources[0].size_bytes == len("text\nfrom csv\n")
    assert "README.txt" in caplog.text
    assert "and 4 more" in caplog.text


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("*.csv", ["a.csv", "~$a.csv"]),
        ("*", POST_FILES),
        ("**", POST_FILES),
        ("**/part-*", ["sub/part-00000"]),
        ("*.md", ["notes.md"]),
    ],
)
def test_globs(folder, pattern, found):
    assert names(find_sources(folder / pattern), folder) == found


def test_inputs_keep_their_order_and_none_is_read_twice(folder):
    sources = find_sources([folder / "sub", str(folder), folder / "sub/../a.csv"])
    assert names(sources, folder) == [POST_FILES[-1], *POST_FILES[:-1]]


def test_a_named_file_is_read_whatever_its_name(folder):
    (folder / "odd[1].md").write_text("a post\n")
    assert texts(find_sources(folder / "odd[1].md")) == ["a post"]


def test_a_loop_of_links_is_walked_once(folder):
    (folder / "sub/loop").symlink_to(folder)
    assert texts(find_sources(folder)) == TEXTS


def test_a_dash_is_standard_input():
    assert [source.is_stdin for source in find_sources("-")] == [True]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.csv", "does not exist"),
        ("*.tsv", "No post files"),
        ("docs", "No post files.*only .*README"),
        ("fake.zip", "not a zip archive"),
    ],
)
def test_nothing_to_read_is_an_error(folder, name, message):
    (folder / "docs").mkdir()
    (folder / "docs/README").touch()
    (folder / "fake.zip").write_text("text")
    with pytest.raises(GeoglotError, match=message):
        find_sources(folder / name)


class BucketFileSystem(LocalFileSystem):
    """An object store over a local folder. Beam finds it by its being a subclass."""

    root = Path()

    @classmethod
    def scheme(cls):
        return "bucket"

    def _local(self, url):
        return self.root / url.removeprefix("bucket://")

    def has_dirs(self):
        return False

    def exists(self, path):
        return self._local(path).is_file()

    def size(self, path):
        return self._local(path).stat().st_size

    def metadata(self, path):
        return FileMetadata(path, self.size(path))

    def _list(self, prefix):
        urls = (
            f"bucket://{path.relative_to(self.root).as_posix()}" for path in self.root.rglob("*")
        )
        return [self.metadata(url) for url in urls if url.startswith(prefix) and self.exists(url)]

    def open(self, path, *args, **kwargs):
        return super().open(str(self._local(path)), *args, **kwargs)


@pytest.mark.parametrize(
    ("url", "found"),
    [
        ("bucket://posts", TEXTS),
        ("bucket://posts/", TEXTS),
        ("bucket://posts/*.gz", ["from gz"]),
        ("bucket://posts/a.csv", ["from csv"]),
    ],
)
def test_urls_go_through_beam(folder, monkeypatch, url, found):
    monkeypatch.setattr(BucketFileSystem, "root", folder.parent)
    assert texts(find_sources(url)) == found


@pytest.mark.parametrize(
    ("url", "message"), [("bucket://absent", "No post files"), ("nosuch://a", "no file system")]
)
def test_urls_that_lead_nowhere(tmp_path, monkeypatch, url, message):
    monkeypatch.setattr(BucketFileSystem, "root", tmp_path)
    with pytest.raises(GeoglotError, match=message):
        find_sources(url)
