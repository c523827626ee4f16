"""An external validation as a paper and a supplement. It holds no row, and quotes no cell."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from core.analysis.external import ExternalSections
from core.data.exploring.explored import Explored, readable_frame
from core.data.rules import Exclusion
from core.messages.wording import count, listing, quote
from core.scoring.external import External
from core.scoring.model import SavedModel
from core.scoring.score import Scores
from core.views.blocks import Text, reported
from core.views.exploring.flow import flow_drawing
from core.views.exploring.missing import missing_table
from core.views.exploring.table_one import table_one_listing
from core.views.report.document import Bullets, Document, Part, Passage, ToWrite
from core.views.report.manuscript import Manuscript, repeating

_MOST_PREDICTORS_NAMED = 40
_TO_SUPPLY = {
    "16": "How the setting, eligibility and definitions differ from those where the model was made",
    "22": "Where the model is published",
}
_OVERLAP = ToWrite("whether any of these patients served to develop the model.")
_UNSHIFTED = ToWrite("the form's base rate. The command tests the chances before their shift.")


def validation_paper(
    content: ExternalSections, scores: Scores, file_name: str, flags: Sequence[str] = ()
) -> Document:
    """``flags`` say, in a shell's words, how the file was read and matched."""
    external = content.external
    if external.doubt:
        raise external.doubt
    model, cohort, account = external.model, external.cohort, content.account()
    explored, name = _as_the_model_read_them(external, scores), quote(model.name, longest=120)
    verdict, *asides = (block for block in content.headline() if isinstance(block, Text))
    size, patients = content.size_verdict(), count(external.held_out.patients(), "patient")
    shortfall = size.text if size.tone == "caution" else ""
    flow = (
        f"Of the {count(cohort.rows_read, 'row')} read, {scores.scored:,} were scored. The "
        f"{len(cohort.y):,} of those with a known outcome were analysed. {account.observed}"
    )
    own = [
        *([verdict.text] if external.is_training_table else []),
        shortfall,
        *account.limits,
        *(aside.text for aside in asides if aside.tone != "plain"),
    ]
    table_one = table_one_listing(explored, explored.outcome, explored.predictors, "patient")
    command = ["bedside predict MODEL.json", shlex.quote(file_name), *flags]
    command += ["--new-patients"] * external.are_new + ["--report validation.docx"]
    return Manuscript(
        title=f"External validation of {model.name}",
        file_name=file_name,
        simulated=external.is_simulated,
        credit=external.cohort.credit,
        account=account,
        objective=f"The aim was to validate {name}, an existing model of {account.aim}.",
        design=f"The model was applied, without refitting, to {patients}."
        + " Its chances were shifted to the base rate stated for its form." * bool(external.shift),
        conclusion=verdict,
        methods=[
            Passage("The model", [*_model(model), _OVERLAP]),
            Passage("Predictors", _predictors(model, explored)),
            Passage("Sample size", [size.text]),
        ],
        participants=Passage(
            "Participants",
            [flow],
            [
                flow_drawing(explored, "patient"),
                replace(table_one, title="Characteristics of the patients"),
            ],
        ),
        own_limits=own,
        limits=content.limits,
        supplement=[
            Part("How the file was read", _bullets(scores.travelling_notes)),
            Part("Missing data", [missing_table(explored)]),
            *(Part(each.title, each.at_defaults()) for each in reported(content.tabs())),
            repeating(" ".join(command), cohort.sha256, *[_UNSHIFTED] * bool(external.shift)),
        ],
        checklist=_TO_SUPPLY,
    ).document()


def _bullets(notes: Sequence[str]) -> list[Bullets]:
    return [Bullets(notes)] if notes else []


def _model(model: SavedModel) -> list[str | ToWrite]:
    made = (
        f"The model, {quote(model.name, longest=120)} (id {model.id}), was saved on "
        f"{model.created.day} {model.created:%B %Y}, with Bedside {model.bedside}. "
        f"{model.trained_on()} {model.whose_data}".rstrip()
    )
    cite = ToWrite("cite the model's own paper, and say whom it was made for.")
    if not (literature := model.literature):
        return [made, cite]
    source = f"Its source is: {literature.citation}" if literature.citation else cite
    return [f"{made} {literature.how_checked(model.is_recalibrated)}", source]


def _predictors(model: SavedModel, explored: Explored) -> list[str | ToWrite]:
    names = [explored.labels[name] for name in explored.predictors]
    missing = explored.frame[list(explored.predictors)].isna().to_numpy().mean()
    blanks = (
        "A row that lacked a value which the formula needed was not scored."
        if model.literature
        else "A missing value was left to the saved model, which treats it as unknown."
    )
    return [
        f"The model had {count(len(names), 'predictor')}: "
        f"{listing(names, most=_MOST_PREDICTORS_NAMED)}. In the rows analysed, {missing:.1%} of "
        f"their values were missing. {blanks}",
        ToWrite("how and when each was measured here."),
    ]


def _as_the_model_read_them(external: External[SavedModel], scores: Scores) -> Explored:
    """In the model's own levels and units: a level that it lacks may be anything, even a name."""
    model, cohort = external.model, external.cohort
    outcome = cohort.y.name
    variables = [own for own in model.variables if own.name != outcome]
    frame = external.X[[own.name for own in variables]].copy()
    for name in frame.columns.intersection(list(model.quantities)):
        frame[name] = model.quantities[name].as_trained.undo(frame[name])
    steps = [
        Exclusion("the model can score the row", cohort.rows_read - scores.scored),
        Exclusion("the outcome is known", scores.scored - len(cohort.y)),
    ]
    return replace(
        Explored.of_outcome(cohort),
        frame=readable_frame({**frame, outcome: cohort.y}),
        predictors=tuple(frame),
        labels={own.name: own.title for own in variables} | {outcome: cohort.label(outcome)},
        exclusions=tuple(step for step in steps if step.rows),
    )
