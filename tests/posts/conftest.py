import pytest

from geoglot.pipeline.inputs import find_sources
from geoglot.posts import ReadOptions, Tally, read_posts
from tests.posts.samples import json_lines


@pytest.fixture
def read(tmp_path):
    """Saves bytes, text or a list of JSON records as a file, and gives its posts and tally."""

    def read(content, name="posts.jsonl", **options):
        if isinstance(content, list):
            content = json_lines(content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        tally = Tally()
        return list(read_posts(find_sources(path), ReadOptions(**options), tally)), tally

    return read


@pytest.fixture
def read_one(read):
    """The post of a single JSON record."""

    def read_one(record, **options):
        (post,), _ = read([record], **options)
        return post

    return read_one
