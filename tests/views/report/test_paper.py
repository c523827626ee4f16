"""The paper's prose, its limits and its references, for an outcome of classes."""

import ast
import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import core
from core.cli import main
from core.evaluation.estimate import Estimate
from core.execution.runner import Runner
from core.studies.report import report_of
from core.studies.run import run_study
from core.studies.specification import Specification
from core.views.blocks import Hint, Listing, Text
from core.views.report.document import SUPPLEMENT, Document, Part, Subheading
from core.views.report.references import sources
from tests.helpers import table_of

CITATION = re.compile(r"(?:\(|; )([A-Z][^();,\d]+, (?:19|20)\d\d[ab]?)(?=[;)])")


def ward(patients):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(patients, 2)).round(2), columns=["marker", "noise"])
    is_ill = random.random(patients) < 1 / (1 + np.exp(-1.5 * frame["marker"]))
    return frame.assign(ill=np.where(is_ill, "yes", "no"))


def study(frame, **settings):
    specification = Specification(study="own", settings={"outcome": "ill", **settings})
    return run_study(specification, "ward.csv", table_of(frame), Runner())


@cache
def sound():
    return report_of(study(ward(420), model="logistic"), tried=1)


def prose(contents, title):
    return " ".join(piece.text for piece in dict(contents)[title] if isinstance(piece, Text))


def test_the_numbers_in_the_prose_are_those_of_the_json(tmp_path, capsys):
    ward(420).to_csv(file := tmp_path / "ward.csv", index=False)
    main(
        ["fit", "own", str(file), "--outcome=ill", "--set=model=logistic", "--workers=1", "--json"]
    )
    found, contents = json.loads(capsys.readouterr().out), sound().contents(Runner())
    model, results = found["held_out"]["model"], prose(contents, "Results")

    def written(key):
        return "{:.3f} (95% CI {:.3f} to {:.3f})".format(model[key], *model["intervals"][key])

    assert f"AUC was {written('auc')}" in prose(contents, "Abstract")
    assert f"log-loss was {written('log_loss')}" in results
    gain = found["held_out"]["base_rate"]["log_loss"] - model["log_loss"]
    assert f"was −{gain:.3f} (" in results
    assert f"Of the {found['patients']} patients, {(ward(420)['ill'] == 'yes').sum()} (" in results
    ratio = "{value:.2f} (95% CI {low:.2f} to {high:.2f})".format(**found["odds_ratios"]["marker"])
    assert f"for 1 term. Marker, per 1: {ratio}." in results


def test_the_paper_is_short_and_the_supplement_repeats_none_of_it():
    exhibits = [own.title.split(". ", 1) for own in sound().exhibits(Runner())]
    paper = {number: title for number, title in exhibits if " S" not in number}
    assert sorted(number.split()[0] for number in paper) == ["Figure"] * 4 + ["Table"] * 3
    assert not set(paper.values()) & {title for number, title in exhibits if " S" in number}
    texts = [getattr(own, "text", "") for _, part in sound().contents(Runner()) for own in part]
    assert " ".join(texts).count("unpenalised maximum likelihood") == 1


def test_the_models_table_has_the_unadjusted_ratios_too():
    [table] = [own for own in sound().exhibits(Runner()) if own.title == "Table 2. Odds ratios"]
    frame = ward(420)
    alone = sm.Logit(frame["ill"] == "yes", sm.add_constant(frame["marker"])).fit(disp=False)
    cells = table.frame["Unadjusted odds ratio (95% CI)"]
    assert cells[0].estimate.value == pytest.approx(np.exp(alone.params["marker"]), rel=1e-4)
    assert list(table.frame)[2:] == ["Adjusted odds ratio (95% CI)", "P"]


def test_the_title_says_what_was_done():
    assert sound().title == "Development and internal validation of a model of “ill”"


def test_the_checklist_points_only_at_headings_that_there_are():
    contents = sound().contents(Runner())
    headings = {title for title, _ in contents} | {
        own.text for _, pieces in contents for own in pieces if isinstance(own, Subheading)
    }
    [checklist] = dict(contents)["TRIPOD+AI"]
    named = set("; ".join(filter(None, checklist.frame["In this report"])).split("; "))
    assert {"Abstract", "The model", "Missing data"} <= named <= headings


def test_only_the_limits_that_a_run_has_are_said():
    frame = ward(60).assign(other=np.arange(60) % 7 / 10, third=np.arange(60) % 11 / 10)
    frame.loc[::3, "noise"] = np.nan
    run = study(frame, model="logistic", keep=2)
    weak, strong = report_of(run, tried=4).contents(Runner()), sound().contents(Runner())
    for limit in ("too small", "Many values were missing", "were picked from 4", "4 runs were"):
        assert limit in prose(weak, "Discussion")
        assert limit not in prose(strong, "Discussion")
    assert "too small" in run.verdict().text
    assert "too small" in prose(weak, "Abstract")


def test_rows_that_may_be_double_entries_are_a_limit():
    twice = pd.concat([ward(60), ward(60)[:30]], ignore_index=True)
    sections = study(twice, model="logistic").sections
    limits = " ".join(sections.own_limits())
    assert "Of the 90 rows, 30 repeated another" in limits
    assert (
        "there are 60, counting equal rows once" in sections.sample_size().default_blocks()[0].text
    )
    assert "repeated another" not in prose(sound().contents(Runner()), "Discussion")


def test_a_model_that_cannot_be_read_is_shown_by_what_mattered():
    document = report_of(study(ward(100), model="penalised"))
    contents = document.contents(Runner())
    assert "clearly depended on Marker," in prose(contents, "Results")
    exhibits = list(document.exhibits(Runner()))
    assert "Figure 2. Which variables matter" in [own.title for own in exhibits]
    tables = "".join(own.frame.to_csv() for own in exhibits if isinstance(own, Listing))
    assert "which is the same" not in tables


def test_hints_and_rows_of_zeros_are_left_out():
    cells = [Estimate(0, 0, 0).cell(".1f"), Estimate(0, 0, 0.2).cell(".1f")]
    blocks = [Hint("Press it."), Listing("Gain", pd.DataFrame({"Of": ["a", "b"], "Gain": cells}))]
    document = Document(
        title="", subtitle="", simulated=False, headline=[], parts=[Part("Results", blocks)]
    )
    [(_, [table])] = document.contents(Runner())
    assert table.frame["Of"].tolist() == ["b"]


def test_a_paper_lists_the_sources_that_it_cites_and_no_others():
    contents = sound().contents(Runner())
    titles = [title for title, _ in contents]
    paper = " ".join(prose(contents, title) for title in titles[: titles.index(SUPPLEMENT) - 1])
    listed = {piece.text for piece in dict(contents)["References"]}
    assert listed == {sources()[key] for key in CITATION.findall(paper)}
    assert sources()["Vickers and Elkin, 2006"] in listed


@pytest.mark.parametrize("key", sources())
def test_a_reference_begins_with_the_author_and_has_the_year_that_cite_it(key):
    assert sources()[key].startswith(key.split()[0].rstrip(","))
    assert re.search(r"\d{4}", key)[0] in sources()[key]


def test_every_source_that_any_report_can_cite_is_listed_and_every_one_listed_is_cited():
    cited = set()
    for file in Path(core.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Constant) and node not in docstrings:
                cited.update(CITATION.findall(str(node.value)))
    assert cited == set(sources())
