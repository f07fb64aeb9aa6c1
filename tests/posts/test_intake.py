import pytest

from geoglot.errors import GeoglotError
from geoglot.posts import Post
from geoglot.posts import tally as reasons
from tests.posts.samples import texts


def table(*points):
    return "text,lat,lon\n" + "".join(f"hi,{lat},{lon}\n" for lat, lon in points)


def test_coordinates_out_of_range_are_skipped_and_counted(read):
    good = [(90, 180), (-90, -180), (0, 1), (1, 0)]
    posts, tally = read(table(*good, (10, 180.5), (200, 10), ("inf", 1), (139.7, 35.7)), "a.csv")
    assert [(post.lat, post.lon) for post in posts] == good
    assert tally.skipped == {reasons.OUT_OF_RANGE: 3, reasons.SWAPPED: 1}


def test_zero_zero_is_not_a_place(read):
    posts, tally = read("text,lat,lon,country\nhi,0,0.0,GH\n", "a.csv")
    assert posts == [Post("hi", country="GH")]
    assert (tally.located, tally.country_only) == (0, 1)
    assert tally.warnings == {reasons.NULL_ISLAND: 1}


SWAPPED_WORLD = [(2.3, 48.9)] * 20 + [(139.7, 35.7), (-118.2, 34.1), (151.2, -33.9)]


def test_swapped_columns_stop_the_file_though_most_rows_are_in_range(read):
    with pytest.raises(GeoglotError, match=r"are swapped.*line 22.*139.7.*--lat-column"):
        read(table(*SWAPPED_WORLD), "a.csv")
    posts, _ = read(table(*SWAPPED_WORLD), "a.csv", lat_column="lon", lon_column="lat")
    assert (posts[-1].lat, posts[-1].lon) == (-33.9, 151.2)


def test_a_few_swapped_rows_in_a_sound_file_are_only_skipped(read):
    _, tally = read(table(*SWAPPED_WORLD, (35.7, 139.7)), "a.csv")
    assert (tally.posts, tally.skipped) == (21, {reasons.SWAPPED: 3})


def test_a_mostly_skipped_file_is_an_error_with_the_first_reason(read):
    with pytest.raises(GeoglotError, match=r"2 of 3 records .* line 3: unreadable .*'north'"):
        read(table((1, 2), ("north", 2), (500, 500)), "a.csv")


def test_blank_lines_do_not_count_towards_mostly(read):
    assert texts(read('\n\n\n{"text":"a"}\noops\n\n')[0]) == ["a"]


EUROPE = "a,2.3,48.9,FR\nb,13.4,52.5,DE\nc,-3.7,40.4,Spain\n"


def test_countries_reveal_swapped_columns_that_are_all_in_range(read):
    with pytest.raises(GeoglotError, match=r"are swapped.*line 2.*country FR.*--lat-column"):
        read("text,lat,lon,country\n" + EUROPE, "a.csv")
    posts, tally = read("text,lon,lat,country\n" + EUROPE, "a.csv")
    assert (posts[0].lat, tally.warnings) == (48.9, {})


def test_a_few_rows_that_fit_their_country_only_if_swapped_get_a_warning(read):
    _, tally = read("text,lat,lon,country\n" + EUROPE + "d,48.9,2.3,FR\n" * 4, "a.csv")
    assert (tally.posts, tally.warnings) == (7, {reasons.MAYBE_SWAPPED: 3})
