"""What the report of a run says."""

from dataclasses import replace

import numpy as np

from core.analysis.model_settings import ModelSettings
from core.data import Role
from core.data.deriving import behind
from core.data.exploring.explored import Explored
from core.data.formulas.formula import has_gaps
from core.data.labels import unit_of, with_unit
from core.messages.wording import count, listing, quote
from core.outcomes import kind_of
from core.studies.run import Run
from core.studies.withholding import without_identifiers
from core.views.blocks import Listing, Text, reported
from core.views.exploring.missing import missing_table
from core.views.exploring.sections import report_blocks
from core.views.report.document import Bullets, Document, Part, Passage, ToWrite
from core.views.report.manuscript import Manuscript, repeating
from core.views.runs import runs_tried

_MOST_PREDICTORS_NAMED = 40
_BY_RILEY = (
    "The sample size was judged, after the analysis, by published criteria (Riley et al., 2019a; "
    "Riley et al., 2019b)."
)
_UNCOUNTED = ToWrite("how many other runs were tried. The command line does not count runs.")
_MEASUREMENT = ToWrite("why these were chosen, and how and when each was measured.")
_LIMITS = (
    "Held-out figures come from this one table. They do not show how the model does in another "
    "place or year.",
    "Bedside is a research tool, not a certified medical device.",
)


def report_of(run: Run, name: str = "", tried: int | None = None) -> Document:
    """``tried`` counts the study's runs, where that is known, and this one has ``name``."""
    content, account = run.sections, run.sections.account()
    cohort = run.result.cohort
    flow, table_one, *gaps = report_blocks(run.table, cohort, run.study.unit)
    assert isinstance(table_one, Listing)
    explored = Explored.of(run.table, cohort)
    participants = Passage(
        "Participants" if content.has_checklist else "Data",
        [f"{_analysed(run)} {account.observed}".rstrip()],
        [flow, replace(table_one, title=f"Characteristics of the {run.study.unit}s")],
    )
    supplement = [
        _reading(run),
        Part("Missing data", [missing_table(explored), *gaps]),
        *(
            Part(each.title, each.at_defaults())
            for each in kind_of(cohort.outcome).explore(explored, cohort)
        ),
        Part(content.picture_title, content.picture()),
        *(Part(each.title, each.at_defaults()) for each in reported(content.tabs())),
        _repeating(run),
    ]
    predictors = count(cohort.X.shape[1], "candidate predictor")
    limits = [content.shortfall(), *account.limits, *content.own_limits()]
    if tried and tried > 1:
        limits.append(runs_tried(tried))
    return Manuscript(
        title=_title(run, account.aim),
        file_name=run.file_name,
        run_name=name,
        simulated=run.simulated,
        credit=cohort.credit,
        account=account,
        objective=f"The aim was to develop and test a model of {account.aim}.",
        design=f"The study had {_patients(run)} and {predictors}. {content.design()}",
        conclusion=run.verdict(),
        methods=_methods(run),
        software=[_tried(tried)],
        participants=participants,
        own_limits=limits,
        limits=[*content.limits, *_LIMITS],
        supplement=supplement,
        checklist=content.also_to_supply if content.has_checklist else None,
    ).document()


def _title(run: Run, aim: str) -> str:
    """The user's own, or else one that says what was done: a page's name is no title."""
    is_named = run.title != run.study.title
    return run.title if is_named else f"Development and internal validation of a model of {aim}"


def _patients(run: Run) -> str:
    return count(len(np.unique(run.result.cohort.patients)), run.study.unit)


def _analysed(run: Run) -> str:
    cohort = run.result.cohort
    return f"The analysis had {_patients(run)}, from {count(cohort.rows_read, 'row')} read."


def _methods(run: Run) -> list[Passage]:
    cohort, size = run.result.cohort, run.sections.size_verdict()
    predictors = (
        f"The study had {count(cohort.X.shape[1], 'candidate predictor')}, with "
        f"{cohort.X.isna().to_numpy().mean():.1%} of their values missing: "
        f"{listing(cohort.predictor_names, most=_MOST_PREDICTORS_NAMED)}."
    )
    return [
        Passage("Predictors", [predictors, *_formulas(run), _MEASUREMENT]),
        *([Passage("Sample size", [f"{_BY_RILEY} {size.text}"])] if size else []),
    ]


def _tried(tried: int | None) -> str | ToWrite:
    if not tried:
        return _UNCOUNTED
    return runs_tried(1) if tried == 1 else f"This is one of {tried:,} runs that were tried."


def _reading(run: Run) -> Part:
    used = _columns_used(run)
    table = replace(run.table, columns=tuple(c for c in run.table.columns if c.name in used))
    # A report travels, so it takes the wording that quotes no cell.
    notes = [note.text for note in (*table.all_notes, *run.result.cohort.notes) if note.text]
    source = Text(f"The table was read as {run.table.source}.")
    return Part("How the file was read", [source, *([Bullets(notes)] if notes else [])])


def _columns_used(run: Run) -> set[str]:
    cohort, table = run.result.cohort, run.table
    names = {*cohort.X, cohort.y.name, *cohort.recorded_flags.values(), *cohort.terms}
    names |= {name for step in cohort.exclusions for name in step.columns}
    names |= run.settings.chosen(table, Role.PATIENT)
    if isinstance(run.settings, ModelSettings):
        names |= {table[name].name for name in run.settings.serving() if name in table.names}
    columns = [column for column in table.columns if column.name in names]
    return {name for column in columns for name in (column.name, *behind(column))}


def _formulas(run: Run) -> list[str]:
    derived = without_identifiers(run.specification, run.table).reading.derived
    return [
        f"{quote(with_unit(name, unit_of(run.table[name])), longest=160)} was derived as {text}."
        + " Its values are withheld, as one may name a patient." * has_gaps(text)
        for name, text in derived.items()
    ]


def _repeating(run: Run) -> Part:
    command = without_identifiers(run.specification, run.table).command(run.file_name)
    return repeating(command, run.result.cohort.sha256)
