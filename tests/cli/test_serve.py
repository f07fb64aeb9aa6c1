import http.client
import json
import socket
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from geoglot.cli.main import main


def test_it_serves_on_loopback_and_stops_quietly(model):
    command = [sys.executable, "-m", "geoglot", "serve", "--model", model, "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--name", "mine"], **pipes) as server:
        try:
            line = next(line for line in server.stdout if line.startswith("Predict:"))
            url = urlsplit(line.split()[-1])
            assert (url.hostname, url.path) == ("127.0.0.1", "/v1/models/mine:predict")
            with closing(http.client.HTTPConnection(url.netloc, timeout=60)) as connection:
                connection.request("POST", url.path, json.dumps({"instances": ["大阪に着いた"]}))
                assert json.load(connection.getresponse())["predictions"][0]["country"] == "JP"
        finally:
            server.terminate()
        assert (server.stderr.read(), server.wait()) == ("", 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--port {taken}", "choose another --host or --port"),
        ("--port 70000", "0 to 65535"),
        ("--name a/b", "give --name"),
        ("--max-request-bytes 0", "positive"),
    ],
)
def test_a_mistake_gets_one_line(options, message, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", *options.format(taken=taken.getsockname()[1]).split()]) == 1
    error = capsys.readouterr().err
    assert error.count("\n") == 1
    assert message in error


def test_without_the_extra_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert main(["serve"]) == 1
    assert "pip install '.[serve]'" in capsys.readouterr().err
