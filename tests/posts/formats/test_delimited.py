import pytest

from geoglot.errors import GeoglotError
from geoglot.posts import Post
from geoglot.posts import tally as reasons
from tests.posts.samples import texts

CLEAN = 'text,lat,lon\n"Grüezi, du",47.5,8.5\n"two\nlines ""here""",-33.5,151.5\n'
POSTS = [Post("Grüezi, du", lat=47.5, lon=8.5), Post('two\nlines "here"', lat=-33.5, lon=151.5)]
SEMICOLONS = 'text;lat;lon\nGrüezi, du;47,5;8,5\n"two\nlines ""here""";-33,5;151,5\n'

VARIANTS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CRCRLF": CLEAN.replace("\n", "\r\r\n"),
    "no final newline": CLEAN.rstrip(),
    "semicolons and decimal commas": SEMICOLONS,
    "sep line": "sep=;\n" + SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
    "empty rows": "\n" + CLEAN.replace("8.5\n", "8.5\n,,\n\n  \n") + ",,\n",
    "title": "Tweet,,\nExported on,Monday,\n,,\n" + CLEAN,
    "spaces around names": CLEAN.replace("text,lat,lon", " Text ,lat , LON"),
    "spaces after delimiters": 'lat, text, lon\n47.5, "Grüezi, du", 8.5\n'
    '-33.5, "two\nlines ""here""", 151.5\n',
    "trailing delimiters": CLEAN.replace("lon\n", "lon,\n").replace("8.5\n", "8.5,,\n"),
    "joined files": CLEAN.replace("8.5\n", "8.5\n\ufefftext,lat,lon\n"),
}


@pytest.mark.parametrize("name", ["posts.csv", "POSTS.TSV", "posts.txt"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_spreadsheet_habits_give_the_same_posts(read, variant, name):
    posts, tally = read(VARIANTS[variant], name)
    assert posts == POSTS
    assert set(tally.skipped) <= reasons.EXPECTED


def test_a_row_of_totals_is_not_a_post(read):
    posts, _ = read("id,text,lat,lon\n1,Total,1,2\nTotal,,1,2\n", "a.csv")
    assert texts(posts) == ["Total"]


@pytest.mark.parametrize("character", ["\0", "\u2028", "\x85", "\x0c", "\x1e", "\r", '"'])
def test_odd_characters_do_not_split_a_row(read, character):
    posts, _ = read(f"text,lang\na{character}b,en\nc,en\n", "a.csv")
    assert texts(posts) == [f"a{character}b", "c"]


def test_one_column_keeps_its_commas_and_its_empty_texts(read):
    posts, _ = read('text\nwell, hello\n""\n"a ""b"""\ntext\n', "a.csv")
    assert texts(posts) == ["well, hello", "", 'a "b"', "text"]


def test_a_stray_quote_spoils_only_its_line(read):
    content = 'id,text\n1,"never closed\n2,plain\n3,"two\nlines"\n4,"Hi" she said\n5,"a \\"b\\""\n'
    posts, tally = read(content, "a.csv")
    assert texts(posts) == ["plain", "two\nlines", '"Hi" she said', 'a "b"']
    assert tally.skipped == {reasons.BAD_QUOTES: 1}
    assert tally.examples[reasons.BAD_QUOTES].line == 2


def test_quotes_in_an_unquoted_tsv_do_not_join_rows(read):
    posts, _ = read('id\ttext\n1\t"so it begins\n2\tmiddle\n3\tand ends"\n4\t"again\n', "a.tsv")
    assert texts(posts) == ['"so it begins', "middle", 'and ends"', '"again']


def test_rows_of_the_wrong_width_are_not_guessed_at(read):
    posts, tally = read("text,lat,lon\na,1,2\nwell, b,1,2\nc,1,2\nd,1", "a.csv")
    assert (texts(posts), tally.skipped) == (["a", "c"], {reasons.BAD_WIDTH: 2})


def test_decimal_commas_between_commas_are_an_error(read):
    with pytest.raises(GeoglotError, match=r"line 2: wrong number of fields.*quotes"):
        read("text,lat,lon\na,47,5,8,5\n", "a.csv")


def test_a_row_that_says_tweet_is_not_taken_for_the_header(read):
    with pytest.raises(GeoglotError, match=r"no header.*--format text"):
        read("1,hello\n2,tweet\n3,bye\n", "a.csv")


def test_a_field_may_be_longer_than_the_csv_module_allows_by_default(read):
    posts, _ = read(f'id,text\n1,"{"a" * 200_000}"\n', "a.csv")
    assert texts(posts) == ["a" * 200_000]


def test_r_write_table_has_unnamed_row_numbers_and_backslashes(read):
    content = '"text"\t"lat"\t"lon"\n"1"\t"hi"\t48.5\t2.5\n"2"\t"a \\"b\\" c"\t-3\t4\n'
    assert read(content, "a.tsv")[0] == [
        Post("hi", lat=48.5, lon=2.5),
        Post('a "b" c', lat=-3, lon=4),
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text\nhello\nbody,language\nbye\n", ["hello", "body,language", "bye"]),
        ("id,text,a\n1,hi,x\nuser,tweet,lang\n3,bye,x\n", ["hi", "tweet", "bye"]),
    ],
)
def test_a_row_of_known_names_does_not_replace_the_header(read, content, expected):
    assert texts(read(content, "a.csv")[0]) == expected


def test_one_quoted_column_is_a_table_under_any_name(read):
    assert texts(read('"text"\n"a, b"\n"c ""d"""\n', "piped")[0]) == ["a, b", 'c "d"']
