"""What every study's run ends in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
import pandas as pd
from typing_extensions import TypeVar

from core.analysis.settings import StudySettings
from core.data import Cohort
from core.evaluation.held_out import MODEL, HeldOut
from core.scoring.model import SavedModel

S = TypeVar("S", bound=StudySettings, default=StudySettings, covariant=True)
C = TypeVar("C", bound=Cohort, default=Cohort, covariant=True)


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings(Generic[S, C]):
    study: str
    settings: S
    cohort: C
    held_out: HeldOut

    def summary(self) -> dict[str, Any]:
        """For ``fit --json``."""
        raise NotImplementedError

    def to_model(self, name: str) -> SavedModel:
        raise NotImplementedError

    def held_out_frame(self) -> pd.DataFrame | None:
        """Each row's held-out prediction, if the study gives them out."""
        return None

    def prepare_model(self) -> None:
        """Do now whatever would make ``to_model`` slow."""

    @property
    def paired_draws(self) -> Mapping[str, np.ndarray]:
        """The model's measures in each resample, by which two runs are compared."""
        return {key: self.held_out.draws[MODEL][key] for key in self.cohort.outcome.measures}


def describe_test(cohort: Cohort, held_out: HeldOut) -> dict[str, Any]:
    """The fields of a saved model that tell of its patients and its held-out results."""
    return {
        "credit": cohort.credit,
        "table_sha256": cohort.sha256,
        "rows": len(cohort.y),
        "patients": cohort.n_patients,
        "held_out": held_out.scores(),
    }
