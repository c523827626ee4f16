"""The import rules of docs/code.md."""

import ast
from pathlib import Path

import pytest

from core.studies import STUDIES

ROOT = Path(__file__).resolve().parents[1]
SOURCES = sorted(path.relative_to(ROOT) for path in (ROOT / "core").rglob("*.py"))


def imports(path):
    for node in ast.walk(ast.parse((ROOT / path).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (f"{alias.name}." for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}." for alias in node.names)


def offenders(paths, banned):
    assert paths
    return [
        (str(path), name) for path in paths for name in imports(path) if name.startswith(banned)
    ]


def test_only_the_pages_and_the_server_know_streamlit():
    others = [path for path in SOURCES if path.parts[1] not in ("ui", "server")]
    assert offenders(others, ("streamlit.", "core.ui.", "core.server.")) == []


@pytest.mark.parametrize("study", STUDIES)
def test_a_study_is_imported_by_no_other_and_by_no_shared_code(study):
    assert (
        offenders(
            [path for path in SOURCES if path.parts[1] not in (study, "ui")], f"core.{study}."
        )
        == []
    )
