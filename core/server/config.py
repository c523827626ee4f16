"""Safe settings for Streamlit and Starlette, whose own defaults are not."""

import tomllib
from collections.abc import Iterator, Mapping

from starlette.formparsers import MultiPartParser
from streamlit import config

from core import ASSETS
from core.server import sign_in
from core.server.access import Access

UPLOAD_MEGABYTES = 500  # core.data.limits.MAX_BYTES, which the home page must not import


def apply_settings() -> None:
    settings = tomllib.loads((ASSETS / "streamlit.toml").read_text("utf-8"))
    for name, value in _flattened(settings):
        config.set_option(name, value)
    config.set_option("server.maxUploadSize", UPLOAD_MEGABYTES)
    if public_url := Access.from_settings().public_url:
        # For an unknown origin, Streamlit asks an outside service for its own address.
        config.set_option("server.corsAllowedOrigins", [public_url])
    # By default an upload of over 1 MB is spooled to a temporary file.
    MultiPartParser.spool_max_size = 2 * UPLOAD_MEGABYTES * 2**20
    sign_in.keep_cookies_small()


def _flattened(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
