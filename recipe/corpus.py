"""Puts the parts of the corpus together."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from random import Random

from geoglot.errors import GeoglotError
from geoglot.pipeline.progress import log
from geoglot.posts import Post
from recipe import post_files
from recipe.extras import Extras
from recipe.hours import round_the_clock
from recipe.lexicon import Lexicon
from recipe.name_posts import Carriers, name_posts, name_votes, unambiguous
from recipe.phrases import garbled, phrase_posts
from recipe.place_names import place_names
from recipe.shares import Shares
from recipe.subdivisions import subdivision_names
from recipe.tweets import hold_out, mention_share, with_mentions

_OTHER_YEARS = "geotagged-tweets"


@dataclass(frozen=True)
class Corpus:
    """
    Attributes:
        parts: What is fitted to: `tweets`, `phrases`, `names`, and one for each extra source.
            A post that has an author is also counted into the table.
        votes: What is only counted: `phrases` and `names`.
        held_out: Tweets of the same hour, and in a trial `other-years`.
    """

    parts: dict[str, list[Post]]
    votes: dict[str, list[Post]]
    held_out: dict[str, list[Post]]

    @property
    def extras(self) -> list[Post]:
        others = ("tweets", "phrases", "names")
        return [post for name, posts in self.parts.items() if name not in others for post in posts]

    def write(self, work: Path) -> None:
        """A file for each entry, in the folders `parts`, `votes` and `held-out`."""
        for kind, files in vars(self).items():
            folder = work / kind.replace("_", "-")
            # A part left by another run would be trained on.
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            for name, posts in files.items():
                post_files.write(folder / f"{name}.jsonl", posts)
                log.info(f"{len(posts):>9,} {folder.name}/{name}")


def build_corpus(data: Path, cldr: Path, shares: Shares, seed: int) -> Corpus:
    def chance(part: str) -> Random:
        """Each part has its own stream, so a change to one leaves the others' draws alone."""
        return Random(f"{seed} {part}")

    held_out = {}
    tweets, held_out["tweets"] = hold_out(post_files.read(data / "world/train"), shares.held_out)
    sources = _extra_sources(data / "world-extra", held_out["tweets"])
    if shares.held_out_other_years:
        sources[_OTHER_YEARS], held_out["other-years"] = hold_out(
            sources[_OTHER_YEARS], shares.held_out_other_years
        )
    extras = Extras(tweets, shares)
    added = {name: list(extras.select(name, own, chance(name))) for name, own in sources.items()}
    phrases = phrase_posts(cldr, tweets, shares, chance("phrases"))

    names = place_names(shares)
    carriers = Carriers(sum(added.values(), tweets + phrases), names)
    names += list(subdivision_names(cldr, names))
    # Posts beyond the caps still show which names are ordinary words.
    names = list(unambiguous(names, Lexicon(sum(sources.values(), tweets + phrases))))
    added["phrases"] = list(garbled(phrases, shares.garbled_posts, chance("garbled")))
    added["names"] = list(name_posts(names, carriers, shares, chance("names")))

    share = mention_share(tweets)
    parts = {"tweets": list(round_the_clock(tweets, shares, chance("tweets")))} | {
        name: list(with_mentions(posts, share, chance(f"{name} mentions")))
        for name, posts in added.items()
    }
    votes = {"phrases": phrases, "names": list(name_votes(names, shares, chance("votes")))}
    return Corpus(parts, votes, held_out)


def _extra_sources(folder: Path, held_out: list[Post]) -> dict[str, list[Post]]:
    unseen = {tweet.author for tweet in held_out} - {None}
    files = sorted(folder.glob("*.csv*"))
    if not files:
        raise GeoglotError(f"{folder} has no CSV files; check the path")
    return {
        file.name.partition(".")[0]: [p for p in post_files.read(file) if p.author not in unseen]
        for file in files
    }
