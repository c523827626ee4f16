"""Who is a researcher on a public server. The sign-in itself is Streamlit's (``st.login``).

The gate reads Streamlit's signed cookie itself, because downloads and uploads never pass through a
page. So a stranger gets no session at all, and is sent to the address that ``st.login`` would use.
"""

import time
from collections.abc import Mapping

import streamlit as st
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from streamlit.auth_util import get_logout_params, get_origin_from_redirect_uri
from streamlit.user_info import generate_login_redirect_url
from streamlit.web.server.starlette import starlette_auth_routes as auth_routes
from streamlit.web.server.starlette import starlette_websocket as cookies

PATHS = ("/auth/login", "/auth/logout", "/oauth2callback")
HOURS = 12  # that a sign-in lasts; Streamlit's cookie would last 30 days
_SECRET_LENGTH = 32
# What Bedside reads of a user, and what Streamlit adds for itself.
_CLAIMS = ("sub", "email", "email_verified", "iat", "origin", "is_logged_in", "provider")
_LONGEST_TOKEN = 1800  # with which all the headers still fit in nginx's default 4 kB
_set_cookies = auth_routes._set_auth_cookie


def is_set_up() -> bool:
    return bool(_listed("researchers") or _listed("subjects"))


def _listed(setting: str) -> set[str]:
    """One of the lists under ``[bedside]``. Empty until the cookie's secret is safe."""
    if not st.secrets.load_if_toml_exists():
        return set()
    if len(st.secrets.get("auth", {}).get("cookie_secret", "")) < _SECRET_LENGTH:
        return set()
    listed = st.secrets.get("bedside", {}).get(setting, [])
    if not isinstance(listed, list):
        return set()
    return {str(entry).strip() for entry in listed} - {""}


def login_url() -> str:
    return generate_login_redirect_url("default")


def origin() -> str:
    """Where the provider sends a browser back to. Empty without sign-in."""
    return get_origin_from_redirect_uri() or ""


def keep_cookies_small() -> None:
    """Streamlit would store every claim twice, and a few dozen groups overflow a proxy."""
    auth_routes._set_auth_cookie = _set_small_cookies


async def _set_small_cookies(
    response: Response, user_info: dict[str, object], tokens: dict[str, str], *, request: Request
) -> None:
    sign_out = " ".join(get_logout_params(st.secrets["auth"], str(user_info["provider"])).values())
    needed = {
        claim: value
        for claim, value in user_info.items()
        if claim in _CLAIMS or f"{{{claim}}}" in sign_out
    }
    # The token only tells the provider who is signing out, which the standard leaves optional.
    token = tokens.get("id_token", "")
    hint = {"id_token": token} if 0 < len(token) <= _LONGEST_TOKEN else {}
    await _set_cookies(response, needed, hint, request=request)


def user_of(request: HTTPConnection) -> Mapping[str, object]:
    """The provider's claims about whoever is signed in; empty for nobody, and once it has ended."""
    signed = cookies._get_signed_cookie_with_chunks(request.cookies, cookies.USER_COOKIE_NAME)
    if not signed:
        return {}
    user = cookies._parse_decoded_user_cookie(signed, origin())
    return user if seconds_left(user) > 0 else {}


def seconds_left(user: Mapping[str, object]) -> float:
    """Counted from when the provider issued the identity token, which every token states."""
    issued = user.get("iat")
    if not user.get("is_logged_in") or not isinstance(issued, int | float):
        return 0
    return max(0, issued + HOURS * 3600 - time.time())


def researcher(user: Mapping[str, object]) -> str | None:
    """What to call the user, if they are signed in and listed."""
    if not _entries_for(user):
        return None
    return str(user.get("email") or "").lower() or str(user["sub"])


def is_administrator(user: Mapping[str, object]) -> bool:
    return bool(_entries_for(user) & _listed("administrators"))


def _entries_for(user: Mapping[str, object]) -> set[str]:
    """The entries of ``researchers`` and ``subjects`` that admit the user."""
    if not seconds_left(user):
        return set()
    entries = {subject for subject in _listed("subjects") if subject == user.get("sub")}
    # Some providers let anyone claim any address, and not all of them say so.
    if user.get("email_verified") in (True, "true"):
        email = str(user.get("email") or "").lower()
        entries |= {address for address in _listed("researchers") if address.lower() == email}
    return entries
