"""The form of a saved network model, which the browser works out."""

from dataclasses import replace

from core.data.quantities.vocabulary import terms
from core.data.rare import FEWEST_ALIKE
from core.data.variable import Variable
from core.learners.bayesian.model import NetworksModel
from core.messages.errors import InputError
from core.networks.inference import plan_elimination
from core.outcomes.classes.form.ranges import range_in_browser
from core.outcomes.classes.saved.model import SavedClassifier
from core.views.forms.background import background_of, findings_of
from core.views.forms.form import Form, FormText
from core.views.forms.question import Checks, Question, Sent

_LARGEST_FACTOR = 2**22  # 32 MB, which a phone can hold
_CONTENTS = (
    "The whole model, so that it works without signal: the limits of each number's bins, and how "
    "many training records had each combination of a few signs and the class. No sign or level is "
    f"one that under {FEWEST_ALIKE} patients had, but a combination can be as rare as one. For the "
    "range, it has the signs' means and correlations, and a regression on them."
)


class NetworksInBrowser(Sent):
    """A node is a question's place, and the class is the last."""

    sizes: list[int]
    families: list[tuple[tuple[int, ...], list[int | float]]]  # their nodes and weights
    networks: tuple[tuple[int, ...], ...]  # each node's family
    orders: list[list[int]]
    cuts: dict[int, tuple[float, ...]]  # of the numbers that are typed
    groups: list[str]
    background: list[int]
    findings: list[int]
    uncertainty: dict[str, object] | None
    class_weights: tuple[float, ...] | None


def signs_of(model: SavedClassifier, fitted: NetworksModel, text: FormText) -> list[Question]:
    signs = []
    for node, variable in enumerate(model.variables):
        is_yes_no = variable.kind == "yes-no"
        term = terms(model.study).get(variable.term) if is_yes_no else None
        states = fitted.binning.states[variable.name]
        sign = Question(
            key=str(node),
            variable=variable.name,
            label=_label(model, variable),
            group=variable.group or (term and term.wording and term.group) or text.groups[-1],
            levels=("Absent", "Present", *states[2:]) if is_yes_no else states,
            is_yes_no=is_yes_no,
        )
        # A number with few values, such as a grade, has a state for each, and those are tapped.
        if fitted.binning.cuts.get(variable.name) and variable.range and states[0].startswith("<"):
            quantity = model.quantities[variable.name]
            sign = sign.typed_as(quantity, Checks.of(quantity))
        signs.append(sign)
    return signs


def with_networks(form: Form, model: SavedClassifier, fitted: NetworksModel) -> Form:
    nodes = {sign.variable: node for node, sign in enumerate(form.questions)}
    typed = [sign.variable for sign in form.questions if sign.checks]
    *first, last = form.text.groups
    chosen = (sign.group for sign in form.questions if sign.group != last)
    networks = NetworksInBrowser(
        sizes=fitted.n_states,
        families=[(family.nodes, family.weights.tolist()) for family in fitted.families],
        networks=fitted.structures,
        orders=_elimination_orders(fitted),
        cuts={nodes[name]: fitted.binning.cuts[name] for name in typed},
        groups=[*dict.fromkeys([*first, *chosen]), last],
        background=[nodes[name] for name in background_of(model)],
        findings=[nodes[name] for name in findings_of(model)],
        uncertainty=range_in_browser(model, fitted.binning.states),
        class_weights=model.shift,
    )
    return replace(form, script="form/signs.js", in_browser=networks, contains=_CONTENTS)


def _label(model: SavedClassifier, variable: Variable) -> str:
    if variable.label:
        return variable.label
    term = terms(model.study).get(variable.term)
    if term and term.wording and variable.kind == "yes-no":
        return term.wording
    words = variable.name.replace("_", " ")
    return words.capitalize() if words.islower() else words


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
