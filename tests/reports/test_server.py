"""`serve`, over a real socket on loopback, from an HTTP client and from Chromium."""

import base64
import dataclasses
import http.client
import json
import threading
from contextlib import closing

import pytest
import tensorflow as tf
from playwright.sync_api import expect

from geoglot.errors import GeoglotError
from geoglot.reports.server import rest
from geoglot.reports.server.app import application
from geoglot.reports.server.listening import listen, on_loopback, server_for, url_of

PREDICT = "/v1/models/geoglot:predict"
TEXTS = ["大阪に着いた", "Grüße aus Berlin", ""]
MOST_BYTES = 50_000


@pytest.fixture(scope="module")
def url(locator):
    with listen("127.0.0.1", 0) as listener:
        loopback = on_loopback(listener)
        server = server_for(
            application(locator, name="geoglot", most_bytes=MOST_BYTES, loopback=loopback)
        )
        thread = threading.Thread(target=server.run, args=([listener],))
        address = url_of(listener)
        thread.start()
        yield address
        server.should_exit = True
        thread.join()


def call(url, path, body=None, **headers):
    if isinstance(body, dict | list):
        body = json.dumps(body)
    with closing(http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, json.load(response)


def b64(text):
    return {"b64": base64.b64encode(text.encode()).decode()}


@pytest.mark.parametrize("spelled", [str, b64, lambda text: {"text": b64(text)}])
def test_instances_get_a_row_each(url, locator, spelled):
    expected = [dataclasses.asdict(row) for row in locator.locate_many(TEXTS)]
    body = {"instances": list(map(spelled, TEXTS))}
    assert call(url, PREDICT, body) == (200, {"predictions": expected})


@pytest.mark.parametrize("inputs", [TEXTS, {"text": TEXTS}])
def test_inputs_get_the_saved_models_outputs_as_columns(url, locator, inputs):
    body = {"signature_name": "serving_default", "inputs": inputs}
    status, answer = call(url, "/v1/models/geoglot/versions/1:predict", body)
    assert status == 200
    fields = locator.predictor.predict(tf.constant(TEXTS), tf.constant([""] * len(TEXTS)))
    assert answer["outputs"].keys() == fields.keys()
    assert answer["outputs"]["lat"] == [row.lat for row in locator.locate_many(TEXTS)]


def test_a_signature_with_two_inputs_needs_both():
    def parse(**body):
        body = json.dumps({"signature_name": "with_language", **body}).encode()
        return rest.parse(body, {"with_language": ["text", "language"]})

    by_row = parse(instances=[{"language": "de", "text": "a"}, {"text": "b", "language": "fr"}])
    by_column = parse(inputs={"text": ["a", "b"], "language": ["de", "fr"]})
    assert by_row.texts == by_column.texts == ["a", "b"]
    assert by_row.languages == by_column.languages == ["de", "fr"]
    with pytest.raises(GeoglotError, match="text and language"):
        parse(instances=["a"])
    with pytest.raises(GeoglotError, match="differ in length"):
        parse(inputs={"text": ["a", "b"], "language": ["de"]})


def test_the_model_says_that_it_is_available(url):
    status, answer = call(url, "/v1/models/geoglot")
    assert (status, answer["model_version_status"][0]["state"]) == (200, "AVAILABLE")


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        (PREDICT, "instances", 400, "not a JSON object"),
        (PREDICT, b'{"instances": ["\xff"]}', 400, "not a JSON object"),
        (PREDICT, '{"instances":' + "[" * 40_000, 400, "not a JSON object"),
        (PREDICT, ["a"], 400, "not a JSON object"),
        (PREDICT, {"instances": ["a"], "inputs": ["a"]}, 400, "either"),
        (PREDICT, {"instances": []}, 400, "not a list"),
        (PREDICT, {"inputs": "a"}, 400, "not a list"),
        (PREDICT, {"instances": [7]}, 400, "not a string"),
        (PREDICT, {"instances": [{"b64": "é"}]}, 400, "not Base64"),
        (PREDICT, {"instances": [{"txt": "a"}]}, 400, "give just text"),
        (PREDICT, {"instances": ["a"], "signature_name": ["x"]}, 400, "serving_default"),
        (PREDICT, {"instances": [""] * 10_001}, 400, "too many"),
        ("/v1/models/other:predict", {"instances": ["a"]}, 404, "/v1/models/geoglot"),
        ("/v1/models/geoglot/versions/2:predict", {"instances": ["a"]}, 404, "no such model"),
        (PREDICT, None, 405, "by POST"),
        ("/nothing", None, 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_gets_an_error_object(url, path, body, status, message):
    got, answer = call(url, path, body)
    assert (got, list(answer)) == (status, ["error"])
    assert message in answer["error"]


@pytest.mark.parametrize("chunked", [False, True])
def test_the_size_limit_is_exact(url, chunked):
    def status(size):
        body = b'{"instances": ["a"]}'.ljust(size)
        return call(url, PREDICT, iter([body[:9], body[9:]]) if chunked else body)[0]

    assert (status(MOST_BYTES), status(MOST_BYTES + 1)) == (200, 413)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8501"}, 200),
        ({"Host": "[::1]:8501", "Origin": "http://localhost:3000"}, 200),
        ({"Host": "example.org"}, 403),
        ({"Host": "127.0.0.1.example.org"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "https://example.org"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_on_loopback_only_local_names_are_answered(url, headers, status):
    assert call(url, PREDICT, {"instances": ["a"]}, **headers)[0] == status


def settle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false", timeout=60_000)


def test_the_map_follows_the_typing_and_nothing_comes_from_elsewhere(url, page, locator):
    response = page.goto(url)
    assert "default-src 'none'" in response.headers["content-security-policy"]
    settle(page)
    before = page.locator("#map").screenshot()
    page.get_by_label("Where was this written?").press_sequentially("大阪に着いた")
    settle(page)
    place = locator.locate("大阪に着いた").place
    assert page.inner_text("#place") == f"near {place}"
    assert page.inner_text("#countries li").startswith("Japan")
    assert page.locator("#words mark").first.inner_text() == "大阪"
    assert place in page.get_attribute("#map", "alt")
    assert page.locator("#map").screenshot() != before
    assert all(address.removeprefix("blob:").startswith(url) for address in page.requests_made)
    assert page.complaints == []


def test_markup_in_a_text_stays_text_and_errors_are_shown(url, page):
    # It is long enough that each stretch of the explanation has whole tags in it.
    text = '🌍 <img src=x onerror="document.title=1"><b>Berlin</b> &amp; ' * 40
    page.goto(url)
    page.fill("#text", text)
    settle(page)
    assert page.text_content("#words") == text
    assert page.locator("#explanation img, #explanation b").count() == 0
    assert page.complaints == []

    page.eval_on_selector("#text", "box => box.removeAttribute('maxlength')")
    page.fill("#text", "a" * (MOST_BYTES + 1))
    settle(page)
    assert "send less" in page.get_by_role("alert").inner_text()
