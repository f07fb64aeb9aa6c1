"""The posts of `world-extra`: cleaned, labelled, capped and placed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from geoglot.errors import GeoglotError
from geoglot.posts import Post
from recipe.areas import CITY_EXTENT_KM, countries
from recipe.cleaning import clean
from recipe.lexicon import English
from recipe.shares import Shares

_FEWEST_FORUM_POSTS = 50
_FORUM_LANGUAGES = {
    **{"AR": "es", "BE": "nl", "BR": "pt", "DE": "de", "DK": "da", "FR": "fr", "IS": "is"},
    **{"IT": "it", "MX": "es", "NL": "nl", "NO": "no", "PH": "tl", "PT": "pt", "SE": "sv"},
}


class Extras:
    """Fits the extra sources to the tweets that they are added to."""

    def __init__(self, tweets: Sequence[Post], shares: Shares) -> None:
        self._shares = shares
        self._english = English(tweets)
        self._english_tweets = Counter(tweet.country for tweet in tweets if tweet.language == "en")

    def select(self, source: str, posts: Sequence[Post], chance: Random) -> Iterator[Post]:
        if source not in self._shares.extra_caps:
            raise GeoglotError(f"the source {source} has no cap; add one to recipe/shares.py")
        by_author: Counter[str | None] = Counter()
        by_label: Counter[tuple[str, str | None]] = Counter()
        for number, post in enumerate(chance.sample(posts, len(posts))):
            text, country = clean(post.text, source, chance), post.country
            if not text or country is None or country not in countries():
                continue
            language = self._forum_language(text, country) if _is_forum(source) else post.language
            author = post.author or f"{source}-{number}"
            if (
                by_label[country, language] >= self._cap(source, country, language)
                or by_author[author] >= self._shares.extra_posts_per_author
            ):
                continue
            by_label[country, language] += 1
            by_author[author] += 1
            post = replace(post, text=text, language=language, author=author)
            if post.lat is None:
                yield countries()[country].place(post, chance)
            else:
                # The files do not say whether a point is exact or the centre of a city.
                yield replace(post, extent_km=CITY_EXTENT_KM)

    def _forum_language(self, text: str, country: str) -> str:
        """Forums have no labels. What is not English is taken to be the country's language."""
        return "en" if text in self._english else _FORUM_LANGUAGES.get(country, "en")

    def _cap(self, source: str, country: str, language: str | None) -> float:
        caps = self._shares.extra_caps
        cap = caps.get((source, language or ""), caps[source])
        if _is_forum(source) and language == "en":
            # Forums are in English in countries where few tweets are.
            fair = self._shares.forum_posts_per_tweet * self._english_tweets[country]
            return min(cap, max(fair, _FEWEST_FORUM_POSTS))
        return cap


def _is_forum(source: str) -> bool:
    return source.startswith("reddit")
