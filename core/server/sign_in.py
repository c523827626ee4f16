"""Who is a researcher on a public server. The sign-in itself is Streamlit's (``st.login``).

The gate reads Streamlit's signed cookie itself, because downloads and uploads never pass through a
page. So a stranger gets no session at all, and is sent to the address that ``st.login`` would use.
"""

from collections.abc import Mapping
from typing import Any

import streamlit as st
from starlette.requests import HTTPConnection
from streamlit.auth_util import get_origin_from_redirect_uri
from streamlit.user_info import generate_login_redirect_url
from streamlit.web.server.starlette import starlette_websocket as cookies

PATHS = ("/auth/login", "/auth/logout", "/oauth2callback")
_SECRET_LENGTH = 32


def researchers() -> set[str]:
    """The listed e-mail addresses. Empty until sign-in is wholly set up."""
    if not st.secrets.load_if_toml_exists():
        return set()
    listed = st.secrets.get("bedside", {}).get("researchers", [])
    is_safe = len(st.secrets.get("auth", {}).get("cookie_secret", "")) >= _SECRET_LENGTH
    return (
        {email.strip().lower() for email in listed}
        if is_safe and isinstance(listed, list)
        else set()
    )


def login_url() -> str:
    return generate_login_redirect_url("default")


def user_of(request: HTTPConnection) -> Mapping[str, Any]:
    """The provider's claims about whoever is signed in; empty for nobody."""
    signed = cookies._get_signed_cookie_with_chunks(request.cookies, cookies.USER_COOKIE_NAME)
    return (
        cookies._parse_decoded_user_cookie(signed, get_origin_from_redirect_uri() or "")
        if signed
        else {}
    )


def researcher_email(user: Mapping[str, Any]) -> str | None:
    email = str(user.get("email", "")).lower()
    # Some providers let anyone claim any address, and then say that it is not verified.
    is_verified = user.get("email_verified", True) in (True, "true")
    return email if user.get("is_logged_in") and is_verified and email in researchers() else None
