"""The templates and scripts in ``assets``. Everything put into a template is escaped."""

import base64
import hashlib
import json
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from pydantic_core import to_json

from core import ASSETS

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(ASSETS),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.policies["json.dumps_function"] = lambda data, **_: to_json(data).decode()
_IMPORT = re.compile(r'^import (?:(\{[^}]*\}|\w+) from )?"([^"]+)".*;$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:function|const) (\w+))", re.MULTILINE)
# A form goes to phones with little signal, so lines of comment and indentation stay behind.
_COMMENT = re.compile(r"^ *(?://.*|/\*\*(?:(?!\*/)[\s\S])*\*/)\n", re.MULTILINE)
_INDENT = re.compile(r"^ +", re.MULTILINE)
# First what stays: a line with a template, a string, and the rest of a line after ' or /.
_IDLE_SPACE = re.compile(
    r"""(^.*`.*$|"(?:\\.|[^"\\])*"|['/].*$)|(?<=[{,;:=>&|?]) +| +(?=[{}=>&|?])""", re.MULTILINE
)


def render(template: str, /, **values: object) -> Markup:
    return Markup(_ENVIRONMENT.get_template(template).render(values))


def asset(path: str) -> Markup:
    """One of Bedside's own scripts or style sheets, to be written into a page as it is."""
    file = ASSETS / path
    text = file.read_text("utf-8")
    return Markup(linked(text, file.parent) if file.suffix == ".js" else text)


def linked(module: str, folder: Path) -> str:
    """A JavaScript module with all that it imports written in, each in a scope of its own.

    So a page is one file, whose policy names one hash. An import map would need Safari 16.4.
    """
    scopes: dict[str, str] = {}

    def resolved(source: str, folder: Path) -> str:
        code = _COMMENT.sub("", source)
        return _IMPORT.sub(lambda line: imported(line[1], (folder / line[2]).resolve()), code)

    def imported(names: str | None, file: Path) -> str:
        if file.suffix != ".js":
            return f"const {names} = {json.dumps(file.read_text('utf-8'))};"
        scope = f"${file.parent.name}_{file.stem}"
        if scope not in scopes:
            source = resolved(file.read_text("utf-8"), file.parent)
            body, exports = _EXPORT.sub("", source), ", ".join(_EXPORT.findall(source))
            scopes[scope] = f"const {scope} = (() => {{\n{body}return {{ {exports} }};\n}})();\n"
        return f"const {names} = {scope};" if names else ""

    own = resolved(module, folder)
    return _INDENT.sub("", "".join([*scopes.values(), own]))


def compact(code: str) -> Markup:
    """One of Bedside's own scripts or style sheets, without the spaces around its punctuation."""
    return Markup(_IDLE_SPACE.sub(r"\1", str(code)))


def script_hash(script: str) -> str:
    """How a content security policy names an inline script."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
