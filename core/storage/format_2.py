"""A model of format 2 as format 3 would hold it. It predicts as it did."""

import re

from core.storage.format_1 import Json, with_its_reading_stated

# Format 2 kept a rule's values unless its column was an identifier, and not the column's kind.
_MAY_NAME_A_PATIENT = re.compile(r"[12]\d{3}-\d\d?-\d| (!=|not in) ")
# A model of a number had these too, and they were empty.
_OF_CLASSES = ("class_counts", "class_patients", "profiles", "recalibration", "uncertainty")


def upgraded(model: Json) -> Json:
    predictors = tuple(f"{variable['name']} " for variable in model["variables"])
    criteria = [
        rule
        for rule in model.get("criteria", ())
        if rule.startswith(predictors) or not _MAY_NAME_A_PATIENT.search(rule)
    ]
    model = with_its_reading_stated(model)
    upgraded = model | {"criteria": criteria}
    outcome = model["outcome"] | {
        key: upgraded.pop(key) for key in ("event", "merged") if key in model
    }
    if outcome["kind"] != "number":
        return upgraded | {"outcome": outcome | {"outcome_kind": "classes"}}
    return {key: value for key, value in upgraded.items() if key not in _OF_CLASSES} | {
        "outcome": outcome | {"outcome_kind": "number"},
        "use": {"loss_against_base_rate": model["use"]["loss_against_base_rate"]},
    }
