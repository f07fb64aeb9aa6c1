"""A dataset in which each record is all that one author wrote."""

from dataclasses import dataclass

import msgspec
import numpy as np
import tensorflow as tf

from geoglot.pipeline.data.authors import labels_of_authors, posts_by_author, sample_of_authors
from geoglot.pipeline.data.dataset import Dataset, Split
from geoglot.pipeline.data.records import example
from geoglot.pipeline.inference.authors import BETWEEN_POSTS
from geoglot.pipeline.model import Pooling

_FEWEST_POSTS = 5
_FEWEST_AUTHORS = 300
_LEAST_SHARE = 0.5  # of the posts; where prolific authors are few, they are mostly robots
_MOST_POSTS = 500
# Authors are few, and those held out decide the radius. They are counted in afterwards.
_VALIDATION_SHARE = 0.3


@dataclass(frozen=True)
class AuthorDataset(Dataset):
    """It lives in memory. `pooling` says how many posts the authors in it have."""

    records: dict[Split, list[bytes]]
    pooling: Pooling

    @classmethod
    def of(cls, dataset: Dataset) -> "AuthorDataset | None":
        """None unless most of the posts are by many authors with many posts each."""
        records: list[bytes] = []
        sizes: list[int] = []
        posts = 0
        for split in ("validation", "train"):
            sample = sample_of_authors(dataset, split)
            groups = posts_by_author(sample["author"].numpy())
            posts += sum(map(len, groups))
            groups = [group[:_MOST_POSTS] for group in groups if len(group) >= _FEWEST_POSTS]
            labels, texts = labels_of_authors(sample, groups), sample["text"].numpy()
            for number, group in enumerate(groups):
                fields = {name: labels[name][number] for name in labels}
                text = BETWEEN_POSTS.join(texts[group])
                records.append(example(text=text, rows=b"", **fields))
            sizes += map(len, groups)
        if len(sizes) < _FEWEST_AUTHORS or sum(sizes) < _LEAST_SHARE * posts:
            return None
        held_out = max(round(len(records) * _VALIDATION_SHARE), 1)
        fewest, most = np.quantile(sizes, [0.02, 0.98])
        return cls(
            dataset.folder,
            msgspec.structs.replace(dataset.manifest, written=len(records)),
            {"validation": records[:held_out], "train": records[held_out:]},
            Pooling(fewest_posts=int(fewest), posts_a_text=int(most)),
        )

    def posts(self, split: Split) -> int:
        return len(self.records[split])

    def serialized(self, split: Split, seed: int | None = None) -> tf.data.Dataset:
        return tf.data.Dataset.from_tensor_slices(self.records[split])
