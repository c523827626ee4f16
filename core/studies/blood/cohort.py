"""The table in the paper's units, with what an analyser's export lacks derived, and its sexes."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from core.analysis.model_settings import ModelSettings
from core.analysis.settings import columns_for
from core.data import Cohort, Kind, Role, Roles, Table, suggest_roles
from core.data.cohort import cohort_of_measured, without_flat_columns
from core.data.folds import check_enough
from core.data.quantities.measures import Measured, measure
from core.data.quantities.vocabulary import terms
from core.data.rules import Exclusion
from core.data.table import find_name
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import count, listing, quote
from core.outcomes.classes.outcome import Classes
from core.studies.blood.formulas import FORMULAS, GRANULOCYTE_PARTS

STUDY = "blood"
PAPER_VALUES = tuple(terms(STUDY))[:8]
FEWEST_OF_A_SEX, MOST_PREDICTORS = 10, 300
APART, POOLED = "apart", "pooled"


class Settings(ModelSettings):
    model: str = "tuned"
    sexes: str = APART  # where the numbers allow; or "pooled"; or the one level to fit
    all_subsets: bool = False  # every triple and pair, even above five classes

    own_models: ClassVar = {
        "tuned": "Tuned polynomial",
        "exact": "The paper's polynomial, exact solution",
        "recurrent": "The paper's polynomial, recurrent procedure",
    }


@dataclass(frozen=True, kw_only=True, eq=False)
class BloodCohort(Cohort):
    """``X`` holds numbers, and the column ``sex`` unless that is None."""

    sex: str | None


def assign_roles(table: Table, settings: Settings) -> Roles:
    return _roles(_measured(table, settings), settings)


def prepare(table: Table, settings: Settings) -> BloodCohort:
    measured = _measured(table, settings)
    roles = _roles(measured, settings)
    if len(columns_for(measured.terms, PAPER_VALUES)) < len(PAPER_VALUES):
        # The parts are no predictors, yet nothing can be derived from one that is in doubt.
        measured.table.require_answers(columns_for(measured.terms, GRANULOCYTE_PARTS))
    cohort = cohort_of_measured(measured, roles, Classes, settings.included(table))
    sex = next((name for name in columns_for(measured.terms, ["sex"]) if name in cohort.X), None)
    values = cohort.X.drop(columns=[sex] if sex else [])
    if words := [quote(name) for name in values if values[name].dtype != float]:
        raise InputError(
            f"This study takes numbers only. Leave out {listing(words)}, or set the kind to number."
        )
    if not 0 < values.shape[1] <= MOST_PREDICTORS:
        raise InputError(
            f"This study takes from 1 to {MOST_PREDICTORS} columns of numbers, and there are "
            f"{values.shape[1]:,}."
        )

    sexes, kept, texts = _sexes(cohort, sex, settings.sexes)
    notes = [Note(Topic.PATIENTS, text) for text in texts]
    if not kept.all():
        by_sex = Exclusion(f"{sex} is known, and one that the model is for", int((~kept).sum()))
        cohort = replace(cohort, exclusions=(*cohort.exclusions, by_sex))
    y = cohort.y[kept].cat.remove_unused_categories()
    cohort = without_flat_columns(
        replace(
            cohort,
            X=values[kept],
            y=y,
            outcome=Classes.of(y, cohort.sources.get(y.name), cohort.outcome.term),
            groups=cohort.groups[kept],
        )
    )
    if cohort.y.nunique() < 2:
        raise InputError("The patients of this sex are all of one class.")
    check_enough(cohort.outcome, y, cohort.groups)
    if sexes is not None:
        cohort = replace(
            cohort, X=cohort.X.assign(**{sexes.name: sexes[kept].cat.remove_unused_categories()})
        )
    cohort = replace(cohort, notes=(*cohort.notes, *notes))
    return BloodCohort(**vars(cohort), sex=None if sexes is None else sex)


def _measured(table: Table, settings: Settings) -> Measured:
    return measure(table, STUDY, settings.terms_in(table, STUDY), FORMULAS, list(PAPER_VALUES))


def _roles(measured: Measured, settings: Settings) -> Roles:
    table = measured.table
    roles = suggest_roles(table, settings.outcome)
    is_blood_count = len(columns_for(measured.terms, PAPER_VALUES)) >= 6
    for name, (role, _) in roles.items():
        term = measured.terms.get(name)
        if term == "sex" and role is not Role.OUTCOME and table[name].values.count():
            roles[name] = Role.PREDICTOR, ""
        elif role is Role.PREDICTOR and is_blood_count and term not in PAPER_VALUES:
            roles[name] = Role.LEFT_OUT, "not one of the paper's eight values"
        elif role is Role.PREDICTOR and table[name].kind is not Kind.NUMBER:
            roles[name] = Role.LEFT_OUT, "not a number"
    return settings.corrected_roles(table, roles)


def _sexes(
    cohort: Cohort, column: str | None, wanted: str
) -> tuple[pd.Series | None, np.ndarray, list[str]]:
    """Each row's sex (None to pool them), the rows to keep, and notes."""
    everyone = np.ones(len(cohort.y), bool)
    if column is None:
        if wanted not in (APART, POOLED):
            raise InputError("No column gives the sex, so one sex cannot be fitted alone.")
        return None, everyone, ["No column gives the sex, so one model serves all patients."]
    sexes = cohort.X[column]
    if sexes.dtype == float:
        sexes = sexes.astype("category").cat.rename_categories(lambda code: f"{code:g}")
    sexes = sexes.cat.remove_unused_categories()
    levels = list(sexes.cat.categories)
    if wanted not in (APART, POOLED) or len(levels) == 1:
        level = levels[0] if len(levels) == 1 else find_name(wanted, levels)
        if level is None:
            raise InputError(
                f"The setting “sexes” takes {APART}, {POOLED} or one of "
                f"{listing(map(quote, levels))}."
            )
        kept = (sexes == level).to_numpy()
        notes = [f"The model refuses a patient whose {quote(column)} is not {quote(level)}."]
    else:
        cells = pd.Series(cohort.groups, sexes.index).groupby([sexes, cohort.y], observed=False)
        if wanted == POOLED or len(levels) != 2 or cells.nunique().min() < FEWEST_OF_A_SEX:
            too_few = f"since not every class has {FEWEST_OF_A_SEX} patients of each sex"
            why = "as you chose" if wanted == POOLED else too_few
            note = f"The sexes are pooled, {why}. The paper's authors fit them apart."
            return None, everyone, [note]
        kept = sexes.notna().to_numpy()
        notes = ["Polynomials are fitted to each sex apart, as the paper's authors do."]
    if not kept.all():
        notes.append(f"Set aside {count((~kept).sum(), 'row')} of another or an unknown sex.")
    return sexes, kept, notes
