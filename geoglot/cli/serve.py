"""Serve a page to type in, and TF Serving's REST predict call."""

import argparse
import re
from contextlib import suppress
from importlib.util import find_spec

from geoglot.cli.options import add_model, load_locator
from geoglot.errors import GeoglotError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)"
    )
    parser.add_argument(
        "--port", type=int, default=8501, help="0 is any free one (default: %(default)s)"
    )
    parser.add_argument(
        "--name", default="geoglot", help="as in /v1/models/NAME:predict (default: %(default)s)"
    )
    parser.add_argument(
        "--max-request-bytes",
        type=int,
        default=1_000_000,
        metavar="N",
        help="refuse a larger body (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> None:
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise GeoglotError(
            "the serve extra is not installed; in geoglot's folder, run: pip install '.[serve]'"
        )
    if not re.fullmatch(r"\w[\w.-]*", args.name, re.ASCII):
        raise GeoglotError(f"{args.name!r} cannot be in a URL; give --name letters and digits")
    if args.max_request_bytes < 1:
        raise GeoglotError("no request would fit; give --max-request-bytes a positive number")
    from geoglot.pipeline.progress import log
    from geoglot.reports.server.app import application
    from geoglot.reports.server.listening import listen, on_loopback, server_for, url_of

    with listen(args.host, args.port) as listener:
        url, loopback = url_of(listener), on_loopback(listener)
        locator = load_locator(args)
        locator.locate("")  # This traces the graph, which the first request would wait for.
        app = application(
            locator, name=args.name, most_bytes=args.max_request_bytes, loopback=loopback
        )
        if not loopback:
            log.warning("Anyone who can reach this address can use the model, with no password.")
        print(f"Page:     {url}/\nPredict:  {url}/v1/models/{args.name}:predict", flush=True)
        # Ctrl-C is how a server is meant to end.
        with suppress(KeyboardInterrupt):
            server_for(app).run([listener])
