"""What a table gives to a model's test besides predictors: splits and names."""

import pandas as pd

from core.analysis.model_settings import ModelSettings
from core.data import Cohort, Kind, Role, Table
from core.data.patients import patient_columns
from core.data.rules import parse_rule
from core.evaluation.splits import Splits, Way
from core.messages.errors import InputError
from core.messages.wording import count, quote

ROW_NUMBER = "row in the file"


def splits_for(table: Table, cohort: Cohort, settings: ModelSettings) -> Splits:
    by, where, seed = settings.hold_out_by, settings.hold_out_where, settings.seed
    if by and where:
        raise InputError("Hold out by a column or by a rule, and not by both.")
    if by:
        column = table[by]
        table.require_answers([column.name])
        return Splits.by_level(cohort, column.values.loc[cohort.X.index].rename(column.name), seed)
    if where:
        rule = parse_rule(where, table.names)
        meets = pd.Series(rule.check(table)[0], table.index)
        shown = str(rule.without_identifiers(table, settings.chosen(table, Role.PATIENT)))
        return Splits.by_rule(cohort, meets.loc[cohort.X.index].to_numpy(), shown, seed)
    return Splits.stratified(cohort, seed)


def notes_on_splits(splits: Splits) -> list[str]:
    scheme, notes = splits.scheme, []
    if scheme.way is Way.RULE:
        [(_, train, test)] = splits.plan
        notes.append(
            f"The test holds out the {count(len(test), 'row')} that meet {quote(scheme.by)}, and "
            f"learns from {len(train):,} others. A blank does not meet the rule."
        )
    if splits.straddling:
        notes.append(
            f"{count(splits.straddling, 'patient has', 'patients have')} rows on both sides of a "
            "split. While one of a patient's rows is held out, the model learns from none of them."
        )
    return notes


def identifying_columns(table: Table, cohort: Cohort, settings: ModelSettings) -> pd.DataFrame:
    """What tells the cohort's rows apart, and the column by which they were held out."""
    patients = set(patient_columns(table).found) | settings.chosen(table, Role.PATIENT)
    found = {
        column.name: column.values
        for column in table.columns
        if column.name != cohort.y.name
        and (column.kind is Kind.IDENTIFIER or column.name in patients)
    }
    if not found:
        found[ROW_NUMBER] = cohort.X.index.to_series()
    if by := settings.hold_out_by:
        found[table[by].name] = table[by].values
    return pd.DataFrame(found).loc[cohort.X.index]
