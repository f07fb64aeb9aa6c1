"""The socket and the HTTP server."""

import ipaddress
import socket

import uvicorn
from starlette.types import ASGIApp

from geoglot.errors import GeoglotError


def listen(host: str, port: int) -> socket.socket:
    """Port 0 is any free one."""
    if not 0 <= port <= 65535:
        raise GeoglotError(f"there is no port {port}; give --port a number from 0 to 65535")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # A malformed name raises TypeError.
        cause = str(getattr(error, "strerror", error)).split(" (while")[0]
        raise GeoglotError(
            f"cannot listen on {host} port {port} ({cause}); choose another --host or --port"
        ) from None


def on_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    config = uvicorn.Config(
        app, lifespan="off", ws="none", log_config=None, timeout_graceful_shutdown=5
    )
    return uvicorn.Server(config)
