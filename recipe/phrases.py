"""Posts made of CLDR's phrases, for the languages that have too few tweets.

The keywords of emoji are a dictionary of daily life: food, family, feelings, work and weather.
Lists of stop words add the pronouns and particles that it lacks.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from random import Random
from xml.etree import ElementTree

from msgspec.structs import replace
from stop_words import safe_get_stop_words

from geoglot.errors import GeoglotError
from geoglot.posts import Post
from recipe.areas import countries
from recipe.romanising import romanised
from recipe.shares import Shares
from recipe.speakers import UNSPACED, Language, languages, languages_of

DEBIAN_CLDR = Path("/usr/share/unicode/cldr/common")

_FEWEST_PHRASES = 100
_STOP_WORDS_A_PHRASE = 0.7
_GARBLED_WORDS = 0.6
# The tweets tell these languages' countries apart, and phrases would only blur that.
_OF_MANY_COUNTRIES = ("ar", "en", "es", "pt")
_ROMANISED_HINDI = "hi_Latn"
_ENDINGS = ("", "", "", ".", ".", "!", "?")
_PLACEHOLDER = re.compile(r"\{\d\}")
# "tomorrow", "{0} hours ago", "in the morning", and the full names of days and months.
_TIME_PHRASES = (
    ".//field/relative",
    ".//relativeTimePattern",
    ".//dayPeriodWidth[@type='wide']/dayPeriod",
    ".//dayWidth[@type='wide']/day",
    ".//calendar[@type='gregorian']//monthWidth[@type='wide']/month",
)


def read_phrases(cldr: Path, locale: str) -> list[str]:
    """The distinct phrases of a locale, from CLDR's `common` folder."""
    if locale == _ROMANISED_HINDI:
        return sorted(set(map(romanised, read_phrases(cldr, "hi"))))
    # Bokmål inherits all of its text from Norwegian.
    file = f"{'no' if locale == 'nb' else locale}.xml"
    texts = chain(
        _texts(cldr / "annotations" / file, [".//annotation"]),
        _texts(cldr / "main" / file, _TIME_PHRASES),
    )
    parts = (part for text in texts for part in _PLACEHOLDER.sub("", text).split("|"))
    return sorted({" ".join(part.split()) for part in parts if any(map(str.isalpha, part))})


def phrase_posts(cldr: Path, tweets: Iterable[Post], shares: Shares, chance: Random) -> list[Post]:
    if not (cldr / "annotations").is_dir():
        raise GeoglotError(
            f"{cldr} is not CLDR's common folder; install unicode-cldr-core, or give --cldr"
        )
    counts = Counter((post.language, post.country) for post in tweets)
    english = set(read_phrases(cldr, "en"))
    posts: list[Post] = []
    for language in languages():
        missing = _missing_posts(language, counts, shares)
        # Many locales keep English keywords beside their own.
        own = set(read_phrases(cldr, language.locale)) - english if missing else set()
        if len(own) >= _FEWEST_PHRASES:
            posts.extend(_posts(language, sorted(own), missing, chance))
    return posts


def garbled(posts: Iterable[Post], share: float, chance: Random) -> Iterator[Post]:
    """A share of the posts, cut short, and with words that begin as one and end as another.

    Real sentences are full of words and forms that the phrases lack. A network fitted to the
    phrases themselves would wait for stronger evidence than those give.
    """
    for post in posts:
        if chance.random() < share:
            words = post.text.split()
            mixed = [
                _crossed(word, chance.choice(words)) if chance.random() < _GARBLED_WORDS else word
                for word in words[: chance.randint(2, 8)]
            ]
            yield replace(post, text=" ".join(mixed), author=None)


def _crossed(word: str, other: str) -> str:
    return word[: (len(word) + 1) // 2] + other[len(other) // 2 :]


def _missing_posts(
    language: Language, counts: Mapping[tuple[str | None, str | None], int], shares: Shares
) -> int:
    is_main = any(languages_of(country)[0] is language for country in language.homes)
    is_small = language.speakers < shares.phrase_speakers and not is_main
    if is_small or language.code in _OF_MANY_COUNTRIES:
        return 0
    wanted = max(shares.phrase_posts * (language.speakers / 1e6) ** 0.7, shares.fewest_phrase_posts)
    if language.locale == _ROMANISED_HINDI:  # CLDR counts few speakers for it
        wanted = shares.most_phrase_posts
    # A label does not tell the script, so tweets stand only for the usual one.
    homes = () if "_" in language.locale else language.homes
    present = sum(counts[language.code, country] for country in homes)
    return max(round(min(wanted, shares.most_phrase_posts)) - present, 0)


def _posts(language: Language, phrases: list[str], count: int, chance: Random) -> Iterator[Post]:
    homes = {code: weight for code, weight in language.homes.items() if code in countries()}
    space = "" if language.code in UNSPACED else " "
    stop_words = _stop_words(language.locale)
    for number in range(count if homes else 0):
        parts = chance.sample(phrases, chance.randint(2, 5))
        if stop_words:
            parts += chance.choices(stop_words, k=round(len(parts) * _STOP_WORDS_A_PHRASE))
            chance.shuffle(parts)
        text = space.join(parts) + chance.choice(_ENDINGS)
        text = text[0].upper() + text[1:] if chance.random() < 0.5 else text
        (country,) = chance.choices(list(homes), list(homes.values()))
        post = Post(text, language=language.code, author=f"phrase-{language.locale}-{number}")
        yield countries()[country].place(post, chance)


def _stop_words(locale: str) -> list[str]:
    if locale == _ROMANISED_HINDI:
        return list(map(romanised, _stop_words("hi")))
    return safe_get_stop_words(locale)


def _texts(file: Path, paths: Iterable[str]) -> list[str]:
    if not file.is_file():
        return []
    tree = ElementTree.parse(file)
    return [element.text or "" for path in paths for element in tree.iterfind(path)]
