from geoglot.posts import Post
from recipe import post_files
from recipe.dataset import prepare_dataset


def test_the_validation_split_is_the_held_out_tweets_and_nothing_else(tmp_path):
    for name, count in (("corpus", 60), ("held-out", 20)):
        posts = [Post(name, country="NO", author=str(number)) for number in range(count)]
        post_files.write(tmp_path / f"{name}.jsonl", posts)
    dataset = prepare_dataset(
        tmp_path / "corpus.jsonl", tmp_path / "held-out.jsonl", tmp_path / "dataset"
    )
    assert dataset.sample("train", 99)["text"].numpy().tolist() == [b"corpus"] * 60
    assert dataset.sample("validation", 99)["text"].numpy().tolist() == [b"held-out"] * 20
