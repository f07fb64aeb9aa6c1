import json

import numpy as np
import pytest
import tensorflow as tf

import geoglot
from geoglot.pipeline.model import Model
from geoglot.pipeline.training.batches import Batcher
from geoglot.pipeline.training.learner import Learner
from geoglot.pipeline.training.start import new_model
from tests.tiny import TINY


def learner(model):
    return Learner(model, tf.distribute.get_strategy(), "float32")


def test_a_missing_label_or_a_continent_wide_box_has_no_weight(tmp_path):
    def boxed(text, degrees):
        corners = [[10, 10], [10 + degrees, 10], [10 + degrees, 10 + degrees], [10, 10 + degrees]]
        place = {
            "country_code": "TD",
            "bounding_box": {"type": "Polygon", "coordinates": [corners]},
        }
        return {"id_str": text, "text": text, "user": {"id_str": "1"}, "place": place}

    posts = [
        {"text": "a", "lat": 5.5, "lon": 6.5, "lang": "en"},
        {"text": "bb", "country": "FR"},
        boxed("ccc", 1),
        boxed("dddd", 40),
    ]
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, posts)))
    dataset = geoglot.prepare(tmp_path / "posts.jsonl", tmp_path / "dataset", validation_share=0)
    model = new_model("unicodecnn-small", TINY["unicodecnn-small"], dataset, seed=0)
    ((rows, _, weights),) = (
        Batcher(learner(model), dataset, 4).one_pass("train", 4).as_numpy_iterator()
    )
    order = (rows != 0).sum(axis=1).argsort()
    assert {name: each[order].tolist() for name, each in weights.items()} == {
        "location": [1, 0, 1, 0],
        "country": [0, 1, 1, 1],
        "language": [1, 0, 0, 0],
    }


def test_each_pass_has_every_post_in_a_new_order_and_a_seed_repeats(dataset):
    model = new_model("lang", {"components": 4}, dataset, seed=0)
    batches = Batcher(learner(model), dataset, dataset.posts("train")).endless(seed=0).take(2)
    first, second, again, _ = (
        targets["location"][:, 0].tolist()
        for _ in range(2)
        for _, targets, _ in batches.as_numpy_iterator()
    )
    assert first == again != second
    assert sorted(first) == sorted(second)


@pytest.mark.parametrize("name", ["lang", "bilstm-quantile"])
def test_batches_from_a_later_step_are_those_that_would_have_come(name, trained, dataset):
    batcher = Batcher(learner(Model.load(trained(name))), dataset, 16)
    late, whole = batcher.endless(1, first_step=237), batcher.endless(1).skip(237)
    for (ours, *_), (theirs, *_) in zip(late.take(40), whole.take(40), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_skipping_passes_over_whole_groups_of_shards(tweets, tmp_path):
    dataset = geoglot.prepare(tweets, tmp_path, shards=40, validation_share=0)
    whole = list(dataset.serialized("train", 1).as_numpy_iterator())
    assert len(set(whole)) == dataset.posts("train")
    for skip in (3, 1000, len(whole) - 1, len(whole)):
        assert list(dataset.serialized("train", 1, skip).as_numpy_iterator()) == whole[skip:]
