"""Say where some texts were written."""

import argparse
import dataclasses
import json

from geoglot.cli.options import add_model, load_locator
from geoglot.prediction import Prediction


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("texts", nargs="+", metavar="TEXT")
    add_model(parser)
    parser.add_argument("--language", metavar="CODE", help="the label that `lang` models read")
    parser.add_argument("--json", action="store_true", help="print a JSON object for each text")


def run(args: argparse.Namespace) -> None:
    # An argument that is not valid UTF-8 arrives with surrogates, which cannot be printed.
    texts = [text.encode(errors="replace").decode() for text in args.texts]
    predictions = load_locator(args).locate_many(texts, [args.language] * len(texts))
    for text, prediction in zip(texts, predictions, strict=True):
        if args.json:
            fields = {"id": None, "text": text, **dataclasses.asdict(prediction)}
            print(json.dumps(fields, ensure_ascii=False))
        else:
            print(describe(text, prediction))


def describe(text: str, prediction: Prediction) -> str:
    lines = [text]
    if prediction.lat is not None:
        lines.append(f"  near      {prediction.place} ({prediction.lat:.2f}, {prediction.lon:.2f})")
    if prediction.radius_km is not None:
        lines.append(f"  within    {prediction.radius_km:,.0f} km, 9 times in 10")
    if prediction.country is not None:
        lines.append(f"  country   {prediction.country} ({prediction.country_probability:.0%})")
    if prediction.language is not None:
        lines.append(f"  language  {prediction.language}")
    return "\n".join(lines)
