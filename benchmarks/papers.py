"""Rebuilds the tables of both papers, with their reported figures beside geoglot's.

    python -m benchmarks.papers DATA --work FOLDER [--only NAME...]

DATA has `world/train`, `world/dev.jsonl.gz`, and `train.tsv` and `dev.tsv` in `ch` and `bcms`.
Models are kept in FOLDER, and one that is already there is scored without being trained again.
"""

import argparse
import csv
from pathlib import Path

import geoglot
from benchmarks.tables import print_table
from geoglot.cli.noise import set_up_logging
from geoglot.earth.cities import cities
from geoglot.pipeline.evaluation.evaluate import Evaluation
from geoglot.pipeline.evaluation.scores import THRESHOLDS_KM

# The paper tunes its baselines by random search. The larger networks get an hour each at most.
SEARCH = {"trials": 20, "epochs": 5, "batch_size": 600, "average_weights": False}
WORLD = {
    "lang": SEARCH,
    "lang-bow": SEARCH,
    "unicodecnn-small": {},
    "unicodecnn-large": {"minutes": 60},
    "unicodecnn-huge": {"minutes": 60},
}
VARDIAL = ("ch", "bcms")
CANDIDATE_CITIES = 3000

# Izbicki et al. 2019, Table 2: mean km, accuracy at each threshold, country accuracy.
TABLE_2 = {
    "lang": (2716, 0.125, 0.169, 0.347, 0.456, 0.632, 0.704, 0.635),
    "lang-bow": (2151, 0.187, 0.257, 0.465, 0.577, 0.711, 0.762, 0.719),
    "unicodecnn-small": (1946, 0.181, 0.246, 0.468, 0.587, 0.741, 0.797, 0.737),
    "unicodecnn-large": (1827, 0.192, 0.261, 0.487, 0.608, 0.758, 0.812, 0.752),
    "unicodecnn-huge": (1783, 0.196, 0.267, 0.494, 0.614, 0.765, 0.818, 0.757),
}
# Table 3: each language's share of the paper's posts.
TABLE_3_SHARES = {
    **{"en": 0.425, "pt": 0.139, "es": 0.102, "und": 0.074, "ja": 0.060},
    **{"ar": 0.030, "tr": 0.029, "id": 0.025, "tl": 0.024},
}
# Table 4, on WNUT 2016: city accuracy, median km, mean km.
TABLE_4 = {
    "lang": (0.041, 2678, 3610),
    "lang-bow": (0.071, 1711, 3292),
    "unicodecnn-small": (0.119, 1621, 3141),
    "unicodecnn-large": (0.131, 1562, 2898),
    "unicodecnn-huge": (0.133, 1533, 2802),
}
# The BiLSTM paper, Tables 1, 5 and 6: training posts, median km, mean km.
BILSTM = {"ch": (22_600, 27.31, 33.20), "bcms": (320_042, 85.70, 112.65)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=[*WORLD, *VARDIAL], default=[*WORLD, *VARDIAL])
    args = parser.parse_args()
    set_up_logging(verbose=False)
    args.work.mkdir(parents=True, exist_ok=True)
    if names := [name for name in WORLD if name in args.only]:
        first_paper(args.data / "world", args.work, names)
    if names := [name for name in VARDIAL if name in args.only]:
        second_paper(args.data, args.work, names)


def trained(posts: Path, out: Path, **options: object) -> Path:
    if not (out / "manifest.json").exists():
        geoglot.train(posts, out, **options)
    return out


def first_paper(world: Path, work: Path, names: list[str]) -> None:
    candidates = work / "cities.csv"
    with candidates.open("w", encoding="utf-8", newline="") as file:
        rows = [(city.name, city.lat, city.lon) for city in cities()[:CANDIDATE_CITIES]]
        csv.writer(file).writerows([("name", "lat", "lon"), *rows])

    peaks: dict[str, Evaluation] = {}
    others = []
    for name in names:
        model = trained(world / "train", work / name, architecture=name, **WORLD[name])
        locators = [geoglot.load(model, optimize=rule) for rule in ("likelihood", "median", "mean")]
        peaks[name], median, mean = (
            geoglot.evaluate(world / "dev.jsonl.gz", locator, cities=candidates)
            for locator in locators
        )
        record = locators[0].model.manifest.training
        figures = f"{median.median_km:,.0f}", f"{mean.mean_km:,.0f}"
        others.append([name, *figures, f"{record['passes']:.1f}", f"{record['seconds']:,}"])

    def row(name: str, mean_km: float, *shares: float) -> list[str]:
        return [name, f"{mean_km:,.0f}", *(f"{share:.3f}" for share in shares)]

    table_2 = []
    for name, ours in peaks.items():
        table_2.append(
            row(name, ours.mean_km, *ours.accuracy_at_km.values(), ours.country_accuracy)
        )
        table_2.append(row("*reported*", *TABLE_2[name]))
    header = ["Model", "Mean km", *(f"@{km}" for km in THRESHOLDS_KM), "Country"]
    print_table("Table 2, at the density's maximum", header, table_2)

    header = ["Model", "Median km, `median`", "Mean km, `mean`", "Passes", "Seconds"]
    print_table("The same models under the other rules", header, others)

    table_3 = []
    for language, reported_share in TABLE_3_SHARES.items():
        scores = [ours.by_language[language] for ours in peaks.values()]
        cells = [f"{each.mean_km:,.0f} / {each.country_accuracy:.2f}" for each in scores]
        share = scores[0].posts / peaks[names[0]].posts
        table_3.append([language, f"{share:.3f}", f"{reported_share:.3f}", *cells])
    header = ["Language", "Share", "*Reported share*", *names]
    print_table("Table 3, mean km / country accuracy", header, table_3)

    def city_cells(accuracy: float, median_km: float, mean_km: float) -> str:
        return f"{accuracy:.3f} / {median_km:,.0f} / {mean_km:,.0f}"

    table_4 = [
        [
            name,
            city_cells(ours.cities.accuracy, ours.cities.median_km, ours.cities.mean_km),
            city_cells(*TABLE_4[name]),
        ]
        for name, ours in peaks.items()
    ]
    header = ["Model", f"{CANDIDATE_CITIES:,} largest cities", "*Reported, WNUT 2016*"]
    print_table("Table 4, city accuracy / median km / mean km", header, table_4)


def second_paper(data: Path, work: Path, names: list[str]) -> None:
    rows = []
    for name in names:
        model = trained(data / name / "train.tsv", work / name, architecture="bilstm-quantile")
        locator = geoglot.load(model)
        ours, record = (
            geoglot.evaluate(data / name / "dev.tsv", locator),
            locator.model.manifest.training,
        )
        posts = record["posts"] + record["validation_posts"]
        rows.append(
            [name, f"{posts:,}", f"{ours.median_km:.2f}", f"{ours.mean_km:.2f}", record["seconds"]]
        )
        posts, median_km, mean_km = BILSTM[name]
        rows.append(["*reported*", f"{posts:,}", f"{median_km:.2f}", f"{mean_km:.2f}", ""])
    print_table("`bilstm-quantile`", ["Data", "Posts", "Median km", "Mean km", "Seconds"], rows)


if __name__ == "__main__":
    main()
