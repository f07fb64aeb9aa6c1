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
from recipe.lexicon import Lexicon
from recipe.name_posts import Carriers, name_posts, name_votes, unambiguous
from recipe.phrases import phrase_posts
from recipe.place_names import place_names
from recipe.shares import Shares
from recipe.tweets import hold_out, mention_share, with_mentions


@dataclass(frozen=True)
class Corpus:
    """
    Attributes:
        parts: `tweets`, `phrases`, `names`, and one for each extra source.
        name_votes: Counted into the table, and not fitted to.
    """

    parts: dict[str, list[Post]]
    name_votes: list[Post]
    held_out: list[Post]

    @property
    def extras(self) -> list[Post]:
        others = ("tweets", "phrases", "names")
        return [post for name, posts in self.parts.items() if name not in others for post in posts]

    def write(self, work: Path) -> tuple[Path, Path, Path]:
        """Returns the folder of the parts, and the files of the names' votes and held-out tweets."""
        folder, votes, held_out = work / "corpus", work / "votes.jsonl", work / "held-out.jsonl"
        # A part left by another run would be trained on.
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for name, posts in self.parts.items():
            post_files.write(folder / f"{name}.jsonl", posts)
            log.info(f"{len(posts):>9,} {name}")
        post_files.write(votes, self.name_votes)
        post_files.write(held_out, self.held_out)
        log.info(f"{len(self.name_votes):>9,} votes for names; {len(self.held_out):,} held out")
        return folder, votes, held_out


def build_corpus(data: Path, cldr: Path, shares: Shares, seed: int) -> Corpus:
    def chance(part: str) -> Random:
        """Each part has its own stream, so a change to one leaves the others' draws alone."""
        return Random(f"{seed} {part}")

    tweets, held_out = hold_out(post_files.read(data / "world" / "train"), shares.held_out)
    unseen = {tweet.author for tweet in held_out} - {None}
    files = sorted((data / "world-extra").glob("*.csv*"))
    if not files:
        raise GeoglotError(f"{data / 'world-extra'} has no CSV files; check the path")
    sources = {
        file.name.partition(".")[0]: [p for p in post_files.read(file) if p.author not in unseen]
        for file in files
    }
    extras = Extras(tweets, shares)
    added = {name: list(extras.select(name, own, chance(name))) for name, own in sources.items()}
    real = tweets + [post for posts in added.values() for post in posts]

    added["phrases"] = phrase_posts(cldr, real, shares, chance("phrases"))
    names = place_names(shares)
    carriers = Carriers(real + added["phrases"], names)
    # Posts beyond the caps still show which names are ordinary words.
    lexicon = Lexicon(sum(sources.values(), tweets + added["phrases"]))
    names = list(unambiguous(names, lexicon))
    added["names"] = list(name_posts(names, carriers, shares, chance("names")))
    votes = list(name_votes(names, shares, chance("votes")))

    share = mention_share(tweets)
    parts = {
        name: list(with_mentions(posts, share, chance(f"{name} mentions")))
        for name, posts in added.items()
    }
    return Corpus({"tweets": tweets * shares.tweet_copies, **parts}, votes, held_out)
