import bz2
import gzip
import io
import json
import logging
import lzma
import pickle
import tarfile
import tracemalloc
import zipfile
import zlib

import pytest

from geoglot.compression import zstd
from geoglot.errors import GeoglotError
from geoglot.posts import ReadOptions, Source, Tally, read_source
from geoglot.posts import tally as reasons
from geoglot.posts.content import MAX_RECORD_BYTES
from tests.posts.samples import json_lines, texts, tweet


def zipped(data, method=zipfile.ZIP_DEFLATED, name="posts.txt"):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        archive.writestr(name, data)
    return file.getvalue()


PACKERS = {
    "gz": lambda data: gzip.compress(data, 1),
    "bz2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zst": zstd.compress,
    "zip": zipped,
}
LINES = [f"post {n} says {n**5:x}" for n in range(15_000)]
DATA = "".join(f"{line}\n" for line in LINES).encode()


@pytest.mark.parametrize("kind", PACKERS)
def test_compression(read, kind):
    posts, tally = read(PACKERS[kind](b"one\ntwo"), f"posts.{kind}")
    assert (texts(posts), tally.skipped) == (["one", "two"], {})


@pytest.mark.parametrize("kind", ["gz", "bz2", "xz", "zst"])
def test_appended_streams_under_a_name_that_does_not_say_so(read, kind):
    pack = PACKERS[kind]
    assert texts(read(pack(b"one\n") + pack(b"two\n"), "posts.txt")[0]) == ["one", "two"]


@pytest.mark.parametrize("kind", PACKERS)
def test_a_cut_off_archive_keeps_its_whole_lines(read, kind):
    packed = PACKERS[kind](DATA)
    posts, tally = read(packed[: len(packed) * 3 // 4], f"posts.{kind}")
    assert len(posts) > len(LINES) / 3
    assert texts(posts) == LINES[: len(posts)]
    assert tally.skipped == {reasons.TRUNCATED: 1}
    assert tally.examples[reasons.TRUNCATED].line == len(posts) + 1


@pytest.mark.parametrize(("kind", "header_bytes"), [("gz", 10), ("zip", 39)])
@pytest.mark.parametrize("kept_bytes", [300, 100_000])
def test_no_whole_line_of_a_cut_off_stream_is_lost(read, kind, header_bytes, kept_bytes):
    cut = PACKERS[kind](DATA)[:kept_bytes]
    recoverable = zlib.decompressobj(-15).decompress(cut[header_bytes:])
    assert texts(read(cut, f"posts.{kind}")[0]) == LINES[: recoverable.count(b"\n")]


@pytest.mark.parametrize("kind", ["gz", "bz2", "xz", "zst"])
def test_damage_after_a_sound_stream_is_not_taken_for_the_end(read, kind):
    packed = PACKERS[kind](b"one\n")
    with pytest.raises(GeoglotError, match="damaged"):
        read(packed + b"garbled header" + packed)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_BZIP2])
def test_a_compressed_file_in_a_zip(read, method):
    packed = zipped(gzip.compress(b"one\n"), method, "a.txt.gz")
    assert texts(read(packed, "a.zip")[0]) == ["one"]


def test_a_cut_off_zip_that_was_written_as_a_stream(read, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("geoglot"), "propagate", True)

    class Pipe(io.BytesIO):
        def tell(self):
            raise OSError

    pipe = Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", "one\ntwo\n")
    assert texts(read(pipe.getvalue()[:-30], "posts.zip")[0]) == ["one", "two"]
    assert "cut off: anything after 'a.txt' is lost" in caplog.text


def test_a_file_cut_inside_a_character(read):
    posts, tally = read("one\ntwo\n東京".encode()[:-1], "a.txt")
    assert (texts(posts), tally.skipped) == (["one", "two"], {reasons.TRUNCATED: 1})


@pytest.mark.parametrize("kind", PACKERS)
def test_a_damaged_archive_is_an_error(read, kind):
    packed = bytearray(PACKERS[kind](DATA))
    if kind == "zst":  # which has no checksum unless asked
        packed = bytearray(
            zstd.compress(DATA, options={zstd.CompressionParameter.checksum_flag: 1})
        )
    packed[len(packed) // 2] ^= 0xFF
    with pytest.raises(GeoglotError, match="posts"):
        read(bytes(packed), f"posts.{kind}")


def test_workbooks_and_tar_files_are_refused(read):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    for content, name in [(file.getvalue(), "a.tgz"), (zipped(b"<xml/>"), "a.xlsx")]:
        with pytest.raises(GeoglotError, match=r"CSV UTF-8.*unpack"):
            read(content, name)
    with pytest.raises(GeoglotError, match="unpack the archive"):
        read(zipped(b"one", zipfile.ZIP_LZMA), "a.zip")


SAMPLES = {
    "a.csv": "text,lang\nplain,en\ncafé au lait,fr\n",
    "a.txt": "plain\ncafé au lait\n",
    "a.jsonl": "".join(
        json.dumps(tweet(text), ensure_ascii=False) + "\n" for text in ("plain", "café au lait")
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_need_the_option(read, name, encoding):
    content = SAMPLES[name].encode(encoding)
    assert texts(read(content, name, encoding=encoding)[0]) == ["plain", "café au lait"]
    with pytest.raises(GeoglotError, match=r"not utf-8 text.*--encoding"):
        read(content, name)


def test_a_decoding_error_deep_in_a_file_has_its_line(read):
    good = json_lines([tweet()] * 999).encode()
    with pytest.raises(GeoglotError, match="line 1000: this is not utf-8"):
        read(good + SAMPLES["a.jsonl"].splitlines()[1].encode("cp1252"))


@pytest.mark.parametrize("options", [{"encoding": "utf-9"}, {"encoding": "hex"}, {"format": "xml"}])
def test_unknown_options(options):
    with pytest.raises(GeoglotError, match="Unknown"):
        ReadOptions(**options)


def test_an_empty_file_has_no_posts(read):
    for name in ("a.csv", "a.jsonl", "a.txt"):
        assert read("", name)[0] == []


class Endless(io.RawIOBase):
    """A start, and then one unit for ever."""

    def __init__(self, start, unit):
        self.pending, self.block, self.given = start, unit * (2**16 // len(unit)), 0

    def readable(self):
        return True

    def readinto(self, buffer):
        data = self.pending or self.block
        size = min(len(data), len(buffer))
        buffer[:size], self.pending = data[:size], data[size:]
        self.given += size
        return size


@pytest.mark.parametrize(
    ("name", "start", "unit"),
    [
        ("a.txt", b"one\n", b"a"),
        ("a.jsonl", b'{"text":"one"}\n{"text":"', b"a"),
        ("a.json", b'[{"text":"one"},\n{"text":"', b"a"),
        ("a.csv", b'text\n"', b"a" * 9999 + b"\n"),
    ],
)
def test_an_endless_record_is_refused_at_the_limit(name, start, unit):
    stream = Endless(start, unit)
    with pytest.raises(GeoglotError, match=r"line 2: a record is larger than .* 32 MiB"):
        list(read_source(Source(name, opener=lambda _: stream), ReadOptions(), Tally()))
    assert stream.given < MAX_RECORD_BYTES + 2**20


@pytest.mark.parametrize("kind", ["gz", "zip"])
def test_an_oversized_record_in_an_archive_is_refused_in_bounded_memory(read, kind):
    packed = PACKERS[kind](b"a" * (3 * MAX_RECORD_BYTES))
    tracemalloc.start()
    try:
        with pytest.raises(GeoglotError, match="32 MiB"):
            read(packed, f"posts.{kind}")
        assert tracemalloc.get_traced_memory()[1] < 1.5 * MAX_RECORD_BYTES
    finally:
        tracemalloc.stop()


def test_a_page_of_several_megabytes_is_read(read):
    page = {"data": [{"id": str(n), "text": "a", "padding": "x" * 16_000} for n in range(500)]}
    assert len(read([page])[0]) == 500


@pytest.mark.parametrize(
    ("name", "start", "unit"),
    [
        ("a.jsonl", b"", b'{"text":"a"}\n'),
        ("a.json", b"[", b'{"text":"a"},'),
        ("a.csv", b"text,lang\n", b'"a",en\n'),
    ],
)
def test_posts_come_before_the_file_ends(name, start, unit):
    stream = Endless(start, unit)
    posts = read_source(Source(name, opener=lambda _: stream), ReadOptions(), Tally())
    assert {next(posts).text for _ in range(10_000)} == {"a"}
    assert stream.given < 2**19


def test_an_endless_file_of_bad_records_fails():
    source = Source("a.jsonl", opener=lambda _: Endless(b"", b"oops\n"))
    with pytest.raises(GeoglotError, match="could not be read"):
        list(read_source(source, ReadOptions(), Tally()))


def test_what_a_worker_needs_can_be_pickled(read):
    _, tally = read("text\n\nhi\n", "a.csv")
    for value in (Source("a.csv", 3), ReadOptions(labels=False), tally):
        assert pickle.loads(pickle.dumps(value)) == value
