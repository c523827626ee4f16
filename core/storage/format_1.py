"""A model of format 1 as format 2 would hold it. It predicts as it did."""

from typing import Any

from core.data.quantities.unit_names import split_unit
from core.data.variable import LARGEST_FRACTION

Json = dict[str, Any]


def upgraded(model: Json) -> Json:
    upgrade = {"pelvic": _pelvic, "blood": _blood, "atherosclerosis": _atherosclerosis}
    # Format 1 read a column's 1 as yes, whatever coding its name stated.
    model = model | {
        "outcome": model["outcome"] | {"follows_coding": False},
        "variables": [variable | {"follows_coding": False} for variable in model["variables"]],
    }
    return model | upgrade[model["study"]](model) if model["study"] in upgrade else model


def with_its_reading_stated(model: Json) -> Json:
    """How a model of format 1 reads numbers, in the fields of format 3.

    Format 2 had only ``follows_coding`` to tell such a model by, and wrote it into the files of
    those that it recalibrated.
    """

    def stated(variable: Json) -> Json:
        if variable.get("follows_coding", True):
            return variable
        ends, in_name = variable.get("range"), split_unit(variable["name"])[1] or ""
        # It read Excel's percentages as they are stored, and kept no unit that a heading stated.
        is_small = ends is not None and ends[1] <= LARGEST_FRACTION
        may_be_a_fraction = is_small and variable.get("file_unit") is None
        return variable | {
            "may_be_a_fraction": may_be_a_fraction,
            "unit_in_name": "" if may_be_a_fraction and in_name == "%" else in_name,
            "takes_bare_numbers": not ends,
        }

    return model | {
        "outcome": stated(model["outcome"]),
        "variables": list(map(stated, model["variables"])),
        # It derived BMI from a weight without a unit as if that were in kg, in training too.
        "helpers_take_bare_numbers": not model["outcome"].get("follows_coding", True),
    }


def _pelvic(model: Json) -> Json:
    old, chosen = model["parameters"], model["settings"]["model"]
    names = [variable["name"] for variable in model["variables"]]
    return {
        "learner": "k2" if chosen == "paper" else chosen,
        "never_suggest": old["never_suggest"],
        "parameters": {
            "binning": {
                "states": {name: old["states"][name] for name in names},
                "cuts": old["cuts"],
            },
            "n_classes": len(model["outcome"]["levels"]),
            "families": old["families"],
            "structures": old["networks"],
        },
    }


def _blood(model: Json) -> Json:
    old = model["parameters"]
    inputs = [{"name": v["name"]} for v in model["variables"] if v["name"] != old["sex"]]
    polynomials = {
        sex: {
            "scaler": {"knots": own["knots"], "gaussian": _without_spread(own)},
            **_only(own, "degree", "coefficients", "calibration"),
        }
        for sex, own in old["polynomials"].items()
    }
    profiles = {
        sex: _only(own, "class_counts", "percentiles") for sex, own in old["polynomials"].items()
    }
    return {
        "learner": model["settings"]["model"],
        "consistent": old["consistent"],
        "profiles": {"by": old["sex"], "by_level": profiles},
        "parameters": {"coding": {"inputs": inputs}, "apart": old["sex"], "by_level": polynomials},
    }


def _without_spread(polynomial: Json) -> Json:
    """Format 1 took a blank at its likeliest value, which the covariance's scale leaves alone."""
    covariance = polynomial["covariance"]
    tiny = [1e-30 * value for value in covariance["values"]]
    return {"mean": polynomial["mean"], "covariance": covariance | {"values": tiny}}


def _atherosclerosis(model: Json) -> Json:
    old = model["parameters"]
    return {
        "learner": "perceptron" if model["settings"]["model"] == "paper" else "blend",
        "event": model["outcome"]["levels"][old["event"]],
        "consistent": old["consistent"],
        "parameters": {
            "gaussian": _only(old, "mean", "covariance"),
            **_only(old, "coding", "layers", "linear"),
        },
    }


def _only(content: Json, *keys: str) -> Json:
    return {key: content[key] for key in keys}
