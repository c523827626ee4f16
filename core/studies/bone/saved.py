"""The bone model as it is saved: its materials, and each sub-dataset's choice. It refits on use."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt
from sklearn.metrics import r2_score

from core.data import Kind
from core.data.records import Record
from core.data.spectra.meaning import Reading
from core.data.table import find_name
from core.evaluation.held_out import MODEL
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.messages.wording import count, listing, quote
from core.scoring.model import SavedModel
from core.scoring.new_cases import NewCases, RowNotes
from core.studies.bone.instruments.attachments import (
    Attachment,
    Peak,
    features,
    only_of,
    read_attachments,
    unused_notes,
)
from core.studies.bone.instruments.matching import Matcher, material_names
from core.studies.bone.model.blend import Blend
from core.studies.bone.model.filling import MixtureFiller
from core.studies.bone.model.forecast import forecast
from core.studies.bone.model.methods import METHODS
from core.studies.bone.model.replicates import MOST_RECTANGLES, Replicates, as_design, variable_of
from core.studies.bone.model.spread import Spread
from core.studies.bone.outcome import Replicated


class Parameters(Record):
    design: tuple[tuple[float | None, ...], ...] = Field(min_length=2, max_length=MOST_RECTANGLES)
    values: tuple[float, ...]
    owner: tuple[NonNegativeInt, ...]  # each measurement's row of ``design``
    choices: tuple[tuple[str, NonNegativeInt], ...] = Field(min_length=2, max_length=200)
    seed: NonNegativeInt
    spread: Spread
    blocks: dict[str, tuple[str, ...]]  # the variables that come from spectra and images
    peaks: tuple[Peak, ...]
    material_column: str | None
    is_blended: bool = False  # the first models had only the paper's ensemble


class BoneModel(SavedModel):
    outcome: Replicated

    @cached_property
    def stored(self) -> Parameters:
        return Parameters.model_validate(self.parameters)

    @cached_property
    def design(self) -> np.ndarray:
        return np.array(self.stored.design, float)

    def check_parts(self) -> None:
        saved = self.stored
        if (
            self.design.shape[1] != as_design(self.blank_row()).shape[1]
            or len(saved.values) != len(saved.owner)
            or set(saved.owner) != set(range(len(self.design)))
            or any(point >= len(METHODS[method].grid) for method, point in saved.choices)
        ):
            raise ValueError("the table does not fit the variables")

    @property
    def derived(self) -> set[str]:
        return {name for names in self.stored.blocks.values() for name in names}

    @cached_property
    def blend(self) -> Blend:
        saved = self.stored
        data = Replicates(
            X=pd.DataFrame(self.design),
            material=np.arange(len(self.design)),
            values=np.array(saved.values),
            owner=np.array(saved.owner),
        )
        return Blend(
            data=data,
            variable_of=variable_of(self.blank_row()),
            Y=data.draw(len(saved.choices), seed=saved.seed),
            choices=saved.choices,
            filler=MixtureFiller(random_state=saved.seed).fit(self.design),
            is_blended=saved.is_blended,
            seed=saved.seed,
        )

    def conform(
        self, X: pd.DataFrame, cases: NewCases, rows: RowNotes
    ) -> tuple[pd.DataFrame, list[str]]:
        """Add the variables of the attached spectra and images."""
        if not (self.derived and cases.attachments):
            return X, []
        names = self.names_in(cases)
        if names is None:
            raise InputError(
                "To match the attached files, the table needs the column "
                f"{quote(self.stored.material_column or '')}."
            )
        attachments = self.read_files(cases.attachments, names)
        return self.with_features(X, names, attachments), unused_notes(attachments)

    def names_in(self, cases: NewCases) -> pd.Series | None:
        """From the material's column, or else the first other one that could hold names."""
        table = cases.table
        spare = [column for column in table.columns if column.name not in cases.columns.values()]
        found = [
            find_name(self.stored.material_column or "", table.names),
            *(name for name, term in cases.terms.items() if term == "material"),
            *(c.name for c in spare if c.kind not in (Kind.NUMBER, Kind.DATE, Kind.EMPTY)),
        ]
        column = next(filter(None, found), None)
        return material_names(table[column].values) if column else None

    def read_files(
        self,
        files: Mapping[str, bytes],
        names: pd.Series,
        matches: Mapping[str, str] | None = None,
        readings: Mapping[str, Reading] | None = None,
    ) -> list[Attachment]:
        matcher = Matcher(list(names.dropna().unique()), matches or {})
        attachments = read_attachments(files, matcher, self.stored.peaks, readings or {})
        return only_of(attachments, self.stored.blocks)

    def with_features(
        self, X: pd.DataFrame, names: pd.Series, attachments: Sequence[Attachment]
    ) -> pd.DataFrame:
        for frame in features(attachments, self.stored.peaks).values():
            X = X.fillna(frame.reindex(names).set_axis(X.index))
        return X

    def check(self, X: pd.DataFrame, rows: RowNotes) -> pd.DataFrame:
        is_blank = X.isna()
        lacks = is_blank.drop(columns=list(self.derived))
        for block, names in self.stored.blocks.items():
            lacks[block] = is_blank[list(names)].all(axis="columns")
        labels = lacks.columns.to_numpy()
        for row, lacking in zip(X.index, lacks.to_numpy(bool), strict=True):
            if lacking.any():
                rows.note(row, f"{listing(labels[lacking])} filled in, which widens the interval")
        for row in X.index[X.isna().all(axis="columns")]:
            rows.refuse(row, "there is nothing to predict from")
        self.note_extremes(X, rows, skip=self.derived)
        return X

    def predict(self, X: pd.DataFrame, target: float | None = None) -> pd.DataFrame:
        return forecast(self.blend, self.stored.spread, X, target)

    def trained_on(self) -> str:
        materials = count(self.patients, "simulated material" if self.simulated else "material")
        return f"Trained on {count(self.rows, 'measurement')} of {materials}."

    def quality(self) -> str:
        return f"r² {self.held_out[MODEL]['r2']:.2f}"

    def tested_on(
        self, cases: NewCases, X: pd.DataFrame, predictions: pd.DataFrame, runner: Runner
    ) -> tuple[None, list[str]]:
        name = self.outcome.name
        measured = cases.units[name].apply(cases.table[cases.columns[name]].values)
        both = predictions.assign(measured=measured).dropna(subset="measured")
        if both["measured"].nunique() < 5:
            return None, []
        held = both["measured"].between(both["lower"], both["upper"]).sum()
        return None, [
            f"Against the {len(both):,} measurements in the file, r² is "
            f"{r2_score(both['measured'], both['mean']):.2f}, and the 90% interval held {held:,} "
            "of them."
        ]
