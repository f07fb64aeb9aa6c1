"""What each idea in the default architecture is worth, by training without it.

    python -m benchmarks.ablation DATA --work FOLDER [--only NAME...]

A fifth of the training authors is set aside for the scores, so the dev files stay unseen.
"""

import argparse
import dataclasses
import sys
from pathlib import Path

import msgspec

import geoglot
from benchmarks.corpora import Corpus, corpora
from benchmarks.tables import print_table
from geoglot.cli.noise import set_up_logging
from geoglot.pipeline.data.authors import fingerprints
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.records import parse
from geoglot.pipeline.inference.locator import Locator
from geoglot.pipeline.model import Model

WITHOUT = {
    "Character n-grams": {"longest_ngram": 0},
    "Words": {"words": False},
    "Transliteration of words": {"transliterate": False},
    "Words that one author used": {"word_authors": 2},
    "Learned trust": {"trust_units": 0},
    "The hidden layer": {"hidden_units": 0},
    "Country and language codes": {"country_width": 0, "language_width": 0},
    "Weight averaging": {"average_weights": False},
    "Counting the validation posts": {"count_validation": False},
}
EVERYTHING = "Nothing"
FIELDS = ("text", "country", "lat", "lon", "author")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--only", nargs="+")
    args = parser.parse_args()
    set_up_logging(verbose=False)
    columns = {each.name: column(each, args.work) for each in corpora(args.data, args.only)}
    ideas = dict.fromkeys(idea for cells in columns.values() for idea in cells)
    rows = [[idea, *(cells.get(idea, "") for cells in columns.values())] for idea in ideas]
    title = "Median km by the `median` rule / mean km by the `mean` rule"
    print_table(title, ["Without", *columns], rows)


def column(corpus: Corpus, work: Path) -> dict[str, str]:
    folder = work / corpus.name
    test = folder / "test.jsonl"
    dataset = without_a_fifth(
        geoglot.prepare(corpus.train, folder / "dataset", overwrite=True), test
    )
    cells = {}

    def trained(settings: dict[str, object]) -> Model:
        out = folder / "model"
        return Model.load(geoglot.train(dataset, out, overwrite=True, progress=False, **settings))

    def score(idea: str, model: Model, rules: tuple[str, str] = ("median", "mean")) -> None:
        median, mean = (
            geoglot.evaluate(test, Locator(model, rule), by_author=corpus.by_author)
            for rule in rules
        )
        cells[idea] = f"{median.median_km:,.1f} / {mean.mean_km:,.1f}"
        if median.country_accuracy is not None:
            cells[idea] += f" / {median.country_accuracy:.1%}"
        print(corpus.name, idea, cells[idea], file=sys.stderr)

    score(EVERYTHING, whole := trained({}))
    score("The two rules, taking the density's maximum", whole, ("likelihood", "likelihood"))
    if corpus.by_author:
        score("The model of whole authors", dataclasses.replace(whole, author_model=None))
        return cells
    for idea, settings in WITHOUT.items():
        if dataset.manifest.countries or "country_width" not in settings:
            score(idea, trained(settings))
    return cells


def without_a_fifth(dataset: Dataset, test: Path) -> Dataset:
    """Writes that fifth of the authors to `test`, as a post file."""
    kept, rows = {}, []
    for split in ("train", "validation"):
        serialized = dataset.serialized(split).batch(dataset.posts(split)).get_single_element()
        is_test = fingerprints(serialized) % 5 == 0
        kept[split], records = serialized[~is_test].numpy(), parse(serialized[is_test])
        columns = (records[name].numpy().tolist() for name in FIELDS)
        for text, country, lat, lon, author in zip(*columns, strict=True):
            values = text.decode(), country.decode(), lat, lon, str(author) if author else None
            rows.append(dict(zip(FIELDS, values, strict=True)))
    test.write_bytes(msgspec.json.Encoder().encode_lines(rows))
    return dataset.with_records(**kept)


if __name__ == "__main__":
    main()
