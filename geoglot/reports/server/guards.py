"""What a request must be before the model sees it, and what a response lets a browser do."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class BrowserGuard:
    """Adds the security headers. On loopback, it also turns away other sites' pages.

    A site can point its own name at 127.0.0.1 (DNS rebinding), which the Host header gives away,
    or post here blindly, which the Origin header does.
    """

    def __init__(self, app: ASGIApp, loopback: bool) -> None:
        self.app, self.loopback = app, loopback

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self.app
        if self.loopback and not _from_this_machine(Headers(scope=scope)):
            error = "this server is for localhost only; use that name, or start it with --host"
            app = JSONResponse({"error": error}, 403)
        await app(scope, receive, send_with_headers)


async def limited_body(request: Request, most_bytes: int) -> bytes:
    """Counts the bytes as they come, since a chunked request declares no length."""
    refusal = HTTPException(413, f"the body is over {most_bytes:,} bytes; send less at a time")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise refusal
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most_bytes:
                raise refusal
    except ClientDisconnect:
        raise HTTPException(400, "the body was cut short; send it again") from None
    return bytes(body)


def _from_this_machine(headers: Headers) -> bool:
    host = f"//{headers.get('host', '')}"
    return _is_loopback(host) and _is_loopback(headers.get("origin", host))


def _is_loopback(url: str) -> bool:
    try:
        name = urlsplit(url).hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
