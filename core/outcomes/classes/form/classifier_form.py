"""The form of a saved classifier, whatever its learner."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import pandas as pd

from core.data.frames import known_in
from core.learners.bayesian.model import NetworksModel
from core.learners.points.card import Card
from core.messages.wording import quote
from core.outcomes.classes.form.class_profiles import profile_of, values_by_class
from core.outcomes.classes.form.entered_form import entered_form, respond_entered
from core.outcomes.classes.form.quality import (
    found_lines,
    how_it_was_measured,
)
from core.outcomes.classes.form.ranges import chances_with_ranges, range_meaning
from core.outcomes.classes.form.signs_form import signs_of, with_networks
from core.outcomes.classes.models.points_card import patients_points
from core.outcomes.classes.saved.exposure import fit_to_hand_out
from core.outcomes.classes.saved.model import SavedClassifier
from core.views.forms.answer import Answer, Chance, Entries
from core.views.forms.background import background_of, findings_of
from core.views.forms.form import Form, FormText, Possibility
from core.views.forms.quality import counted_though_not_safe
from core.views.forms.reasons import REASONS_ARE_NO_CAUSES, waterfall, without_stand_ins
from core.views.forms.values_form import given_units, questions_of, read_entries
from core.views.plotting import class_colour


def classifier_form(model: SavedClassifier, text: FormText) -> Form:
    if model.literature:
        return entered_form(model, text)
    if (networks := _for_the_browser(model)) and not model.is_pooled:
        lean, networks = fit_to_hand_out(model, networks)
        model = lean.with_shift(model.shift)
    names = tuple(model.outcome.class_labels.values())
    if model.outcome.subject in names:
        text = replace(text, outcome=text.outcome or "Outcome")
    questions = signs_of(model, networks, text) if networks else questions_of(model)
    limits = (*text.limits, *range_meaning(model))
    if not (networks or model.profiles):
        limits += (REASONS_ARE_NO_CAUSES,)
    counted = counted_though_not_safe(model, questions, text)
    if (event := _lone_event(model)) is None or networks or model.never_suggest or counted:
        found = found_lines(model, text.short_names or names)
        quality = (how_it_was_measured(model, counted), *found)
    else:
        quality = _quality_of_a_risk(model, event, names[event])
    form = Form(
        text=replace(text, limits=limits),
        questions=questions,
        quality=quality,
        counts="the size of each class",
        possibilities=_possibilities(model, text),
        has_90_range=model.uncertainty is not None,
    )
    return with_networks(form, model, networks) if networks else form


def respond(model: SavedClassifier, entries: Entries) -> Answer:
    if model.literature:
        return respond_entered(model, entries)
    X, answer = read_entries(model, entries)
    return answer if X is None else with_chances(answer, model, X, entries)


def with_chances(
    answer: Answer, model: SavedClassifier, X: pd.DataFrame, entries: Entries
) -> Answer:
    """X and ``answer`` are what was read of the entries."""
    in_doubt = [k for k in range(len(model.classes)) if not entries.get(f"excluded.{k}")]
    if len(in_doubt) < 2:
        return {"refusal": "Leave at least two classes in doubt."}
    X = model.complete(X)
    if len(in_doubt) < len(model.classes):
        answer["notes"].append(
            "Only the classes in doubt are counted: the others are taken as ruled out."
        )
    if not (known := known_in(X)):
        answer["notes"].append("No value that the model uses is known yet.")
    elif len(known) < X.shape[1] / 2:
        verb, them = ("is", "it") if len(known) == 1 else ("are", "these")
        answer["notes"].append(
            f"Only {len(known)} of {X.shape[1]} values {verb} known. "
            f"The rest are guessed from {them}."
        )

    profile = profile_of(model, X)
    sizes = (model.class_weights * (profile.class_counts if profile else model.base_rates))[
        in_doubt
    ]
    ranges, grounds = chances_with_ranges(model, X, in_doubt), _grounds(model, X, known, in_doubt)
    chances = []
    for k, figures, size, own in zip(in_doubt, ranges, sizes, grounds, strict=True):
        base_rate = size / (sizes.sum() or 1)
        chance = Chance(index=k, chance=figures["chance"], baseRate=base_rate, grounds=own)
        if "low" in figures:
            chance["low"], chance["high"] = figures["low"], figures["high"]
        chances.append(chance)
    event = _lone_event(model)
    answer["chances"] = chances if event is None else [chances[event]]

    units = given_units(model, entries)
    if isinstance(model.learned, Card):
        answer["details"] = patients_points(model, X, units)
    elif profile:
        answer["details"] = values_by_class(model, profile, X, in_doubt, units)
    elif len(in_doubt) == len(model.classes):  # or the reasons would add up to another figure
        shown = max(answer["chances"], key=lambda own: own["chance"])["index"]
        explanation = without_stand_ins(model.on_form.explain(X, shown), model, X)
        is_risk = shown == model.outcome.event_class
        name = model.outcome.class_labels[model.classes[shown]]
        what = "risk" if is_risk else f"probability of {quote(name)}"
        steps = partial(waterfall, model, known, explanation, units)
        answer["details"] = {
            "title": f"What raised and lowered the {what}",
            "caption": f"In percentage points. The steps add up to this patient's {what}.",
            "rows": steps(as_shown=lambda chances: 100 * chances, decimals=1, suffix="%", origin=0),
        }
    return answer


def _for_the_browser(model: SavedClassifier) -> NetworksModel | None:
    """Networks are worked out there, unless values need converting or deriving."""
    fitted = model.fitted
    if not isinstance(fitted, NetworksModel):
        return None
    cannot_withhold = fitted.is_an_experts and model.withheld  # its tables cannot be counted again
    needs_server = model.measured or model.derived or model.inapplicable or cannot_withhold
    has_parts = not all(model.derivation.is_typed(v.name) for v in model.variables)
    return None if needs_server or has_parts else fitted


def _lone_event(model: SavedClassifier) -> int | None:
    """Of two classes, a form may show only the event."""
    return model.outcome.event_class if len(model.classes) == 2 else None


def _possibilities(model: SavedClassifier, text: FormText) -> tuple[Possibility, ...]:
    return tuple(
        Possibility(
            key=model.classes[k],
            takes_action=_lone_event(model) in (k, None),
            name=name,
            colour=class_colour(k),
            base_rate=model.base_rates_on_form[k],
        )
        for k, name in enumerate(text.class_names or model.outcome.class_labels.values())
    )


def _grounds(
    model: SavedClassifier, X: pd.DataFrame, known: Collection[str], classes: list[int]
) -> list[dict[str, float]]:
    """For each class, what assets/form/actions.js needs to tell whether the entries say enough."""
    background, findings = background_of(model), findings_of(model)
    row = model.blank_row({name: X[name].values for name in background})
    before = model.on_form.predict(model.complete(row))[0, classes]
    counts = {"entered": sum(name in known for name in findings), "asked": len(findings)}
    return [{"before": float(chance / before.sum()), **counts} for chance in before]


def _quality_of_a_risk(model: SavedClassifier, event: int, name: str) -> tuple[str, ...]:
    events = model.class_patients[event]
    scores = model.held_out
    linear = scores["linear"]["auc"].value if "linear" in scores else None
    beside = "" if linear is None else f" Penalised logistic regression: {linear:.2f}."
    return (
        f"{model.trained_on()} Of these, {events:,} had “{name}”. On held-out patients:",
        f"AUC {scores['model']['auc']:.2f}, where 0.5 is chance.{beside}",
    )
