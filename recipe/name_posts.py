"""Posts that name a place: alone, with its country, or among the words of another post."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random

from geoglot.posts import Post
from recipe.cleaning import excerpt
from recipe.lexicon import Lexicon, words
from recipe.place_names import Name
from recipe.shares import Shares
from recipe.speakers import UNSPACED

_CARRIER_LENGTH = 60
_FEWEST_CARRIERS = 30
_FAMOUS_POPULATION = 1_000_000
_OVERSHADOWING = 3
_LEAST_SHOWN = 0.12
_MOST_AMBIGUOUS_POSTS = 3


class Carriers:
    """Posts that a name can be put into."""

    def __init__(self, posts: Iterable[Post], names: Iterable[Name]) -> None:
        famous = {name.text for name in names if name.area.population >= _FAMOUS_POPULATION}
        self._by_language: dict[str | None, list[Post]] = defaultdict(list)
        self._by_country: dict[str | None, list[Post]] = defaultdict(list)
        self._in_latin_letters: list[Post] = []
        for post in posts:
            found = words(post.text)
            # A carrier that names a place of its own would contradict the new one.
            if post.language and len(found) > 1 and famous.isdisjoint(found):
                self._by_language[post.language].append(post)
                self._by_country[post.country].append(post)
                if found[0].isascii() and found[-1].isascii():
                    self._in_latin_letters.append(post)

    def draw(self, name: Name, chance: Random) -> Post | None:
        """In the name's language or, for a city, as often from the city's country.

        A post from the same country keeps a true label, so it blurs no dialect.
        """
        pools = [self._by_language[name.language]]
        if name.text.isascii() and name.area.population >= _FAMOUS_POPULATION:
            # Many languages spell such a name alike, and it has only the first of them.
            pools.append(self._in_latin_letters)
        if name.within and name.language in ("en", None):
            pools.append(self._by_country[name.area.country])
        pools = [pool for pool in pools if len(pool) >= _FEWEST_CARRIERS]
        return chance.choice(chance.choice(pools)) if pools else None


def unambiguous(names: Sequence[Name], lexicon: Lexicon) -> Iterator[Name]:
    """A name that would mislead alone gets its country after it, or is left out."""
    largest: dict[str, int] = defaultdict(int)
    for name in names:
        largest[name.text] = max(largest[name.text], name.area.population)
    for name in names:
        if _stands_alone(name, largest[name.text], lexicon):
            yield name
        elif name.within:
            posts = min(name.posts, _MOST_AMBIGUOUS_POSTS)
            yield replace(name, text=f"{name.text}, {name.within[0]}", posts=posts, within=())


def name_votes(names: Iterable[Name], shares: Shares, chance: Random) -> Iterator[Post]:
    """Each name alone, by several authors. These are counted, and not fitted to."""
    for number, name in enumerate(names):
        for copy in range(max(round(name.posts * shares.name_votes), shares.fewest_name_votes)):
            yield name.area.place(Post(name.text, author=f"name-{number}-{copy}"), chance)


def name_posts(
    names: Iterable[Name], carriers: Carriers, shares: Shares, chance: Random
) -> Iterator[Post]:
    """Names in use. These have no author, so they are fitted to, and not counted."""
    for name in names:
        due = max(name.posts - shares.obscure_name_posts, name.posts * _LEAST_SHOWN)
        for _ in range(int(due * shares.name_posts + chance.random())):
            post = Post(name.text)
            if name.within and chance.random() < shares.with_country:
                post = Post(f"{name.text}, {chance.choice(name.within)}")
            if chance.random() < shares.spliced and (carrier := carriers.draw(name, chance)):
                post = spliced(post.text, carrier, chance)
            yield name.area.place(post, chance)


def spliced(name: str, carrier: Post, chance: Random) -> Post:
    plain = (word for word in carrier.text.split() if not word.startswith(("@", "#", "http")))
    if carrier.language in UNSPACED:
        space, parts = "", list(excerpt("".join(plain), _CARRIER_LENGTH // 3, chance))
    else:
        space, parts = " ", excerpt(" ".join(plain), _CARRIER_LENGTH, chance).split()
    parts.insert(chance.randint(0, len(parts)), name)
    return Post(space.join(parts), language=carrier.language)


def _stands_alone(name: Name, largest_namesake: int, lexicon: Lexicon) -> bool:
    """Whether a reader would think of this place, with no country after its name."""
    country, population = name.area.country, name.area.population
    if lexicon.is_common_word(name.text, country):
        return False
    if not name.within:
        return True
    if population * _OVERSHADOWING < largest_namesake:
        return False
    is_famous = population >= _FAMOUS_POPULATION and name.language is not None
    return is_famous or not lexicon.means_something_else(name.text, country)
