"""The HTML and SVG templates in ``assets``. Everything put into them is escaped."""

import base64
import hashlib

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from core import ASSETS

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(ASSETS),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
# A form's data is mostly numbers, and goes to phones with little signal.
_ENVIRONMENT.policies["json.dumps_kwargs"] = {"sort_keys": True, "separators": (",", ":")}


def render(template: str, /, **values: object) -> Markup:
    return Markup(_ENVIRONMENT.get_template(template).render(values))


def asset(path: str) -> Markup:
    """One of Bedside's own scripts or style sheets, to be written into a page as it is."""
    return Markup((ASSETS / path).read_text("utf-8"))


def script_hash(script: str) -> str:
    """How a content security policy names an inline script."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
