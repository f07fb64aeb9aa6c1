"""A dataset in which each record is all that one author wrote."""

import numpy as np

from geoglot.pipeline.data.authors import labels_of_authors, posts_by_author, sample_of_authors
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.records import example
from geoglot.pipeline.inference.authors import BETWEEN_POSTS
from geoglot.pipeline.model import Pooling

_FEWEST_POSTS = 5
_FEWEST_AUTHORS = 300
_LEAST_SHARE = 0.5  # of the posts; where prolific authors are few, they are mostly robots
_MOST_POSTS = 500
# Authors are few, and those held out decide the radius. They are counted in afterwards.
_VALIDATION_SHARE = 0.3


def author_dataset(dataset: Dataset) -> tuple[Dataset, Pooling] | None:
    """The dataset, and how many posts its authors have.

    None unless most of the posts are by many authors with many posts each.
    """
    records: list[bytes] = []
    sizes: list[int] = []
    posts = posts_used = 0
    for split in ("validation", "train"):
        sample = sample_of_authors(dataset, split)
        groups = posts_by_author(sample["author"].numpy())
        posts += sum(map(len, groups))
        groups = [group for group in groups if len(group) >= _FEWEST_POSTS]
        posts_used += sum(map(len, groups))
        labels, texts = labels_of_authors(sample, groups), sample["text"].numpy()
        for number, group in enumerate(groups):
            text = BETWEEN_POSTS.join(texts[group[:_MOST_POSTS]])
            records.append(example(text=text, rows=b"", **{x: labels[x][number] for x in labels}))
            sizes.append(min(len(group), _MOST_POSTS))
    if len(sizes) < _FEWEST_AUTHORS or posts_used < _LEAST_SHARE * posts:
        return None
    held_out = round(len(records) * _VALIDATION_SHARE)
    fewest, most = np.quantile(sizes, [0.02, 0.98])
    return (
        dataset.with_records(validation=records[:held_out], train=records[held_out:]),
        Pooling(fewest_posts=int(fewest), posts_a_text=int(most)),
    )
