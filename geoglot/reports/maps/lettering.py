"""Puts text of any script on a figure, as text, with the fonts that the machine has."""

import unicodedata
from functools import cache
from itertools import groupby
from typing import Any

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from unidecode import unidecode

from geoglot.reports.wording import one_line

INK, GREY = "#1c2530", "#66727f"

_SKIN_TONES = "🏻🏼🏽🏾🏿"
_BUNDLED = "DejaVu Sans"
# How the families with other scripts begin, on Linux, macOS and Windows.
_FALLBACKS = (
    *("Noto Sans", "Droid Sans Fallback", "WenQuanYi", "Lohit"),
    *("Arial Unicode", "Hiragino Sans", "PingFang", "Apple SD Gothic"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
)


def lettering(text: str, size: float, colour: str = INK) -> dict[str, Any]:
    """Arguments for matplotlib's `text`. What no font has is transliterated, in brackets."""
    pieces, families = [], [_BUNDLED]
    for family, run in groupby(_letters(one_line(text)), _family_with):
        characters = "".join(run)
        if family is not None:
            pieces.append(characters)
            families.append(family)
        elif latin := one_line(unidecode(characters)).strip():
            pieces.append(f"[{latin}]")
    return {
        "s": "".join(pieces).replace("] [", " "),
        "fontfamily": list(dict.fromkeys(families)),
        "fontsize": size,
        "color": colour,
        "parse_math": False,
        "usetex": False,
    }


def _letters(text: str) -> list[str]:
    """Each with its marks. They are shaped together, so a mark that its font lacks is dropped."""
    letters: list[str] = []
    for character in text:
        joins = unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")
        if not (letters and (joins or character in _SKIN_TONES)):
            letters.append(character)
        elif _family_with(letters[-1] + character) or not _family_with(letters[-1]):
            letters[-1] += character
    return letters


def _family_with(letter: str) -> str | None:
    needed = set(map(ord, letter))
    return next((name for name in _families() if needed <= _code_points(name)), None)


@cache
def _families() -> list[str]:
    """Those with a regular face, the bundled one first."""
    regular = {
        font.name
        for font in fontManager.ttflist
        if (font.style, font.weight, font.stretch) == ("normal", 400, "normal")
    }
    return [_BUNDLED, *sorted(name for name in regular if name.startswith(_FALLBACKS))]


@cache
def _code_points(family: str) -> frozenset[int]:
    """Of the file that matplotlib will use: several may have one family's name."""
    try:
        file = findfont(FontProperties(family=[family]), fallback_to_default=False)
        return frozenset(get_font(file).get_charmap())
    except (OSError, RuntimeError, ValueError):  # Its list of fonts outlives their files.
        return frozenset()
