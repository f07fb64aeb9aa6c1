"""Removes from the extra sources' texts what would teach the source and not the place."""

import html
import re
from random import Random

from recipe.tweets import MENTION

_TWEET_LENGTH = 140
_LINK = re.compile(r"https?://[!-~]*")
# Long numbers were masked with zeros.
_MASKED_NUMBER = re.compile(r"(?<![\w.,])0{3,}(?:[ -]0{2,})*\b")
_SPACED_PUNCTUATION = re.compile(r" +(?=[.,!?:;)]+(?: |$))|(?<=\() +")
_BOTS = re.compile(
    r"#(?:hiring|jobs?|careerarc|nowplaying)\b|\b(?:hiring|this job|latest (?:\S+ )?(?:job|opening)"
    r"|recommend anyone|work in #|link in our bio|current weather|humidity|hpa|utc|udp|tcp)\b"
    r"|[0-9a-f]{24}",
    re.IGNORECASE,
)
_FORUM = r"(?i)\(?\bx-?post(?:ed)?(?: from)?|/?\b[ru]/\w+\)?|\[[^]]{0,12}\]|\b(?:sub)?reddit\w*"
_BOILERPLATE = {
    "african": re.compile(r"\[+\w*(?:HOTO|FOTO)\]+|^RT\b:?"),
    "geotagged-tweets": re.compile(
        r"^(?:I'm at|Just posted a \w+|Acab\w+ de publicar \w+ \w+|Drinking an?)\s|\((?:@|at) |\bw/"
    ),
    "hebrew": re.compile(r'"'),
    "news-varieties": re.compile(r"\[[^]]*\]|#NE#"),
    "reddit-2013": re.compile(_FORUM),
    "reddit-2020": re.compile(_FORUM),
}


def clean(text: str, source: str, chance: Random) -> str:
    """No longer than most tweets. Empty if a program wrote it, or nothing is left."""
    if source == "geotagged-tweets" and _BOTS.search(text):
        return ""
    text = html.unescape(text)
    for pattern in (_LINK, MENTION, _MASKED_NUMBER, _BOILERPLATE.get(source)):
        text = pattern.sub(" ", text) if pattern else text
    text = " ".join(text.split())
    if source == "hebrew":
        text = _SPACED_PUNCTUATION.sub("", text)
    if source == "african" and text.islower() and chance.random() < 0.5:
        # Some of its languages were put in lower case.
        text = text[0].upper() + text[1:]
    return excerpt(text, _TWEET_LENGTH, chance) if any(map(str.isalpha, text)) else ""


def excerpt(text: str, length: int, chance: Random) -> str:
    """A random stretch of at most `length` characters, in whole words if it has any."""
    if len(text) <= length:
        return text
    start = chance.randrange(len(text) - length + 1)
    whole_words = f" {text} "[start : start + length + 2].split(" ")[1:-1]
    return " ".join(whole_words) or text[start : start + length]
