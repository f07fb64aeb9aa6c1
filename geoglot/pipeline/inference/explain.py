"""Which words moved an answer: each is left out in turn, and the model is asked again."""

import copy
import math
import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

import numpy as np

from geoglot.earth.sphere import distance_km
from geoglot.pipeline.data.cleaning import LINK
from geoglot.prediction import Prediction

if TYPE_CHECKING:
    from geoglot.pipeline.inference.locator import Locator

Span = tuple[int, int]

MOST_WORDS = 64
_MOST_CHARACTERS = 250_000  # in all the variants of a text together

# Scripts with no spaces, by the start of their characters' names, and the letters in a piece.
_PIECE_LETTERS = {
    "CJK": 2,
    "HIRAGANA": 4,
    "KATAKANA": 8,
    "THAI": 4,
    "LAO": 4,
    "KHMER": 4,
    "MYANMAR": 3,
}


@dataclass(frozen=True, slots=True)
class Word:
    """What leaving out `text[start:end]` does. A field is None where the model has no such output.

    Attributes:
        influence: The share of the probability that goes elsewhere, from 0 to 1: the total
            variation distance between the two answers.
        moved_km: How far the point moves.
        place_without: The city nearest to where it moves.
        country_probability_without: What is then left for the whole text's country.
    """

    word: str
    start: int
    end: int
    influence: float
    moved_km: float | None
    place_without: str | None
    country_probability_without: float | None


def explain(locator: "Locator", text: str, language: str | None = None) -> list[Word]:
    """A `Word` for each word of the text, in order. In a long text, one stands for several."""
    spans = word_spans(text, min(MOST_WORDS, max(2, _MOST_CHARACTERS // (len(text) + 1))))
    texts = [text, *(without(text, span) for span in spans)]
    languages = [language] * len(texts)
    # A point that is withheld as too unsure still moves.
    unlimited = copy.copy(locator)
    unlimited.max_radius_km = None
    whole, *others = unlimited.locate_many(texts, languages)
    chances = {
        name: np.exp(logs) for name, logs in locator.log_probabilities(texts, languages).items()
    }
    words = []
    for row, ((start, end), other) in enumerate(zip(spans, others, strict=True), start=1):
        moved_km = _moved_km(whole, other)
        if "location" not in chances and moved_km is not None and whole.radius_km:
            # With no density, take both answers for Gaussians that have the model's radius.
            spread_km = whole.radius_km / math.sqrt(-2 * math.log(1 - locator.predictor.level))
            influence = math.erf(moved_km / spread_km / math.sqrt(8))
        else:
            weights = chances["location" if "location" in chances else "country"]
            influence = float(np.abs(weights[row] - weights[0]).sum()) / 2
        left = None
        if (countries := chances.get("country")) is not None:
            left = round(float(countries[row, countries[0].argmax()]), 4)
        words.append(
            Word(text[start:end], start, end, round(influence, 4), moved_km, other.place, left)
        )
    return words


def word_spans(text: str, most: int = MOST_WORDS) -> list[Span]:
    """Words and emoji. Not links, which no model reads, nor the punctuation around words.

    A script with no spaces is cut where it changes, and then every few letters.
    """
    visible = re.sub(LINK, lambda link: " " * len(link[0]), text)
    spans: list[Span] = []
    for token in re.finditer(r"\S+", visible):
        starts = [at for at in range(*token.span()) if at == token.start() or not _joins(text, at)]
        letters = pairwise([*starts, token.end()])
        for kind, group in groupby(letters, lambda letter: _kind(text, letter[0])):
            run = list(group)
            if kind is not None:
                size = {"word": len(run), "symbol": 1}.get(kind) or _PIECE_LETTERS[kind]
                spans += _merged(run, math.ceil(len(run) / size))
    return _merged(spans, most)


def without(text: str, span: Span) -> str:
    """The text as it would have been written without a word: with no double space in its place."""
    before, after = text[: span[0]], text[span[1] :]
    if before[-1:] in ("", " "):
        after = after.removeprefix(" ")
    return (before + after).rstrip()


def _moved_km(a: Prediction, b: Prediction) -> float | None:
    if a.lat is None or a.lon is None or b.lat is None or b.lon is None:
        return None
    return round(float(distance_km(a.lat, a.lon, b.lat, b.lon)), 1)


def _merged(spans: list[Span], most: int) -> list[Span]:
    count = min(len(spans), most)
    cuts = [len(spans) * number // max(count, 1) for number in range(count + 1)]
    return [(spans[first][0], spans[last - 1][1]) for first, last in pairwise(cuts)]


def _joins(text: str, at: int) -> bool:
    """Whether a character belongs to the one before it: a mark, a skin tone, half of a flag."""
    character = text[at]
    if "🇦" <= character <= "🇿":
        before = text[max(at - 64, 0) : at]
        return len(re.split("[^🇦-🇿]", before)[-1]) % 2 == 1
    return (
        unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")
        or "\U0001f3fb" <= character <= "\U0001f3ff"
        or character in "ー々"
        or text[at - 1] == "\u200d"
    )


def _kind(text: str, at: int) -> str | None:
    """A script with no spaces, `word`, `symbol`, or None for punctuation."""
    character = text[at]
    if character.isalnum():
        script = unicodedata.name(character, "?").removeprefix("HALFWIDTH ").split()[0]
        return script if script in _PIECE_LETTERS else "word"
    if unicodedata.category(character) == "So":
        return "symbol"
    leads, follows = text[at + 1 : at + 2].isalnum(), text[at - 1 : at].isalnum()
    if (character in "#@" and leads) or (character in "'’-" and leads and follows):
        return "word" if _kind(text, at + 1) == "word" else None
    return "word" if character == "_" else None
