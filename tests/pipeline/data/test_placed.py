import pytest

from geoglot import GeoglotError
from geoglot.pipeline.data.placed import with_a_place
from geoglot.pipeline.inputs import find_sources
from geoglot.posts import ReadOptions, Tally, read_posts
from geoglot.posts.authors import with_an_author

PLACED = '{"text": "a", "lat": 1, "lon": 2}\n'
UNPLACED = '{"text": "b"}\n'
BROKEN = '{"text": broken}\n'


def placed_posts(folder, content, tally):
    (folder / "posts.jsonl").write_text(content)
    return with_a_place(read_posts(find_sources(folder), ReadOptions(), tally), tally)


def test_a_file_is_sound_however_few_of_its_posts_have_a_place(tmp_path):
    tally = Tally()
    posts = list(placed_posts(tmp_path, PLACED + UNPLACED * 99 + BROKEN * 2, tally))
    assert len(posts) == tally.posts == 1
    assert tally.skipped == {"no coordinates and no country": 99, "not valid JSON": 2}


def test_a_file_that_is_mostly_broken_is_still_refused(tmp_path):
    with pytest.raises(GeoglotError, match="3 of 5 records could not be read"):
        list(placed_posts(tmp_path, PLACED + UNPLACED + BROKEN * 3, Tally()))


def test_the_summary_counts_only_the_posts_that_are_kept(tmp_path):
    signed, country = (
        '{"text": "c", "lat": 1, "lon": 2, "author": "x"}\n',
        '{"text": "d", "country": "FR"}\n',
    )
    tally = Tally()
    list(with_an_author(placed_posts(tmp_path, signed + PLACED + country + UNPLACED, tally), tally))
    assert tally.summary().splitlines()[:2] == [
        "Read 1 post (JSON): 1 with coordinates.",
        "Skipped 3:",
    ]
