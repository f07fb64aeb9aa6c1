"""Hindi in Latin letters, as it is often typed, from CLDR's phrases in Devanagari."""

import re

from unidecode import unidecode

_CONSONANT = "[\u0915-\u0939]"
_VOWEL_SIGN = "[\u093e-\u094c]"
_NUKTA = "\u093c"
# A consonant with no sign carries an a, but not at a word's end, nor between two full syllables.
_BARE = re.compile(f"(?<={_CONSONANT})(?=[\u0901\u0902]|{_CONSONANT})")
_SILENT = re.compile(f"(?:(?<={_VOWEL_SIGN})|(?<=a))({_CONSONANT})a(?={_CONSONANT}{_VOWEL_SIGN})")
_DOUBLED_VOWEL = re.compile(r"([aiu])\1+")


def romanised(text: str) -> str:
    spelled = _SILENT.sub(r"\1", _BARE.sub("a", text.replace(_NUKTA, "")))
    # Unidecode doubles the letters of long vowels and of retroflex consonants.
    latin = unidecode(spelled).lower().replace("tt", "t").replace("dd", "d").replace("nn", "n")
    return _DOUBLED_VOWEL.sub(r"\1", re.sub("c(?!h)", "ch", latin))
