"""The middleware that every request passes first."""

import asyncio
import html
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from core.server import sign_in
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


_FORMS_ONLY = "This server gives the published forms, at /form/."
_NOT_LISTED = """<!doctype html><html lang="en"><title>Bedside</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="max-width: 640px; margin: auto; padding: 12px; font: 16px/1.5 system-ui, sans-serif">
<h1>Bedside</h1>
<p>You are signed in, but not listed as a researcher here. An e-mail address counts only if your
provider has verified it. Whoever runs this server can instead list your subject:
<code>{subject}</code></p>
<p><a href="/form/">Open the forms</a>, or <a href="/auth/logout">sign out</a>.</p></html>"""


def workspace_key(cookie: str | None, user: Mapping[str, object] | None = None) -> str | None:
    """With the user's subject, so that the next person at a shared computer starts afresh."""
    if not cookie or not _KEY.fullmatch(cookie):
        return None
    return f"{cookie} {(user or {}).get('sub', '')}"


def _until_sign_in_ends(receive: Receive, user: Mapping[str, object]) -> Receive:
    """An open page talks over one WebSocket, which passes the gate only when it opens."""

    async def receive_in_time() -> Message:
        with suppress(TimeoutError):
            message = await asyncio.wait_for(receive(), sign_in.seconds_left(user))
            if sign_in.seconds_left(user):  # the timer stands still while the machine sleeps
                return message
        return {"type": "websocket.disconnect", "code": 1008}

    return receive_in_time


def _secure_cookies(headers: MutableHeaders) -> None:
    """Streamlit's too, which it marks only when it holds the certificate itself, if at all."""
    cookies = headers.getlist("set-cookie")
    del headers["set-cookie"]
    for cookie in cookies:
        is_secure = "secure" in cookie.lower().split("; ")
        headers.append("set-cookie", cookie if is_secure else f"{cookie}; Secure")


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
        if scope["type"] == "websocket" and self.access.is_public:
            receive = _until_sign_in_ends(receive, sign_in.user_of(request))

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
        path = request.scope["path"]
        if not sign_in.is_set_up():
            is_front = path in ("/", "/forms")
            return RedirectResponse("/form/") if is_front else PlainTextResponse(_FORMS_ONLY, 404)
        user = sign_in.user_of(request)
        if path in sign_in.PATHS or sign_in.researcher(user):
            return None
        if user:
            return HTMLResponse(_NOT_LISTED.format(subject=html.escape(str(user.get("sub")))), 403)
        if path == "/sign-in":
            return RedirectResponse(sign_in.login_url())
        is_page = "text/html" in request.headers.get("accept", "")
        return RedirectResponse("/form/") if is_page else PlainTextResponse(_FORMS_ONLY, 403)

    def _add_headers(self, headers: MutableHeaders, request: HTTPConnection, is_form: bool) -> None:
        headers.setdefault("content-security-policy", _PAGE_POLICY)
        headers["x-content-type-options"] = "nosniff"
        headers["referrer-policy"] = "same-origin"
        if not request.scope["path"].startswith("/static/"):
            headers["cache-control"] = "no-store"
        is_page = headers.get("content-type", "").startswith("text/html")
        if is_page and not is_form and not workspace_key(request.cookies.get(COOKIE)):
            # Strict would withhold the cookie when a link leads here, and it would be replaced.
            headers.append(
                "set-cookie",
                f"{COOKIE}={secrets.token_urlsafe(32)}; Path=/; HttpOnly; SameSite=Lax",
            )
        if self._is_https():
            _secure_cookies(headers)

    def _is_https(self) -> bool:
        """As the browser sees it, since TLS ends at the proxy."""
        address = self.access.public_url or sign_in.origin()
        return self.access.is_public and address.startswith("https:")
