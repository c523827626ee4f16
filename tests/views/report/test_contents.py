import io
import re
import shlex
import tomllib
from functools import cache

import docx
import pytest

from core import ASSETS
from core.cli import main
from core.execution.runner import Runner
from core.studies import STUDIES
from core.studies.report import report_of
from core.studies.run import run_study
from core.studies.specification import Specification
from core.views.blocks import Chart, Drawing
from core.views.downloads import as_csv_file
from core.views.report import files
from core.views.report.document import Passage
from tests.helpers import as_if_real, table_of
from tests.outcomes.number.test_results import patients
from tests.views.report.test_kinds import COX, LINEAR, ran, timed, validated

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_split")]
CASES = [
    *((key, None) for key in STUDIES if key != "own"),
    *(("own", model) for model in ("logistic", "points", "additive")),
]


@cache
def report(key, model):
    code = STUDIES[key]
    table = table_of(code.example.example().head(200))
    chosen = {"model": model, "attachments": code.example_files()}
    settings = code.method.Settings(
        outcome=code.method.default_outcome(table), **{k: v for k, v in chosen.items() if v}
    )
    done = run_study(Specification(study=key, settings=settings), "table.csv", table, Runner())
    return report_of(done, "Without age", 3)


@pytest.mark.parametrize(("key", "model"), CASES)
def test_every_report_becomes_a_word_file_with_all_its_figures(key, model):
    document = report(key, model)
    word = docx.Document(io.BytesIO(files.word(document, Runner())))
    pictured = word.element.xpath("//wp:docPr/@descr")
    for exhibit in document.exhibits(Runner()):
        if isinstance(exhibit, Chart | Drawing):
            assert any(title.startswith(exhibit.title) for title in pictured)
    text = "\n".join(paragraph.text for paragraph in word.paragraphs)
    assert "Run: Without age." in text
    assert "3 runs were tried" in text
    assert "Table 1. Characteristics of the " in text
    assert not re.findall(
        r"[uU]nder (?:Settings|Data)|\b[pP]ress\b|which is the same|= False", text
    )
    assert text.count("SEM") < 100  # the bone study has 256 such variables


def test_the_tripod_list_names_only_sections_that_exist():
    cox = ran(timed(150, censoring=1.2), **COX)
    documents = [
        *(report(*case) for case in CASES),
        report_of(cox),
        report_of(ran(patients(rows=120), **LINEAR, hold_out_where="noise > 0")),
        validated(cox, timed(120, seed=5, censoring=0.5))[0],
    ]
    parts = [part for document in documents for part in (*document.parts, *document.supplement)]
    titles = {part.title for part in parts}
    titles |= {own.heading for part in parts for own in part.blocks if isinstance(own, Passage)}
    rows = tomllib.loads((ASSETS / "report" / "tripod.toml").read_text("utf-8"))["row"]
    assert {title for row in rows for title in row.get("sections", ())} <= titles


def test_the_command_line_writes_word_for_a_fit_and_for_a_validation(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_bytes(as_csv_file(as_if_real("blood")))
    fit = "fit blood t.csv --outcome 'organ system' --workers 1 --save m.json --report fit.DOCX"
    for command in (fit, "predict m.json t.csv --report validation.docx"):
        assert not main(shlex.split(command))
    fitted, validated = (docx.Document(name) for name in ("fit.DOCX", "validation.docx"))
    assert any("does not count runs" in paragraph.text for paragraph in fitted.paragraphs)
    assert validated.paragraphs[0].text.startswith("External validation")
    assert len(validated.inline_shapes) >= 2
