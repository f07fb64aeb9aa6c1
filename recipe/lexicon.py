"""What real posts show about words: which are English, and which names are ordinary words too."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from geoglot.posts import Post

_LINK_OR_TAG = re.compile(r"https?://\S+|[@#]\w+")
_WORD = re.compile(r"[^\W\d_]+")
_SENTENCE_END = re.compile(r"[.!?:\n]")
_FEWEST_USES = 3


def words(text: str) -> list[str]:
    return _WORD.findall(_LINK_OR_TAG.sub(" ", text))


class English:
    """Tells English text by the words of posts that are labelled as English."""

    def __init__(self, posts: Iterable[Post]) -> None:
        english: Counter[str] = Counter()
        other: Counter[str] = Counter()
        for post in posts:
            (english if post.language == "en" else other).update(set(words(post.text.lower())))
        self._words = {word for word, count in english.items() if count > other[word]}

    def __contains__(self, text: str) -> bool:
        found = words(text.lower())
        return sum(word in self._words for word in found) >= 0.6 * len(found)


class Lexicon:
    """Where each word is used, and whether it is written as a name."""

    def __init__(self, posts: Iterable[Post]) -> None:
        self._countries: dict[str, Counter[str | None]] = defaultdict(Counter)
        self._lower: Counter[str] = Counter()
        self._capital: Counter[str] = Counter()
        for post in posts:
            for sentence in _SENTENCE_END.split(_LINK_OR_TAG.sub(" ", post.text)):
                for position, word in enumerate(_WORD.findall(sentence)):
                    key = word.lower()
                    self._countries[key][post.country] += 1
                    self._lower[key] += word.islower()
                    # Any word has a capital at the start of a sentence.
                    self._capital[key] += position > 0 and word.istitle()

    def is_common_word(self, name: str, country: str) -> bool:
        """As Nice is: mostly in lower case, and mostly written in other countries."""
        key = name.lower()
        return self._lower[key] > self._capital[key] and self._is_used_abroad(key, country, 0.5)

    def means_something_else(self, name: str, country: str) -> bool:
        """As David, in Panama, does: hardly ever written there. So is a famous place."""
        return self._is_used_abroad(name.lower(), country, 0.9)

    def _is_used_abroad(self, key: str, country: str, share: float) -> bool:
        uses = self._countries.get(key, Counter())
        abroad = uses.total() - uses[country]
        return abroad >= _FEWEST_USES and abroad > share * uses.total()
