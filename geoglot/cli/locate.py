"""Say where some texts were written."""

import argparse
import json
import re
import sys
from typing import TYPE_CHECKING

from geoglot.cli.options import add_model, load_locator
from geoglot.errors import GeoglotError
from geoglot.reports.files import check_target, write_file
from geoglot.reports.wording import UNANSWERED, country_name, how_often, km, one_line, percent

if TYPE_CHECKING:
    from geoglot.pipeline.inference.explain import Word
    from geoglot.reports.answer import Answer

_MOST_MAPS = 12
_FEW_TEXTS = 4  # for which building graphs would take longer than it saves
_COUNTRIES_SHOWN, _WORDS_SHOWN = 3, 5
_LEAST_SHOWN = 0.005
_BAR_CELLS = 20
_BLOCKS = " ▏▎▍▌▋▊▉█"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("texts", nargs="+", metavar="TEXT")
    add_model(parser)
    parser.add_argument("--language", metavar="CODE", help="the label that `lang` models read")
    parser.add_argument("--json", action="store_true", help="print a JSON object for each text")
    parser.add_argument("--explain", action="store_true", help="show which words moved the answer")
    parser.add_argument("--map", metavar="FILE.png", help="draw a map, with a panel for each text")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing FILE.png")


def run(args: argparse.Namespace) -> None:
    from geoglot.reports.answer import answer_for

    if args.map is not None:
        check_target(args.map, ".png", args.overwrite)
        if len(args.texts) > _MOST_MAPS:
            raise GeoglotError(f"one map has room for {_MOST_MAPS} texts; give fewer at a time")
    # An argument that is not valid UTF-8 arrives with surrogates, which cannot be printed.
    texts = [text.encode(errors="replace").decode() for text in args.texts]
    locator = load_locator(args)
    locator.predictor.eager = len(texts) <= _FEW_TEXTS and not args.explain
    answers = []
    for number, text in enumerate(texts):
        answer = answer_for(locator, text, args.language, explained=args.explain)
        print(as_json_line(answer) if args.json else "\n" * bool(number) + describe(answer))
        if args.map is not None:
            answers.append(answer)
    if answers:
        from geoglot.reports.maps import Panel, panels_png

        panels = [Panel(each.mixture, each.prediction, each.text, each.level) for each in answers]
        write_file(args.map, panels_png(panels), args.overwrite)


def as_json_line(answer: "Answer") -> str:
    line = json.dumps(answer.as_json(), ensure_ascii=False)
    if _printable(line) != line:
        return json.dumps(answer.as_json())
    # JSON lets these control characters through, and terminals act on some.
    return re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda c: json.dumps(c[0])[1:-1], line)


def describe(answer: "Answer") -> str:
    prediction, rows = answer.prediction, {}
    if prediction.lat is not None:
        rows["near"] = [f"{prediction.place} ({prediction.lat:.2f}, {prediction.lon:.2f})"]
    if prediction.radius_km is not None:
        rows.setdefault("near", [UNANSWERED])
        rows["within"] = [f"{km(prediction.radius_km)}, {how_often(answer.level)}"]
    if prediction.language is not None:
        rows["language"] = [prediction.language]
    rows["country"] = [
        f"{_bar(probability)}  {code} {country_name(code)}"
        for code, probability in list(answer.countries.items())[:_COUNTRIES_SHOWN]
        if probability >= _LEAST_SHOWN or code == prediction.country
    ]
    if answer.explanation is not None:
        strongest = sorted(answer.explanation, key=lambda word: -word.influence)[:_WORDS_SHOWN]
        rows["words"] = [
            f"{_bar(word.influence)}  {one_line(word.word, 24)}  ({_effect(word, answer)})"
            for word in strongest
            if word.influence >= _LEAST_SHOWN
        ] or ["no one word moves the answer"]
    lines = [answer.text]
    for label, values in rows.items():
        lines += [f"  {'' if row else label:10}{value}" for row, value in enumerate(values)]
    return "\n".join(_printable(one_line(line)) for line in lines)


def _effect(word: "Word", answer: "Answer") -> str:
    effects = []
    if word.moved_km is not None:
        effects.append(f"{km(word.moved_km)} away")
    if word.country_probability_without is not None:
        effects.append(f"{answer.prediction.country} {percent(word.country_probability_without)}")
    return f"without it: {', '.join(effects)}"


def _bar(share: float) -> str:
    cells, eighths = divmod(round(share * _BAR_CELLS * 8), 8)
    bar = _BLOCKS[8] * cells + _BLOCKS[eighths].strip()
    if _printable(_BLOCKS) != _BLOCKS:
        bar = "#" * round(share * _BAR_CELLS)
    return f"{bar:{_BAR_CELLS}} {percent(share):>4}"


def _printable(text: str) -> str:
    """With escapes for what standard output's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
