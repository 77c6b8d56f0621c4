"""Keeps other web sites, open in the same browser, away from the user's audio and labels."""

import re

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)


def is_own(headers: Headers, path: str) -> bool:
    host = headers.get("host", "")
    if not LOOPBACK.fullmatch(host) or headers.get("origin") not in (None, f"http://{host}"):
        return False
    # An <audio> or <img> on another site sends no Origin. A link from one to a page is fine.
    if headers.get("sec-fetch-site", "none") in ("none", "same-origin"):
        return True
    return headers.get("sec-fetch-dest") == "document" and not path.startswith("/api/")


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or is_own(Headers(scope=scope), scope["path"]):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            refusal = PlainTextResponse("Earmark answers only its own pages, on this machine.", 403)
            await refusal(scope, receive, send)
