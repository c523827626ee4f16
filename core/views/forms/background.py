"""Which of a form's questions are findings, and which only say who the patient is."""

import re
from functools import lru_cache

from core.data.labels import readable
from core.data.quantities.vocabulary import clinical_variable
from core.scoring.model import SavedModel

_AGE_OR_SEX = re.compile(r"(patient )?(age|sex|gender)\b", re.IGNORECASE)


@lru_cache(maxsize=4096)  # a form of typed values asks at every change
def is_age_or_sex(words: str) -> bool:
    return bool(_AGE_OR_SEX.match(clinical_variable(words) or readable(words)))


def background_of(model: SavedModel) -> list[str]:
    """Age and sex. An action asks what the other entries add to them."""
    return [
        variable.name
        for variable in model.variables
        if any(map(is_age_or_sex, (variable.name, variable.label, variable.term)))
    ]


def findings_of(model: SavedModel) -> list[str]:
    """The rest of a whole record, as the form was tested. If there is no rest, all of it."""
    left_out = {*model.never_suggest, *model.recorded_flags}
    record = [variable.name for variable in model.variables if variable.name not in left_out]
    background = background_of(model)
    return [name for name in record if name not in background] or record
