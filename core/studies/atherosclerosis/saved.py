"""What a saved model of the atherosclerosis study derives in a new file."""

from dataclasses import replace
from typing import ClassVar

from core.data.quantities.measures import measure
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.outcomes.classes.saved.model import SavedClassifier
from core.scoring.measured import MeasuredModel
from core.scoring.new_cases import NewCases
from core.studies.atherosclerosis.cohort import FORMULAS
from core.studies.atherosclerosis.ultrasound import OUTCOME, PARTS, with_outcome


class AtherosclerosisModel(SavedClassifier, MeasuredModel):
    formulas: ClassVar = FORMULAS
    helpers: ClassVar = {"BMI": ("height", "weight")}
    outcome_source: ClassVar = "the ultrasound"

    def with_outcome_derived(self, cases: NewCases) -> NewCases:
        """As in training, the carotid ultrasound gives the outcome where the file does not."""
        outcome, table = self.outcome, cases.table
        scans = {name: term for name, term in cases.terms.items() if term in PARTS}
        name, taken = cases.columns.get(outcome.name, outcome.name), cases.columns.values()
        is_derivable = scans and outcome.term == OUTCOME and outcome.kind == "yes-no"
        # An outcome column that was set aside, or has unmatched classes, is not filled in.
        is_open = name not in table.names or (name in taken and table[name].unread.empty)
        if not (is_derivable and is_open):
            return cases
        found = measure(table, self.study, scans, [], [])
        if any(found.table[scan].question for scan in scans):
            return replace(cases, table=found.table, outcome_parts=tuple(scans))
        try:
            derived = with_outcome(found, name)
        except InputError as error:  # the predictions do not need it
            return replace(cases, table=table.noting(Note(Topic.DECISION, str(error))))
        if derived is found:
            return cases
        return replace(
            cases,
            table=table.with_columns(derived.table[name]).noting(*derived.all_notes),
            columns=cases.columns | {outcome.name: name},
            outcome_parts=tuple(scans),
        )
