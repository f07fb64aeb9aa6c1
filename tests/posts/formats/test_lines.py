import pytest

from geoglot.errors import GeoglotError
from geoglot.posts import Post
from geoglot.posts import tally as reasons
from tests.posts.samples import texts

VARDIAL = '47.5\t8.5\t"so it begins &amp;\n46\t7\tand ends"\n45.5\t-6.5\t"all quoted"\n'


@pytest.mark.parametrize("name", ["train.tsv", "train.txt"])
@pytest.mark.parametrize("content", [VARDIAL, "\ufeff" + VARDIAL.replace("\n", "\r\n")])
def test_vardial_has_no_header_and_no_quoting(read, name, content):
    posts, tally = read(content, name)
    assert posts == [
        Post('"so it begins &amp;', lat=47.5, lon=8.5),
        Post('and ends"', lat=46, lon=7),
        Post('"all quoted"', lat=45.5, lon=-6.5),
    ]
    assert tally.formats == {"VarDial TSV": 3}


def test_vardial_saved_again_by_a_spreadsheet(read):
    posts, _ = read('47,5\t8,5\t"""Hoi"" zäme"\n\t\t\n', "a.tsv")
    assert posts == [Post('"Hoi" zäme', lat=47.5, lon=8.5)]


def test_a_broken_first_line_does_not_hide_vardial(read):
    posts, tally = read("the end of a post\n" + VARDIAL, "a.tsv")
    assert (len(posts), tally.skipped) == (3, {reasons.BAD_WIDTH: 1})


def test_an_id_and_a_class_are_not_coordinates(read):
    with pytest.raises(GeoglotError, match="no header"):
        read("1\t0\tgood\n2\t1\tbad\n", "a.tsv")


@pytest.mark.parametrize(
    "lines",
    [
        ["well, hello", "a\u2028b\0c", "null", "R&amp;B"],
        ["[sighs] fine", "{hugs}"],
        ["ok, tweet", "yes, please"],
        ["text", "me"],
        ['{"hugs"} to you', "bye"],
        ["hello", "body, language, and more", "bye"],
        ["hello", "Content | Country", "bye"],
    ],
)
def test_plain_text_is_one_post_a_line(read, lines):
    assert texts(read("\n".join(lines) + "\n", "a.txt")[0]) == lines


def test_blank_lines_keep_their_rows_for_prediction(read):
    assert texts(read("a\n\nb\n", "a.txt")[0]) == ["a", "b"]
    assert texts(read("a\n\nb\n", "a.txt", labels=False)[0]) == ["a", "", "b"]


def test_the_format_can_be_given(read):
    assert texts(read("text,lat,lon\n", "a.csv", format="text")[0]) == ["text,lat,lon"]


@pytest.mark.parametrize("name", ["test.tsv", "test.txt"])
def test_a_vardial_test_set_is_one_post_a_line(read, name):
    lines = ['"so it begins', "well, hello; you", "", "text", "a\tb", 'and ends"']
    assert texts(read("\n".join(lines) + "\n", name, labels=False)[0]) == lines


def test_a_tsv_of_one_column_may_have_a_header(read):
    assert texts(read("Text\nhello\n", "a.tsv")[0]) == ["hello"]


def test_a_first_line_that_may_be_a_header_gets_a_warning(read):
    assert read("text\nhello\n", "a.txt")[1].warnings == {reasons.MAYBE_HEADER: 1}


@pytest.mark.parametrize("name", ["a.tsv", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        "id,satz\n1,hoi\n2,tschau\n",
        "ana\t47.5\t8.5\thoi\nben\t46.5\t7.5\ttschau\n",
        "47.5,8.5,hoi\n46.5,7.5,tschau\n",
    ],
)
def test_a_table_with_no_known_text_column_is_not_plain_text(read, content, name):
    with pytest.raises(GeoglotError, match="--text-column"):
        read(content, name)
