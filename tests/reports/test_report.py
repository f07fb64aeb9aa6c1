import dataclasses
import json

import numpy as np
import pytest

import geoglot
from geoglot.cli.main import main
from geoglot.reports.evaluation import report_html
from geoglot.reports.evaluation.charts import log_km_axis
from geoglot.reports.evaluation.curves import charts
from geoglot.reports.maps.errors import error_cells
from geoglot.reports.maps.views import WHOLE_WORLD

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def evaluation(locator, unseen_tweets):
    return geoglot.evaluate(unseen_tweets, locator)


def test_the_report_is_one_file_with_the_figures_and_no_text(
    model, unseen_tweets, page, tmp_path, capsys
):
    out = tmp_path / "report.html"
    command = ["evaluate", str(unseen_tweets), "--model", model, "--json", "--report", str(out)]
    assert main(command) == 0
    figures = json.loads(capsys.readouterr().out)
    page.goto(out.as_uri())
    card = page.locator("#headlines div", has_text="Right country").inner_text()
    assert f"{figures['country_accuracy']:.1%}" in card
    assert f"No text: {figures['baseline']['country_accuracy']:.1%}" in card
    assert page.locator("#charts svg").count() == 4
    assert page.eval_on_selector("#error-map img", "image => image.naturalWidth") > 1000
    japan = page.locator("#by-country tr", has_text="JP Japan").locator("td").first
    assert japan.text_content() == str(figures["by_country"]["JP"]["posts"])
    assert page.locator("#by-language tbody th").all_text_contents() == [*figures["by_language"]]
    assert [url for url in page.requests_made if not url.startswith("data:")] == [out.as_uri()]
    assert page.complaints == []

    html = out.read_text(encoding="utf-8")
    tweets = map(json.loads, unseen_tweets.read_text(encoding="utf-8").splitlines())
    assert not [
        tweet for tweet in tweets if tweet["text"] in html or tweet["user"]["id_str"] in html
    ]
    assert str(unseen_tweets.parent) not in html
    assert main(command) == 1
    assert "--overwrite" in capsys.readouterr().err


def test_labels_stay_text(evaluation, page):
    marked = dataclasses.replace(
        evaluation,
        by_language={MARKUP: evaluation},
        by_country={MARKUP: evaluation},
        skipped={MARKUP: 1},
    )
    page.set_content(report_html(marked, model=MARKUP, inputs=[MARKUP]))
    for part in ("#subject", "#by-language", "#by-country", "footer"):
        assert MARKUP in page.inner_text(part)
    assert page.locator("img").count() == 1


def test_the_size_does_not_grow_with_the_posts(evaluation):
    many = dataclasses.replace(evaluation, outcomes=np.tile(evaluation.outcomes, 200))
    assert len(report_html(many)) == pytest.approx(len(report_html(evaluation)), rel=0.05)


@pytest.mark.parametrize(
    ("rows", "expected_charts"),
    [("text,country\nGrüße aus Berlin,DE", 1), ("text,lat,lon\nGrüße aus Berlin,52.5,13.4", 3)],
)
def test_one_post_with_one_label_gets_what_can_be_shown(rows, expected_charts, locator, tmp_path):
    (tmp_path / "one.csv").write_text(rows, encoding="utf-8")
    html = report_html(geoglot.evaluate(tmp_path / "one.csv", locator))
    assert html.count("<svg") == expected_charts
    assert ('id="error-map"' in html) == ("lat" in rows)


def test_the_curves_are_the_shares_counted_by_hand(evaluation):
    located = evaluation.outcomes[:4].copy()
    located["error_km"], located["radius_km"] = [2, 20, 200, 900], [10, 10, 1000, 1000]
    curve, _, calibration, _ = charts(evaluation, located, "post")
    shares = np.interp([1, 10, 100, 1000], *np.transpose(curve.lines[0].points))
    assert shares.tolist() == [0, 0.25, 0.5, 1]
    assert calibration.lines[0].points == [(10, 0.5), (1000, 1)]
    assert log_km_axis("", 2, 900).position(10) == pytest.approx(1 / 3)


def test_a_cell_has_the_median_of_its_posts():
    sydney, lima = (-33.87, 151.21), (-12.05, -77.04)
    places = np.array([sydney, lima, sydney, lima, sydney])
    centres, counts, medians = error_cells(WHOLE_WORLD, places, np.array([900, 30, 1, 10, 5]))
    assert (counts.tolist(), medians.tolist()) == ([2, 3], [20, 5])
    assert centres == pytest.approx(WHOLE_WORLD.project(*np.transpose([lima, sydney])), abs=0.04)
