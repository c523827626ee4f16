import re

import pytest

from core import ASSETS
from core.views.templates import asset, compact, linked
from tests.javascript import deno

MODULES = {
    "count.js": """
const own = "count";
/**
 * Said over two lines.
 */
/** @type {number} */ let calls = 0;
// Of its own.
export function next() { return `${own} ${++calls}`; }
""",
    "parts/twice.js": """
import { next } from "../count.js";
const own = "twice";
export const first = next();
export const twice = () => [own, next(), next()];
""",
    "noisy.js": 'console.log("loaded");\n',
    "words.html": '<p class="a">\\n “b”</p>\n',
    "main.js": """
import { next } from "./count.js";
import "./noisy.js";
import {
  first,
  twice,
} from "./parts/twice.js";
import WORDS from "./words.html" with { type: "text" };
const own = "main";
console.log(own, first, twice(), next(), WORDS);
""",
}


def test_a_linked_module_does_what_its_files_do(tmp_path):
    (tmp_path / "parts").mkdir()
    for name, text in MODULES.items():
        (tmp_path / name).write_text(text, "utf-8")
    expected = deno("run", tmp_path / "main.js").stdout
    assert "count 4" in expected
    (tmp_path / "linked.js").write_text(linked(MODULES["main.js"], tmp_path), "utf-8")
    for name in MODULES:
        (tmp_path / name).unlink()
    assert deno("run", tmp_path / "linked.js").stdout == expected


@pytest.mark.parametrize("file", sorted(ASSETS.rglob("*.js")), ids=lambda file: file.name)
def test_a_script_imports_and_exports_only_in_ways_that_can_be_linked(file):
    script = asset(file.relative_to(ASSETS).as_posix())  # a cycle would never end
    own = re.findall(r"^export .*", file.read_text("utf-8"), re.MULTILINE)
    assert re.findall(r"^(?:import|export) .*", script, re.MULTILINE) == own
    assert not re.search(r"^const \{[^}]* as ", script, re.MULTILINE)
    assert "</script" not in script


@pytest.mark.parametrize("name", ["signs.js", "values.js", "form.css"])
def test_compact_code_is_formatted_back_to_the_same_code(name, tmp_path):
    code = asset(f"form/{name}")
    assert len(compact(code)) < 0.95 * len(code)
    whole, short = tmp_path / f"whole-{name}", tmp_path / f"short-{name}"
    whole.write_text(code, "utf-8")
    short.write_text(compact(code), "utf-8")
    assert deno("fmt", whole, short).returncode == 0
    texts = [file.read_text("utf-8") for file in (whole, short)]
    if name.endswith(".css"):  # the formatter leaves some commas and colons as they are
        texts = [re.sub("([,:]) ", r"\1", text) for text in texts]
    assert texts[0] == texts[1]
