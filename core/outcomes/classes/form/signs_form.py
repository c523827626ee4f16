"""The form of a saved network model, which the browser works out."""

from typing import Any

from core.data.quantities.vocabulary import terms
from core.data.rare import FEWEST_ALIKE
from core.data.variable import Variable
from core.learners.bayesian.model import NetworksModel
from core.messages.errors import InputError
from core.networks.inference import plan_elimination
from core.outcomes.classes.form.quality import found_lines, how_it_was_measured
from core.outcomes.classes.form.questions import background_of, findings_of
from core.outcomes.classes.form.ranges import range_in_browser, range_meaning
from core.outcomes.classes.saved.exposure import fit_to_hand_out
from core.outcomes.classes.saved.model import SavedClassifier
from core.views.forms.form import Form, FormText
from core.views.forms.number_fields import checked_in_browser

_LARGEST_FACTOR = 2**22  # 32 MB, which a phone can hold
_CONTENTS = (
    "The whole model, so that it works without signal: the limits of each number's bins, and how "
    "many training records had each combination of a few signs and the class. No sign or level is "
    f"one that under {FEWEST_ALIKE} patients had, but a combination can be as rare as one. For the "
    "range, it has the signs' means and correlations, and a regression on them."
)


def signs_form(model: SavedClassifier, fitted: NetworksModel, text: FormText) -> Form:
    if not model.is_pooled:
        model, fitted = fit_to_hand_out(model, fitted)
    signs = [_sign(model, variable, fitted) for variable in model.variables]
    labels = {variable.name: _label(model, variable) for variable in model.variables}
    nodes = {name: node for node, name in enumerate(labels)}
    counted = text.counted_though_not_safe(model, labels)
    found = found_lines(model, text.short_names or model.classes)
    return Form(
        scripts=(
            "elimination.js",
            "inference.js",
            "range.js",
            "numbers.js",
            "typed.js",
            "signs.js",
        ),
        data={
            "outcome": text.outcome or model.outcome.title,
            "signs": signs,
            "cautions": text.cautions({name: str(node) for name, node in nodes.items()}),
            "background": [nodes[name] for name in background_of(model)],
            "findings": [nodes[name] for name in findings_of(model)],
            "groups": _groups(model, text),
            "notes": text.handover_fields,
            "sizes": fitted.n_states,
            "families": [[family.nodes, family.weights.tolist()] for family in fitted.families],
            "networks": fitted.structures,
            "orders": _elimination_orders(fitted),
            "uncertainty": range_in_browser(model, fitted.binning.states),
            "has90Range": model.uncertainty is not None,
        },
        class_names=text.class_names or model.classes,
        base_rates=tuple(rows / model.rows for rows in model.class_counts),
        warning=text.warning,
        quality=(how_it_was_measured(model, counted), *found),
        limits=(*text.limits, *range_meaning(model)),
        works_offline=True,
        safety=text.safety and text.safety.named(labels),
        contains=(_CONTENTS,),
    )


def _groups(model: SavedClassifier, text: FormText) -> list[str]:
    """The last takes the signs that have no group."""
    *own, rest = text.groups
    chosen = (variable.group for variable in model.variables if variable.group not in ("", rest))
    return [*dict.fromkeys([*own, *chosen]), rest]


def _label(model: SavedClassifier, variable: Variable) -> str:
    if variable.label:
        return variable.label
    term = terms(model.study).get(variable.term)
    if term and term.wording and variable.kind == "yes-no":
        return term.wording
    words = variable.name.replace("_", " ")
    return words.capitalize() if words.islower() else words


def _sign(model: SavedClassifier, variable: Variable, fitted: NetworksModel) -> dict[str, Any]:
    is_yes_no = variable.kind == "yes-no"
    term = terms(model.study).get(variable.term) if is_yes_no else None
    states = fitted.binning.states[variable.name]
    sign: dict[str, Any] = {
        "label": _label(model, variable),
        "group": variable.group or (term.group if term and term.wording else ""),
        "states": ["Absent", "Present", *states[2:]] if is_yes_no else states,
        "yesNo": is_yes_no,
    }
    cuts = fitted.binning.cuts.get(variable.name)
    # A number with few values, such as a grade, has a state for each, and those are tapped.
    if cuts and variable.range and states[0].startswith("<"):
        sign["typed"] = {"cuts": cuts} | checked_in_browser(model.quantities[variable.name])
    return sign


def _elimination_orders(fitted: NetworksModel) -> list[list[int]]:
    """An order that suits a network with no findings suits it with any."""
    signs = len(fitted.n_states) - 1
    plans = [plan_elimination(n.families, range(signs), signs) for n in fitted.networks]
    if max(largest for _, largest in plans) > _LARGEST_FACTOR:
        raise InputError(
            "These networks are too large for a phone to work out exactly. Run again with fewer "
            "parents for each node, or with fewer signs."
        )
    return [order for order, _ in plans]
