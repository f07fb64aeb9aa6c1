"""Turns files, folders, globs and URLs into sources. URLs go through Beam's file systems."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, BinaryIO

from geoglot.errors import GeoglotError
from geoglot.pipeline.progress import log
from geoglot.posts.archives import COMPRESSION_ENDINGS
from geoglot.posts.reading import FORMAT_BY_ENDING, ending
from geoglot.posts.source import STDIN, Source

if TYPE_CHECKING:
    from apache_beam.io.filesystem import FileMetadata

WORK = "_geoglot-partial"
"""The folder in a job's output that holds its work so far. Spark and Arrow pass over the name."""


_URL = re.compile(r"[a-zA-Z][-+.a-zA-Z0-9]+://")
_WILDCARD = re.compile(r"[*?\[]")
_ABOUT_THE_DATA = re.compile(
    r"(read_?me|licen[cs]e|copying|notice|change(s|log)|citation|authors|requirements|\w+sums)"
    r"(\.(txt|md|rst))?|readme\W.*",
    re.IGNORECASE,
)
_POST_ENDINGS = {*FORMAT_BY_ENDING, ".txt", ".zip"}
_NAMES_SHOWN = 5


def find_sources(inputs: str | os.PathLike | Iterable[str | os.PathLike]) -> list[Source]:
    """The sources of each input in turn, sorted by name within it. None is listed twice.

    Files in a folder or archive that do not look like posts are passed over, with a warning.
    """
    sources: dict[tuple, Source] = {}
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    for given in [os.fspath(path) for path in paths]:
        passed_over: list[str] = []
        try:
            found = list(_sources(given, passed_over))
        except OSError as error:
            cause = " ".join(str(error.strerror or error).split())
            raise GeoglotError(
                f"Cannot read {error.filename or given}: {cause}. Check the path and permissions."
            ) from None
        if not found:
            raise GeoglotError(
                f"No post files in {given}"
                + (f", only {_listing(passed_over)}" if passed_over else "")
                + ". Check the path, or name the files themselves."
            )
        if passed_over:
            log.warning("Passed over as not posts: %s.", _listing(passed_over))
        for source in found:
            is_local = not (source.is_stdin or _URL.match(source.path))
            path = os.path.realpath(source.path) if is_local else source.path
            sources.setdefault((path, source.member), source)
    if not sources:
        raise GeoglotError("No input was given. Name a file, a folder or a glob.")
    return list(sources.values())


def absolute(path: str) -> str:
    """A path or URL that means the same in any working directory, such as a worker's."""
    return path if "://" in path else os.path.abspath(path)


def has_changed(source: Source) -> bool:
    """Whether the file is no longer as it was when it was found."""
    if source.version is None:
        return False
    if not _URL.match(source.path):
        return _local_source(source.path).version != source.version
    from apache_beam.io.filesystems import FileSystems

    file = FileSystems.get_filesystem(source.path).metadata(source.path)
    return _remote_source(file).version != source.version


def _sources(given: str, passed_over: list[str]) -> Iterator[Source]:
    if given == STDIN:
        yield Source(STDIN)
        return
    files = _remote_files(given) if _URL.match(given) else _local_files(os.path.expanduser(given))
    for source, found_as in sorted(files, key=lambda file: file[0].path):
        if found_as is not None and not _holds_posts(found_as):
            passed_over.append(source.name)
        elif not source.path.lower().endswith(".zip"):
            yield source
        else:
            for member in source.members():
                if _holds_posts(member.name[len(source.path) + 1 :]):
                    yield member
                else:
                    passed_over.append(member.name)


# Both listings give each file with its path below the folder or wildcard that found it, or with
# None if the user named the file or its ending.


def _local_files(given: str) -> Iterator[tuple[Source, str | None]]:
    is_pattern = not os.path.exists(given) and _WILDCARD.search(given)
    paths = glob.glob(given, recursive=True) if is_pattern else [given]
    for path in paths:
        if not is_pattern and (kind := _geoglot_kind(path)):
            raise GeoglotError(f"{path} is a {kind}, not posts. Give the post files themselves.")
        if os.path.isdir(path):
            # `**` matches a folder and its files alike.
            for file in [] if is_pattern and given.endswith("**") else _walk(path, set()):
                yield _local_source(file), os.path.relpath(file, path)
        elif os.path.exists(path):
            yield _local_source(path), _name_if_swept(given, path)
        else:
            raise GeoglotError(f"{path} does not exist. Check the path.")


def _local_source(path: str) -> Source:
    if not os.path.isfile(path):
        return Source(path)
    status = os.stat(path)
    # A copy can keep the time of modification, but not that of the last change.
    version = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return Source(path, status.st_size, version=version)


def _walk(folder: str, visited: set[str]) -> Iterator[str]:
    """Every file below a folder, following links but not their loops."""
    real = os.path.realpath(folder)
    if real not in visited and not _geoglot_kind(folder):
        visited.add(real)
        for name in sorted(os.listdir(folder)):
            path = os.path.join(folder, name)
            yield from _walk(path, visited) if os.path.isdir(path) else [path]


def _geoglot_kind(folder: str) -> str | None:
    """Such as `geoglot dataset`, for a folder that geoglot wrote. Its files are no posts."""
    manifest = Path(folder, "manifest.json")
    if not manifest.is_file():
        return "geoglot job's unfinished output" if Path(folder, WORK).is_dir() else None
    with manifest.open("rb") as file:
        match = re.match(rb'{\s*"kind": "(geoglot \w+)"', file.read(100))
    return match[1].decode() if match else None


def _remote_files(given: str) -> list[tuple[Source, str | None]]:
    from apache_beam.io.filesystems import FileSystems

    def match(pattern: str) -> list[Source]:
        listed = FileSystems.match([pattern])[0].metadata_list
        return [_remote_source(file) for file in listed if not file.path.endswith("/")]

    try:
        FileSystems.get_filesystem(given)
    except ValueError:
        raise GeoglotError(
            f"Beam has no file system for {given}. Install its extra, such as apache-beam[gcp] for "
            "gs:// or apache-beam[aws] for s3://, or download the file."
        ) from None
    folder = given.rstrip("/") + "/"
    if not _WILDCARD.search(given) and (below := match(folder + "**")):
        return [(source, source.path.removeprefix(folder)) for source in below]
    return [(source, _name_if_swept(given, source.path)) for source in match(given)]


def _remote_source(file: "FileMetadata") -> Source:
    version = f"{file.size_in_bytes} {file.last_updated_in_seconds}"
    return Source(file.path, file.size_in_bytes, _open_remote, version=version)


def _open_remote(path: str) -> BinaryIO:
    from apache_beam.io.filesystem import CompressionTypes
    from apache_beam.io.filesystems import FileSystems

    # Decompression stays with the readers, which notice a file that is cut off.
    return FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)


def _name_if_swept(pattern: str, path: str) -> str | None:
    return PurePath(path).name if pattern.endswith("*") else None


def _holds_posts(relative_path: str) -> bool:
    *folders, name = PurePath(relative_path).parts or [""]
    if any(folder.startswith((".", "_")) for folder in folders):  # .git, __MACOSX, _temporary
        return False
    if name.startswith((".", "~$")) or _ABOUT_THE_DATA.fullmatch(name):
        return False
    kind = ending(name)
    if kind in _POST_ENDINGS:
        return True
    # Shards and rotated logs have a number for an ending or no ending: part-00000, tweets.json.1.
    is_numbered = re.search(r"\.\d" if kind else r"\d", kind or name) is not None
    return is_numbered or (not kind and name.lower().endswith(COMPRESSION_ENDINGS))


def _listing(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
