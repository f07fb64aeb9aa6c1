from benchmarks import world_model
from geoglot.posts import Post
from geoglot.prediction import Prediction
from recipe import post_files

BERLIN = Prediction(52.52, 13.40, 600.0, "Berlin", "DE", 0.9, "de")


def always_berlin(texts):
    return [BERLIN] * len(texts)


def test_posts_are_scored_on_the_labels_that_they_have(tmp_path, capsys):
    potsdam = Post("a", lat=52.40, lon=13.07, country="DE", language="de")
    lisbon = Post("b", lat=38.72, lon=-9.14, country="PT", language="pt")
    post_files.write(tmp_path / "posts.jsonl", [potsdam] * 30 + [lisbon, Post(country="JP")] * 10)
    world_model.report_posts(always_berlin, tmp_path / "posts.jsonl")
    printed = capsys.readouterr().out
    assert "| All | 50 | 0.600 | 26 | 0.750 | 0.750 |" in printed
    assert "| Europe | 40 | 0.750 |" in printed
    assert "| de | 30 | 1.000 |" in printed


def test_a_sentence_is_right_only_where_its_language_is_spoken(capsys):
    world_model.report_everyday_sentences(always_berlin)
    printed = capsys.readouterr().out
    assert "| de | 10 | 1.000 | 1.000 | DE 10 |" in printed
    assert "| sw | 10 | 0.000 | 0.000 | DE 10 |" in printed


def test_a_trap_is_counted_when_the_answer_is_the_namesakes_country(capsys):
    nice = Prediction(43.70, 7.27, 50.0, "Nice", "US", 0.5, "en")
    world_model.report_common_words(lambda texts: [nice] * len(texts))
    printed = capsys.readouterr().out
    assert "| nice day | FR | US | Nice |" in printed
    assert "Split the bill" not in printed
