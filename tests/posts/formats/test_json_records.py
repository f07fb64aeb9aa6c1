import json

import pytest

from geoglot.errors import GeoglotError
from geoglot.posts import tally as reasons
from geoglot.posts.formats.json_records import MAX_DEPTH
from tests.posts.samples import json_lines, texts, tweet

TEXTS = ['a "}]" b', "back\\", "é\u2028😀"]
TWEETS = [tweet(text) for text in TEXTS]
LINES = json_lines(TWEETS)

LAYOUTS = {
    "lines": LINES,
    "unescaped": "\n".join(json.dumps(t, ensure_ascii=False) for t in TWEETS),
    "Windows": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "joined files": LINES.replace("\n", "\n\ufeff", 1),
    "array": json.dumps(TWEETS),
    "indented array": json.dumps(TWEETS, indent=2),
    "an array a line": json_lines([TWEETS[:2], TWEETS[2:]]),
    "indented objects": "\n".join(json.dumps(t, indent=2) for t in TWEETS),
    "indented page": json.dumps({"statuses": TWEETS}, indent=1),
    "no newlines": LINES.replace("\n", ""),
    "commas after lines": LINES.replace("\n", ",\n"),
}


@pytest.mark.parametrize("name", ["a.json", "a.txt"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_posts(read, layout, name):
    posts, tally = read(LAYOUTS[layout], name)
    assert texts(posts) == TEXTS
    assert set(tally.skipped) <= {reasons.BLANK}


def test_an_array_of_many_blocks(read):
    written = [f'{n} \\"' * (n % 40) for n in range(2000)]
    posts, _ = read(json.dumps([{"text": text} for text in written]), "a.json")
    assert texts(posts) == written


@pytest.mark.parametrize("wrap", ['{"text":%s}', '{"id_str":"1","user":{},"text":%s}'])
@pytest.mark.parametrize(
    ("literal", "text"),
    [
        (rb'"cut \ud83d"', "cut \ufffd"),
        (rb'"\ude00 \ud83d\ude00"', "\ufffd 😀"),
        (b'"raw \xed\xa0\xbd"', "raw \ufffd"),
        (rb'"\\ud83d"', r"\ud83d"),
        (rb'"a\u0000b"', "a\0b"),
        (b'"a\0\tb"', "a\0\tb"),
        (b'"NaN","score":NaN', "NaN"),
    ],
)
def test_what_collectors_write_and_the_standard_forbids(read, wrap, literal, text):
    assert texts(read(wrap.encode() % literal)[0]) == [text]


@pytest.mark.parametrize("first", ['{"text": "a",', 'xt": "a"}', "{"])
def test_a_broken_first_line_costs_only_itself(read, first):
    posts, tally = read(f"{first}\n{LINES}")
    assert (texts(posts), tally.skipped) == (TEXTS, {reasons.BAD_JSON: 1})


def test_a_broken_element_costs_only_itself_and_has_its_line(read):
    posts, tally = read('[\n {"text":\n "a"},\n {"text": oops},\n {"text": "b"}\n]', "a.json")
    assert texts(posts) == ["a", "b"]
    assert tally.examples[reasons.BAD_JSON].line == 4


@pytest.mark.parametrize(
    ("content", "whole"),
    [(LINES[:-30], 2), (LAYOUTS["array"][:-30], 2), (LAYOUTS["array"][:-1], 3)],
)
def test_a_cut_off_file_keeps_what_is_whole(read, content, whole):
    posts, tally = read(content)
    assert (texts(posts), tally.skipped) == (TEXTS[:whole], {reasons.TRUNCATED: 1})


def nested(depth):
    return '{"text":"deep","x":' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


@pytest.mark.parametrize("depth", [MAX_DEPTH + 1, 100_000])
def test_nesting_is_limited(read, depth):
    posts, tally = read(f"{nested(depth)}\n{nested(MAX_DEPTH)}\n")
    assert (texts(posts), tally.skipped) == (["deep"], {reasons.TOO_DEEP: 1})
    for content in (f"[{nested(depth)}]", "[" * depth):
        with pytest.raises(GeoglotError, match=f"nested too deeply.*{MAX_DEPTH} levels"):
            read(content)
