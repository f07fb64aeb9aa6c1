import subprocess
import sys
import tracemalloc

import pytest

from geoglot.pipeline.data.spills import Buckets, SpillTask, distinct_posts, read_buckets
from geoglot.pipeline.inputs import find_sources
from geoglot.pipeline.portions import portions
from geoglot.pipeline.tasks import WorkFolder
from geoglot.posts import Post, ReadOptions

TWEET = "1223400000000000123"


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        (Post("cut sh…", TWEET, author="ann"), Post("cut short", TWEET, author="ann"), 1),
        (Post("same", TWEET, country="DE"), Post("same", TWEET, country="AT"), 1),
        (Post("same", "1"), Post("same", "1"), 1),
        (Post("one file", "1", author="ann"), Post("another", "1", author="ann"), 2),
        (Post("a", TWEET[:-3] + "000", author="b"), Post("c", TWEET[:-3] + "000", author="b"), 2),
        (Post("a", TWEET, author=TWEET), Post("b", TWEET, author=TWEET), 2),
        (Post("no id"), Post("no id"), 2),
    ],
    ids=["tweet id", "no author", "whole", "row number", "rounded", "author's id", "no id"],
)
def test_what_counts_as_a_repeat(first, second, kept):
    buckets = Buckets(16, 0.1)
    [(one_bucket, one)], [(other_bucket, other)] = buckets.deal([first]), buckets.deal([second])
    posts = list(distinct_posts([one, other]))
    assert len(posts) == kept
    assert posts == list(distinct_posts([other, one]))
    assert one_bucket == other_bucket or kept == 2


def test_a_task_holds_only_a_spill_and_every_post_comes_back(tmp_path):
    texts = [f"{number:05d} " * 200 for number in range(5000)]
    (tmp_path / "posts.tsv").write_text("".join(f"47.5\t8.5\t{text}\n" for text in texts))
    [portion] = portions(find_sources(tmp_path), ReadOptions(), None, 2**30)
    work = WorkFolder(str(tmp_path))
    tracemalloc.start()
    receipt = SpillTask(portion, Buckets(8, 0.25), spill_bytes=200_000).perform(work)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < portion.size_bytes / 3
    entries = [
        entry
        for spill in receipt.files
        for run in (range(3), range(3, 10))
        for entry in read_buckets(work, spill, run)
    ]
    assert sorted(post.text for post in distinct_posts(entries)) == texts


def test_a_worker_that_only_reads_needs_no_tensorflow():
    modules = "geoglot.beam_jobs.stages, geoglot.pipeline.data.spills"
    code = f"import sys, {modules}; sys.exit('tensorflow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
