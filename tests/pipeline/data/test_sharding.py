import pytest

from geoglot.pipeline.data.sharding import ShardPlan


@pytest.mark.parametrize(
    ("plan", "entry_bytes", "training", "validation"),
    [
        (ShardPlan(), 1000, 4, 1),
        (ShardPlan(), 10**9, 32, 4),
        (ShardPlan(), 900_000_000 * 200, 1024, 103),
        (ShardPlan(3, 0.5), 10**9, 3, 2),
        (ShardPlan(2000, 0), 1000, 2000, 0),
    ],
)
def test_each_bucket_is_in_one_shard(plan, entry_bytes, training, validation):
    splits, runs = zip(*plan.runs(entry_bytes), strict=True)
    assert splits == ("train",) * training + ("validation",) * validation
    buckets = plan.buckets.training + plan.buckets.validation
    assert [bucket for run in runs for bucket in run] == list(range(buckets))


def test_validation_shards_beyond_the_ample_go_to_training():
    splits = ShardPlan().settle(["train"] + ["validation"] * 4, [15_000] * 5)
    assert splits == ["train", "validation", "validation", "train", "train"]
