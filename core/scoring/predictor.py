"""What every study's saved model can do with new cases."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from core.data import Table
from core.data.frames import column_arrays
from core.data.quantities.units import Conversion
from core.messages.errors import InputError
from core.scoring.quantities import Quantity
from core.storage.format import SavedModel, Variable


class RowNotes:
    """What there is to say about each row, and which rows cannot be scored."""

    def __init__(self, *, is_public: bool = False) -> None:
        self.is_public = is_public  # so a range's ends, which are patients' values, are rounded
        self.units: dict[str, Conversion] = {}  # variable -> what it was given in, to show it in
        self.notes: dict[int, list[str]] = defaultdict(list)
        self.reasons: dict[int, list[str]] = defaultdict(list)
        self.outside: set[int] = set()  # of the training range

    @property
    def refused(self) -> set[int]:
        return set(self.reasons)

    def note(self, row: int, text: str) -> None:
        self.notes[row].append(text)

    def refuse(self, row: int, reason: str) -> None:
        self.reasons[row].append(reason)

    def text(self, row: int) -> str:
        if row in self.reasons:
            return "Not scored: " + "; ".join(self.reasons[row])
        return "; ".join(self.notes.get(row, ()))


@dataclass(frozen=True)
class Spelling:
    text: str  # in the file
    level: str | None  # of the model; empty for unknown, and None while it is unmatched


@dataclass(frozen=True)
class NewCases:
    table: Table
    columns: dict[str, str]  # the model's variable, or a helper -> its column in the file
    terms: dict[str, str]  # column -> the paper's variable
    attachments: Mapping[str, bytes]
    units: dict[str, Conversion]  # the model's variable -> from its column's unit
    levels: dict[str, list[Spelling]] = field(default_factory=dict)  # by the model's variable
    scans: tuple[str, ...] = ()  # the columns that the outcome is derived from
    refusal: InputError | None = None  # kept until scoring, as other matches may lift it

    @property
    def used(self) -> list[str]:
        return [*self.columns.values(), *self.scans]


class BasePredictor:
    """X has the model's variables as columns: floats, or categoricals of the model's levels."""

    def __init__(self, model: SavedModel) -> None:
        self.model = model

    @cached_property
    def withheld(self) -> dict[str, frozenset[str]]:
        """What a form must not ask about, since only a few patients had it."""
        return {}

    @property
    def derived(self) -> Collection[str]:
        """The variables that nobody types."""
        return ()

    @cached_property
    def helper_variables(self) -> Sequence[Variable]:
        """The paper's variables that the model does not read, but derives others from."""
        return ()

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        variables = [*self.model.variables, *self.helper_variables]
        return {v.name: Quantity(v, self.model.study) for v in variables if v.kind == "number"}

    def unit_of(self, name: str, rows: RowNotes) -> Conversion:
        return rows.units.get(name) or self.quantities[name].as_trained

    def convert(
        self, name: str, written: np.ndarray, unit: Conversion, index: pd.Index, rows: RowNotes
    ) -> np.ndarray:
        """The numbers as the model reads them. An impossible one refuses its row."""
        rows.units[name] = unit
        values = np.array(unit.apply(written))
        for at, reason in self.quantities[name].refusals(written, unit).items():
            rows.refuse(index[at], reason)
            values[at] = np.nan
        return values

    def conform(
        self, X: pd.DataFrame, cases: NewCases, rows: RowNotes
    ) -> tuple[pd.DataFrame, list[str]]:
        """What takes the whole file to settle, such as its attachments. Also returns notes."""
        return X, []

    def check(self, X: pd.DataFrame, rows: RowNotes) -> pd.DataFrame:
        """Complete each row, and note or refuse what is wrong with it."""
        self.note_extremes(X, rows)
        return X

    def predict(self, X: pd.DataFrame) -> pd.DataFrame:
        raise NotImplementedError

    def note_extremes(self, X: pd.DataFrame, rows: RowNotes, skip: Collection[str] = ()) -> None:
        numbers = column_arrays(X)
        for variable in self.model.variables:
            if variable.range and variable.name not in skip:
                quantity, values = self.quantities[variable.name], numbers[variable.name]
                low, high = self.training_range(variable, rows)
                for at in np.flatnonzero((values < max(low, quantity.near[0])) | (values > high)):
                    rows.outside.add(X.index[at])
                    rows.note(X.index[at], self.outside_range(variable, values[at], rows))

    def training_range(self, variable: Variable, rows: RowNotes) -> tuple[float, float]:
        shown = self.quantities[variable.name].shown_range
        return (shown if rows.is_public else variable.range) or (-np.inf, np.inf)

    def outside_range(
        self, variable: Variable, value: float, rows: RowNotes, *, is_far: bool = False
    ) -> str:
        """Words for a value beyond the training values, if not their range as it is shown."""
        quantity, unit = self.quantities[variable.name], self.unit_of(variable.name, rows)
        said = f"{quantity.label} {unit.show(value, 6)} is"
        low, high = self.training_range(variable, rows)
        if low <= value <= high:
            return f"{said} far below all training values"
        how = "far outside" if is_far or quantity.is_far(value) else "outside"
        return f"{said} {how} the training range, {unit.show_range(low, high)}"

    def as_probabilities(self, probabilities: np.ndarray, index: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(probabilities, index, [f"p_{name}" for name in self.model.classes])
