"""The routes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from geoglot.errors import GeoglotError
from geoglot.pipeline.progress import log
from geoglot.reports.answer import answer_for
from geoglot.reports.maps import density_png
from geoglot.reports.server import rest
from geoglot.reports.server.guards import BrowserGuard, limited_body
from geoglot.reports.wording import country_name, how_often

if TYPE_CHECKING:
    from geoglot.pipeline.inference.locator import Locator

VERSION = 1

_PAGE = Path(__file__).with_name("page")
_PAGE_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}
_MAP_DPI = 170


def application(locator: "Locator", *, name: str, most_bytes: int, loopback: bool) -> ASGIApp:
    """Serves the model as version 1 of `name`."""
    # One thread, as matplotlib is not safe in more, and TensorFlow already uses every core.
    worker = ThreadPoolExecutor(1)

    def check_model(request: Request) -> None:
        asked = request.path_params
        if asked.get("name", name) != name or asked.get("version", VERSION) != VERSION:
            raise HTTPException(404, f"there is no such model; use /v1/models/{name}")

    def post(path: str, respond: Callable[[bytes], Response]) -> Route:
        async def endpoint(request: Request) -> Response:
            check_model(request)
            body = await limited_body(request, most_bytes)
            return await asyncio.wrap_future(worker.submit(respond, body))

        return Route(path, endpoint, methods=["POST"])

    def answer(body: bytes) -> Response:
        found = answer_for(locator, body.decode(errors="replace"), explained=True)
        names = {code: country_name(code) for code in found.countries}
        return JSONResponse(
            found.as_json() | {"country_names": names, "how_often": how_often(found.level)}
        )

    def draw(body: bytes) -> Response:
        text = body.decode(errors="replace")
        mixture = locator.mixture(text) if locator.has_density else None
        picture = density_png(mixture, locator.locate(text), locator.predictor.level, _MAP_DPI)
        return Response(picture, media_type="image/png")

    def predict(body: bytes) -> Response:
        return JSONResponse(rest.predict(locator, body))

    async def status(request: Request) -> Response:
        if request.url.path.endswith(":predict"):
            raise HTTPException(405, "send the texts by POST", {"Allow": "POST"})
        check_model(request)
        fine = {"error_code": "OK", "error_message": ""}
        version = {"version": str(VERSION), "state": "AVAILABLE", "status": fine}
        return JSONResponse({"model_version_status": [version]})

    routes = [Route(path, _page_file) for path in _PAGE_FILES]
    routes += [post("/answer", answer), post("/map", draw)]
    for model in ("/v1/models/{name}", "/v1/models/{name}/versions/{version:int}"):
        routes += [post(f"{model}:predict", predict), Route(model, status)]
    handlers = dict.fromkeys((HTTPException, GeoglotError, Exception), _error)
    return BrowserGuard(Starlette(routes=routes, exception_handlers=handlers), loopback)


async def _page_file(request: Request) -> Response:
    name, media_type = _PAGE_FILES[request.scope["path"]]
    return FileResponse(_PAGE / name, media_type=media_type)


async def _error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, GeoglotError):
        return JSONResponse({"error": str(error)}, 400)
    log.error("A request failed.", exc_info=error)
    return JSONResponse({"error": "geoglot failed; the server's log has the cause"}, 500)
