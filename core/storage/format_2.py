"""A model of format 2 as format 3 would hold it. It predicts as it did."""

import re

from core.storage.format_1 import Json

# Format 2 kept a rule's values unless its column was an identifier, and not the column's kind.
_MAY_NAME_A_PATIENT = re.compile(r"[12]\d{3}-\d\d?-\d| (!=|not in) ")


def upgraded(model: Json) -> Json:
    predictors = tuple(f"{variable['name']} " for variable in model["variables"])
    criteria = [
        rule
        for rule in model.get("criteria", ())
        if rule.startswith(predictors) or not _MAY_NAME_A_PATIENT.search(rule)
    ]
    return model | {"criteria": criteria}
