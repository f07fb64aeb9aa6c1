import gzip
import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import geoglot
from geoglot import GeoglotError
from geoglot.beam_jobs.prepare import manifest_of
from geoglot.pipeline.data.dataset import Shard
from geoglot.pipeline.data.encoding_table import build_table
from geoglot.pipeline.data.records import stable_hash
from geoglot.pipeline.data.sharding import ShardPlan, ShardSummary
from geoglot.pipeline.synthetic import synthetic_tweets
from geoglot.posts import Tally


def column(dataset, split, name):
    return dataset.sample(split, 10_000)[name].numpy().tolist()


def test_every_post_is_written_once_and_no_author_is_in_both_splits(dataset, tweets):
    texts = [json.loads(line)["text"].encode() for line in tweets.read_text().splitlines()]
    stored = column(dataset, "train", "text") + column(dataset, "validation", "text")
    assert Counter(stored) == Counter(texts)
    train, validation = (set(column(dataset, split, "author")) for split in ("train", "validation"))
    assert not train & validation
    assert 0.05 < len(validation) / len(train | validation) < 0.15


def test_the_counts_add_up(tmp_path):
    lines = [json.dumps(tweet) for tweet in synthetic_tweets(20, seed=3)]
    unplaced = json.dumps({"id_str": "1", "text": "no place", "user": {"id_str": "2"}})
    notice = '{"limit": {"track": 5}}'
    posts = tmp_path / "posts"
    posts.mkdir()
    (posts / "a.jsonl.gz").write_bytes(
        gzip.compress("\n".join([*lines, '{"text": broken', unplaced, notice, lines[0]]).encode())
    )
    (posts / "b.tsv").write_text("47.4\t8.5\tgrüezi\n47.4\t8.5\tgrüezi\n")
    geoglot.prepare(posts, tmp_path / "dataset")
    manifest = json.loads((tmp_path / "dataset/manifest.json").read_text())
    assert (manifest["read"], manifest["written"]) == (26, 22)
    assert sum(shard["posts"] for shard in manifest["shards"]) == 22
    assert manifest["skipped"] == {
        "not valid JSON": 1,
        "notice or event, not a post": 1,
        "no coordinates and no country": 1,
        "repeat of an earlier post": 1,
    }


def test_sorted_input_comes_out_shuffled(tmp_path):
    posts = tmp_path / "sorted.tsv"
    posts.write_text("".join(f"{10 + n / 100}\t20\tpost {n}\n" for n in range(1000)))
    dataset = geoglot.prepare(posts, tmp_path / "dataset", shards=2, validation_share=0)
    lat = np.array(column(dataset, "train", "lat"))
    assert len(dataset.manifest.shards) == 2
    assert abs(np.corrcoef(lat, np.arange(1000))[0, 1]) < 0.1
    assert abs(lat[::2].mean() - lat[1::2].mean()) < 0.5  # the shards are read in turn


def test_several_processes_write_the_same_shards(tweets, dataset, tmp_path):
    arguments = ["--direct_running_mode=multi_processing", "--direct_num_workers", "2"]
    again = geoglot.prepare(tweets, tmp_path / "dataset", beam_arguments=arguments)
    assert again.manifest == dataset.manifest
    for shard in dataset.manifest.shards:
        ours, theirs = (Path(each.folder, shard.file).read_bytes() for each in (again, dataset))
        assert ours == theirs


def test_lost_records_are_noticed():
    with pytest.raises(GeoglotError, match="lost or repeated records: 5 read, but 0 written"):
        manifest_of(Tally(posts=5), [], build_table())


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text\nno place here\n", {}, "no usable posts"),
        (
            "text,lat,lon\n" + "a,139,35\n" * 5,
            {},
            r"^\S+posts.csv: latitude and longitude are swapped",
        ),
        ("", {"beam_arguments": ["--direct_running_mode=multi_threading"]}, "loses records"),
        ("", {"beam_arguments": ["--shardz", "3"]}, "--shardz"),
        ("", {"validation_share": 1}, "validation share"),
    ],
)
def test_a_failure_is_explained_and_leaves_nothing(tmp_path, content, options, message):
    posts = tmp_path / "posts.csv"
    posts.write_text(content)
    with pytest.raises(GeoglotError, match=message):
        geoglot.prepare(posts, tmp_path / "dataset", **options)
    assert list(tmp_path.iterdir()) == [posts]


def test_only_a_datasets_own_files_are_ever_replaced(tweets, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(GeoglotError, match="will not be replaced"):
        geoglot.prepare(tweets, tmp_path, overwrite=True)
    out = Path(geoglot.prepare(tweets, tmp_path / "dataset", shards=3).folder)
    (out / "notes.txt").write_text("mine")
    geoglot.prepare(tweets, out, shards=1, validation_share=0, overwrite=True)
    files = ["encoding-table.npz", "manifest.json", "notes.txt", "train-00000.tfrecord.gz"]
    assert sorted(path.name for path in out.iterdir()) == files


def test_a_dataset_is_not_taken_for_posts(tweets, tmp_path):
    shutil.copy(tweets, tmp_path)
    first = geoglot.prepare(tmp_path, tmp_path / "dataset")
    assert geoglot.prepare(tmp_path, first.folder, overwrite=True).manifest == first.manifest
    with pytest.raises(GeoglotError, match="is a geoglot dataset, not posts"):
        geoglot.prepare(first.folder, tmp_path / "again")


def test_a_lone_author_is_not_held_out(tmp_path):
    author = next(name for name in map(str, range(100)) if stable_hash(name) < 0.1 * 2**63)
    posts = tmp_path / "posts.csv"
    posts.write_text("text,country,author\n" + f"moin,DE,{author}\n" * 30)
    dataset = geoglot.prepare(posts, tmp_path / "dataset")
    assert len(column(dataset, "train", "text")) == 30
    assert dataset.manifest.countries == {"DE": 30}


def test_validation_shards_beyond_the_ample_go_to_training(tmp_path):
    splits = ["train"] + ["validation"] * 4
    shards = [Shard(f"{split}-{n}", split, 15_000, 0) for n, split in enumerate(splits)]
    summaries = [ShardSummary(shard, 0, {}, {}) for shard in shards]
    for shard in shards:
        (tmp_path / shard.file).touch()
    ShardPlan(1, None).settle(summaries, str(tmp_path))
    names = ["train-0", "validation-1", "validation-2", "train-3", "train-4"]
    assert [summary.shard.file for summary in summaries] == names
    assert {path.name for path in tmp_path.iterdir()} == set(names)
