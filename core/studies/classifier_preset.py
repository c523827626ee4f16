"""The parts of the contract that every study of a class outcome fulfils alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from core.evaluation.held_out import MODEL
from core.outcomes.classes.analysis import Analysis
from core.outcomes.classes.form.classifier_form import respond
from core.outcomes.classes.sections import HOLDS
from core.storage.format import SavedModel
from core.studies.preset import Example, Method, Preset, S, Sections
from core.views.forms.form import Form

A = TypeVar("A", bound=Analysis[Any, Any])


def classifier_preset(
    method: Method[S, A],
    sections: Sections[A],
    example: Example,
    form: Callable[[SavedModel], Form],
) -> Preset[S, A]:
    return Preset(
        method=method,
        sections=sections,
        example=example,
        to_model=lambda result, name: result.to_model(name),
        model_holds=HOLDS,
        form=form,
        respond=respond,
        resampled=_resampled,
    )


def _resampled(result: Analysis[Any, Any]) -> tuple[Sequence[np.ndarray], Mapping[str, np.ndarray]]:
    return result.held_out.tested_on, result.held_out.draws_of(MODEL)
