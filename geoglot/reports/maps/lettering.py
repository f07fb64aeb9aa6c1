"""Puts text of any script on a figure, as text, with the fonts that the machine has."""

from functools import cache
from itertools import groupby
from typing import Any

from matplotlib.font_manager import fontManager
from matplotlib.ft2font import FT2Font
from unidecode import unidecode

from geoglot.reports.wording import one_line

INK, GREY = "#1c2530", "#66727f"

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
    for family, run in groupby(one_line(text), _family_with):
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


def _family_with(character: str) -> str | None:
    return next((name for name in _fonts() if ord(character) in _code_points(name)), None)


@cache
def _fonts() -> dict[str, str]:
    """The file of each family's regular face, the bundled one first."""
    regular = {
        font.name: font.fname
        for font in fontManager.ttflist
        if (font.style, font.weight, font.stretch) == ("normal", 400, "normal")
    }
    others = sorted(name for name in regular if name.startswith(_FALLBACKS))
    return {name: regular[name] for name in (_BUNDLED, *others)}


@cache
def _code_points(family: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(_fonts()[family]).get_charmap())
    except (OSError, RuntimeError):  # matplotlib's list of fonts outlives their files
        return frozenset()
