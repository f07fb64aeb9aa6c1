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
from geoglot.pipeline.data.hashing import stable_hash
from geoglot.pipeline.synthetic import synthetic_tweets
from geoglot.posts import Tally
from tests.beam_jobs.outputs import TASK_BYTES, contents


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
    dataset = geoglot.prepare(
        posts, tmp_path / "dataset", shards=2, validation_share=0, task_bytes=2000
    )
    lat = np.array(column(dataset, "train", "lat"))
    assert len(dataset.manifest.shards) == 2
    assert abs(np.corrcoef(lat, np.arange(1000))[0, 1]) < 0.1
    assert abs(lat[::2].mean() - lat[1::2].mean()) < 0.5  # the shards are read in turn


def test_several_processes_that_share_a_file_write_the_same_shards(tweets, dataset, tmp_path):
    arguments = ["--direct_num_workers", "2"]
    geoglot.prepare(tweets, tmp_path, task_bytes=TASK_BYTES, beam_arguments=arguments)
    assert contents(tmp_path) == contents(dataset.folder)


def test_a_url_is_written_like_a_folder(tweets, dataset, tmp_path):
    geoglot.prepare(tweets, (tmp_path / "dataset").as_uri())
    assert contents(tmp_path / "dataset") == contents(dataset.folder)


def test_lost_records_are_noticed():
    with pytest.raises(GeoglotError, match="lost or repeated records: 5 read, but 0 written"):
        manifest_of(Tally(posts=5), [], "")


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
        ("", {"beam_arguments": ["--runner=Sprinter"]}, "cannot use --runner=Sprinter"),
        ("", {"task_bytes": 0}, "--task-mb"),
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
