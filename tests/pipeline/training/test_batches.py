import json

import tensorflow as tf

import geoglot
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
