"""What import-linter cannot see: a shared module that names a study in a string."""

import ast
from pathlib import Path

from core.studies import STUDIES

CORE = Path(__file__).parents[1] / "core"
# The list of studies, the migration of format 1, and the signs that can do harm in any study.
MAY_NAME_ONE = {"studies/__init__.py", "storage/format_1.py", "studies/pelvic_injury.py"}


def test_no_shared_module_names_a_study():
    naming = {
        path.relative_to(CORE).as_posix()
        for path in CORE.rglob("*.py")
        if not STUDIES.keys() & path.relative_to(CORE).parts
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and node.value in list(STUDIES)
    }
    assert naming == MAY_NAME_ONE
