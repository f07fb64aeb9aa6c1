"""Posts that name a place: alone, with its country, or among the words of another post."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from geoglot.posts import Post
from recipe.cleaning import excerpt
from recipe.lexicon import Lexicon, words
from recipe.place_names import Name
from recipe.shares import Shares
from recipe.speakers import UNSPACED

_CARRIER_LENGTH = 50
_FEWEST_CARRIERS = 30
_FAMOUS_POPULATION = 1_000_000
_OVERSHADOWING = 3
_MOST_AMBIGUOUS_POSTS = 3


class Carriers:
    """Posts that a name can be put into."""

    def __init__(self, posts: Iterable[Post], names: Iterable[Name]) -> None:
        famous = {name.text for name in names if name.area.population >= _FAMOUS_POPULATION}
        self._by_language: dict[str | None, list[Post]] = defaultdict(list)
        self._by_country: dict[str | None, list[Post]] = defaultdict(list)
        for post in posts:
            found = words(post.text)
            # A carrier that names a place of its own would contradict the new one.
            if post.language and len(found) > 1 and famous.isdisjoint(found):
                self._by_language[post.language].append(post)
                self._by_country[post.country].append(post)

    def draw(self, name: Name, chance: Random) -> Post | None:
        """In the name's language or, for a city, as often from the city's country.

        A post from the same country keeps a true label, so it blurs no dialect.
        """
        pools = [self._by_language[name.language]]
        if name.within and name.language in ("en", None):
            pools.append(self._by_country[name.area.country])
        pools = [pool for pool in pools if len(pool) >= _FEWEST_CARRIERS]
        return chance.choice(chance.choice(pools)) if pools else None


def name_posts(
    names: Sequence[Name], carriers: Carriers, lexicon: Lexicon, shares: Shares, chance: Random
) -> Iterator[Post]:
    largest: dict[str, int] = defaultdict(int)
    for name in names:
        largest[name.text] = max(largest[name.text], name.area.population)
    for number, name in enumerate(names):
        stands_alone = _stands_alone(name, largest[name.text], lexicon)
        due = name.posts * shares.name_posts
        if not stands_alone:
            due = min(due, _MOST_AMBIGUOUS_POSTS) if name.within else 0
        for copy in range(int(due + chance.random())):
            text = name.text
            if name.within and (not stands_alone or copy % 3 == 0):
                text = f"{text}, {chance.choice(name.within)}"
            post = Post(text, author=f"name-{number}-{copy}")
            if chance.random() < shares.spliced and (carrier := carriers.draw(name, chance)):
                post = spliced(text, carrier, chance)
            yield name.area.place(post, chance)


def spliced(name: str, carrier: Post, chance: Random) -> Post:
    """It keeps the carrier's author, so that copies do not make a rare word look widely used."""
    plain = (word for word in carrier.text.split() if not word.startswith(("@", "#", "http")))
    if carrier.language in UNSPACED:
        space, parts = "", list(excerpt("".join(plain), _CARRIER_LENGTH // 3, chance))
    else:
        space, parts = " ", excerpt(" ".join(plain), _CARRIER_LENGTH, chance).split()
    parts.insert(chance.randint(0, len(parts)), name)
    return Post(space.join(parts), language=carrier.language, author=carrier.author)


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
