"""An invented data folder and CLDR folder, in the forms of the real ones."""

import csv
import json

import pytest


@pytest.fixture(scope="session")
def cldr(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cldr")
    (folder / "annotations").mkdir()
    for locale, keywords in {
        "en": ["borrowed"],
        "sw": ["borrowed", *(f"neno{number} | jina{number}" for number in range(60))],
        "fi": ["liian | vähän"],
    }.items():
        body = "".join(f"<annotation>{each}</annotation>" for each in keywords)
        (folder / "annotations" / f"{locale}.xml").write_text(f"<ldml>{body}</ldml>", "utf-8")
    return folder


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """Each author's texts have a word that no one else uses: `only` and their name."""
    folder = tmp_path_factory.mktemp("data")
    (folder / "world" / "train").mkdir(parents=True)
    (folder / "world-extra").mkdir()
    place = {"lat": 41.88, "lon": -87.63, "country": "US", "lang": "en"}
    tweets = [
        {"text": f"{opening} a nice day only{number}x", "author": f"{number}x", **place}
        for number in range(200)
        for opening in ("have", "@someone what")
    ]
    (folder / "world" / "train" / "part-0.jsonl").write_text("\n".join(map(json.dumps, tweets)))
    with (folder / "world-extra" / "geotagged-tweets.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, tweets[0])
        writer.writeheader()
        writer.writerows(tweets[::2])
    return folder
