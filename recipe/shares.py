"""How much of each kind of post the corpus has. Training has no weights: counts are the weights."""

from collections.abc import Mapping
from dataclasses import dataclass, field

# The most posts that a source gives for one country and language. A (source, language) key wins.
# English, Portuguese, Spanish and Arabic span many countries, and there a source's size would
# move the prior that the tweets give.
EXTRA_CAPS: dict[str | tuple[str, str], int] = {
    "african": 800,
    ("african", "ar"): 350,
    ("african", "pcm"): 400,
    ("african", "pt"): 150,
    "geotagged-tweets": 2000,
    "hebrew": 1000,
    "korean": 3000,
    "levantine": 200,
    "news-varieties": 500,
    ("news-varieties", "es"): 100,
    ("news-varieties", "pt"): 150,
    "norwegian": 600,
    "reddit-2013": 500,
    ("reddit-2013", "de"): 2000,
    ("reddit-2013", "fr"): 1000,
    ("reddit-2013", "it"): 1000,
    ("reddit-2013", "en"): 4000,
    ("reddit-2013", "es"): 300,
    "reddit-2020": 300,
    ("reddit-2020", "fr"): 1000,
    ("reddit-2020", "nl"): 1000,
    ("reddit-2020", "en"): 1000,
    "thai": 2000,
}


@dataclass(frozen=True)
class Shares:
    held_out: float = 0.1
    """The share of the tweets' authors who are kept for validation and calibration."""
    held_out_other_years: float = 0.0
    """Likewise of the extra tweets' authors. A trial is scored on them."""
    tweet_copies: float = 6.0
    hour_correction: float = 0.25
    """0 keeps the countries' shares of the tweets' one hour, and 1 gives those of a whole day."""

    extra_caps: Mapping[str | tuple[str, str], int] = field(default_factory=EXTRA_CAPS.copy)
    extra_posts_per_author: int = 3
    forum_posts_per_tweet: float = 0.25
    """A forum's English posts are also capped at this many for each English tweet from there."""

    phrase_speakers: int = 1_000_000
    """Languages with fewer speakers get phrases only if they are a country's main one."""
    phrase_posts: float = 110.0
    """A language with too few tweets is topped up to this times (millions of speakers) ** 0.7."""
    most_phrase_posts: int = 3500
    fewest_phrase_posts: int = 250
    garbled_posts: float = 0.4
    """Posts that are fitted to, for each of those, which are counted."""

    name_speakers: int = 6_000_000
    """Languages with this many speakers give their names for countries and time zones' cities."""
    name_votes: float = 1.0
    """Scales how often each name is counted."""
    fewest_name_votes: int = 2
    name_posts: float = 0.5
    """Scales how often each name is shown in use."""
    obscure_name_posts: float = 3.0
    """So many of a name's posts are hardly shown. Real posts then say how far to trust it."""
    with_country: float = 0.25
    """The share of cities' names in use that have their country or state after them."""
    city_population: int = 40_000
    """Smaller cities are left out."""
    exonym_population: int = 1_000_000
    """Smaller cities have only the alternate names that are in their country's scripts."""
    spliced: float = 0.75
    """The share of names that stand among other words, and not alone."""
