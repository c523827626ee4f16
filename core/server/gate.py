"""The middleware that every request passes first."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from core.server.access import Access

COOKIE = "bedside_workspace"
_KEY = re.compile(r"[\w-]{43}")
_FORM_PATH = re.compile(r"/form(/.*)?", re.DOTALL)
_STREAMLIT_INLINE_SCRIPT = "'sha256-THxz9J9+wf7rhwR2YkXJoSZ13UCmYyC+3lNDv2+8ugA='"
_PAGE_POLICY = (
    f"default-src 'self'; script-src 'self' blob: {_STREAMLIT_INLINE_SCRIPT}; "
    "style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; object-src 'none'; base-uri 'self'; "
    "form-action 'self'; frame-ancestors 'self'"
)


def workspace_key(cookie: str | None) -> str | None:
    return cookie if cookie and _KEY.fullmatch(cookie) else None


class Gate:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        is_form = scope["type"] == "http" and bool(_FORM_PATH.fullmatch(scope["path"]))
        if answer := self._turn_away(request, is_form):
            return await (answer if scope["type"] == "http" else WebSocketClose(1008))(
                scope, receive, send
            )

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._add_headers(MutableHeaders(scope=message), request, is_form)
            await send(message)

        return await self.app(scope, receive, send_with_headers)

    def _turn_away(self, request: HTTPConnection, is_form: bool) -> Response | None:
        if reason := self.access.refusal(request):
            return PlainTextResponse(reason, 403)
        if is_form or not self.access.is_public:
            return None
        if request.scope["path"] in ("/", "/forms"):
            return RedirectResponse("/form/")
        return PlainTextResponse("This server gives only the published forms, at /form/.", 404)

    def _add_headers(self, headers: MutableHeaders, request: HTTPConnection, is_form: bool) -> None:
        headers.setdefault("content-security-policy", _PAGE_POLICY)
        headers["x-content-type-options"] = "nosniff"
        headers["referrer-policy"] = "same-origin"
        if not request.scope["path"].startswith("/static/"):
            headers["cache-control"] = "no-store"
        is_page = headers.get("content-type", "").startswith("text/html")
        if is_page and not is_form and not workspace_key(request.cookies.get(COOKIE)):
            # Strict would withhold the cookie when a link leads here, and it would be replaced.
            secure = "; Secure" * (self.access.public_url or "").startswith("https:")
            headers.append(
                "set-cookie",
                f"{COOKIE}={secrets.token_urlsafe(32)}; Path=/; HttpOnly; SameSite=Lax{secure}",
            )
