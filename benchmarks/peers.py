"""fastText and a linear SVR, on the same files as geoglot.

    python -m benchmarks.peers DATA [--only NAME...]

Each is tuned on a tenth of the training authors, then trained on them all. Needs `fasttext-wheel`.
"""

import argparse
import itertools
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import fasttext
import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GroupShuffleSplit
from sklearn.multioutput import MultiOutputRegressor
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVR

from benchmarks.corpora import Corpus, corpora
from benchmarks.tables import print_table
from geoglot.earth.sphere import distance_km, to_degrees, to_vectors
from geoglot.pipeline.inputs import find_sources
from geoglot.posts import Post, ReadOptions, Tally, read_posts
from geoglot.posts.authors import gathered

Places = NDArray[np.float64]  # [posts, 2]: latitude and longitude


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+")
    args = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    rows = []
    for corpus in corpora(args.data, args.only):
        train, dev = documents(corpus, corpus.train), documents(corpus, corpus.dev)
        cells = [(8, 0), (16, 0), (16, 5)] if corpus.by_author else [(16, 5), (32, 5)]
        epochs = (25, 50) if corpus.by_author else (5, 15)
        for name, peer, choices in (
            ("fastText", fast_text, [(*a, b) for a, b in itertools.product(cells, epochs)]),
            ("Linear SVR", linear_svr, [(0.15,), (0.5,)]),
        ):
            best = tuned(peer, choices, train)
            started = time.perf_counter()
            km = errors(peer(train, dev, *best), dev)
            seconds = time.perf_counter() - started
            figures = f"{np.median(km):,.1f}", f"{km.mean():,.1f}", f"{seconds:.0f}"
            rows.append([corpus.name, name, best, *figures])
        if any(post.country for post in dev):
            countries = [post.country for post in train]
            guesses = labels_by(trained_fast_text(train, countries, longest=5, epochs=15), dev)
            right = [
                x == post.country for x, post in zip(guesses, dev, strict=True) if post.country
            ]
            print(f"fastText names the country for {np.mean(right):.1%} of {corpus.name}")
    print_table("Peers", ["Set", "Peer", "Settings", "Median km", "Mean km", "Seconds"], rows)


def documents(corpus: Corpus, path: Path) -> list[Post]:
    posts = read_posts(find_sources(path), ReadOptions(), Tally())
    located = [post for post in posts if post.lat is not None]
    if not corpus.by_author:
        return located
    return [
        Post(" ".join(post.text for post in own), lat=author.lat, lon=author.lon)
        for author, own in gathered(located)
    ]


def tuned(peer: Callable[..., Places], choices: list[tuple], posts: list[Post]) -> tuple:
    authors = [post.author or post.text for post in posts]
    split = GroupShuffleSplit(1, test_size=0.1, random_state=0).split(posts, groups=authors)
    train, held_out = ([posts[at] for at in part] for part in next(split))

    def cost(choice: tuple) -> float:
        km = errors(peer(train, held_out, *choice), held_out)
        return float(np.median(km) * km.mean())

    return min(choices, key=cost)


def fast_text(train: list[Post], test: list[Post], cells: int, longest: int, epochs: int) -> Places:
    return fast_text_locator(train, cells, longest, epochs)(test)


def fast_text_locator(
    train: list[Post], cells: int, longest: int, epochs: int, threads: int = 1
) -> Callable[[list[Post]], Places]:
    """A classifier over k-means cells, with character n-grams from 2 to `longest`."""
    points = to_vectors(*places(train).T)
    labels = KMeans(cells, n_init=1, random_state=0).fit_predict(points)
    medians = np.stack([np.median(points[labels == cell], axis=0) for cell in range(cells)])
    model = trained_fast_text(train, labels, longest, epochs, threads)
    return lambda test: np.stack(to_degrees(medians[[*map(int, labels_by(model, test))]]), axis=1)


def labels_by(model: fasttext.FastText._FastText, posts: list[Post]) -> list[str]:
    guesses, _ = model.predict([*map(line, posts)])
    return [guess[0].removeprefix("__label__") for guess in guesses]


def trained_fast_text(
    posts: list[Post], labels: Sequence[object], longest: int, epochs: int, threads: int = 1
) -> fasttext.FastText._FastText:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        for at in np.random.default_rng(0).permutation(len(posts)):
            print(f"__label__{labels[at]} {line(posts[at])}", file=file)
        file.flush()
        sizes = {"dim": 32, "minn": min(longest, 2), "maxn": longest}
        return fasttext.train_supervised(
            file.name, **sizes, epoch=epochs, lr=0.5, thread=threads, verbose=0
        )


def linear_svr(train: list[Post], test: list[Post], strength: float) -> Places:
    """Regresses latitude and longitude on TF-IDF over character 2- to 5-grams and words."""
    features = make_union(
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True),
        TfidfVectorizer(sublinear_tf=True),
    )
    targets = places(train)
    middle, spread = np.median(targets, axis=0), targets.std(axis=0)
    model = MultiOutputRegressor(LinearSVR(C=strength, max_iter=100, random_state=0))
    model.fit(features.fit_transform([*map(line, train)]), (targets - middle) / spread)
    return model.predict(features.transform([*map(line, test)])) * spread + middle


def line(post: Post) -> str:
    return " ".join(post.text.lower().split())


def places(posts: list[Post]) -> Places:
    return np.array([(post.lat, post.lon) for post in posts])


def errors(guesses: Places, posts: list[Post]) -> NDArray[np.float64]:
    return distance_km(*guesses.T, *places(posts).T)


if __name__ == "__main__":
    main()
