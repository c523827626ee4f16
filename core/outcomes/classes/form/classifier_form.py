"""The form of a saved classifier, whatever its learner."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from core.data.frames import known_in
from core.learners.bayesian.model import NetworksModel
from core.learners.points.card import Card
from core.outcomes.classes.form.class_profiles import profile_of, values_by_class
from core.outcomes.classes.form.quality import found_lines, how_it_was_measured, trained_on
from core.outcomes.classes.form.questions import background_of, findings_of
from core.outcomes.classes.form.ranges import chances_with_ranges, range_meaning
from core.outcomes.classes.form.reasons import reasons, without_stand_ins
from core.outcomes.classes.form.signs_form import signs_form
from core.outcomes.classes.models.points_card import patients_points
from core.outcomes.classes.saved.model import SavedClassifier
from core.views.forms.form import Form, FormText
from core.views.forms.values_form import (
    field_label,
    fields_of,
    form_variables,
    given_units,
    read_entries,
)


def classifier_form(model: SavedClassifier, text: FormText) -> Form:
    """Networks are worked out in the browser, unless values need converting or deriving."""
    needs_server = model.measured or model.derived or model.inapplicable
    if isinstance(model.fitted, NetworksModel) and model.fitted.is_an_experts:
        needs_server = needs_server or model.withheld  # its tables cannot be counted again
    if isinstance(model.fitted, NetworksModel) and not needs_server:
        return signs_form(model, model.fitted, text)
    limits = list(range_meaning(model))
    if not model.profiles:
        limits.append(
            "The reasons show what the model reacts to, not what would happen if a value were "
            "treated."
        )
    labels = {variable.name: field_label(model, variable) for variable in form_variables(model)}
    return Form(
        scripts=("numbers.js", "values.js"),
        data={
            "outcome": text.outcome or model.outcome.title,
            "fields": fields_of(model),
            "cautions": text.cautions({name: str(key) for key, name in enumerate(labels)}),
            "notes": text.handover_fields,
            "canNarrow": len(model.classes) > 2,
            "has90Range": model.uncertainty is not None,
        },
        class_names=text.class_names or model.classes,
        base_rates=tuple(rows / model.rows for rows in model.class_counts),
        warning=text.warning,
        quality=_quality(model, text, text.counted_though_not_safe(model, labels)),
        limits=(*text.limits, *limits),
        works_offline=False,
        safety=text.safety and text.safety.named(labels),
    )


def respond(model: SavedClassifier, entries: dict[str, Any]) -> dict[str, Any]:
    X, answer = read_entries(model, entries)
    if X is None:
        return answer
    in_doubt = [k for k in range(len(model.classes)) if not entries.get(f"excluded.{k}")]
    if len(in_doubt) < 2:
        return {"refusal": "Leave at least two classes in doubt."}
    X = model.complete(X)
    if len(in_doubt) < len(model.classes):
        answer["notes"].append(
            "Only the classes in doubt are counted: the others are taken as ruled out."
        )
    if len(known := known_in(X)) < X.shape[1] / 2:
        verb, them = ("is", "it") if len(known) == 1 else ("are", "these")
        answer["notes"].append(
            f"Only {len(known)} of {X.shape[1]} values {verb} known. "
            f"The rest are guessed from {them}."
        )

    profile = profile_of(model, X)
    sizes = np.array(profile.class_counts if profile else model.class_counts)[in_doubt]
    chances = [
        {"index": k, **figures, "baseRate": size / max(sizes.sum(), 1), "grounds": grounds}
        for k, figures, size, grounds in zip(
            in_doubt,
            chances_with_ranges(model, X, in_doubt),
            sizes,
            _grounds(model, X, known, in_doubt),
            strict=True,
        )
    ]
    shown = in_doubt[int(np.argmax([own["chance"] for own in chances]))]
    if model.outcome.event is not None and len(model.classes) == 2:
        shown = model.classes.index(model.outcome.event)
        chances = [chances[shown]]
    units = given_units(model, entries)
    if isinstance(model.learned, Card):
        return answer | {"chances": chances, "details": patients_points(model, X, units)}
    if profile:
        return answer | {
            "chances": chances,
            "details": values_by_class(model, profile, X, in_doubt, units),
        }
    if len(in_doubt) < len(model.classes):  # the reasons would add up to another figure
        return answer | {"chances": chances}
    explanation = without_stand_ins(model.fitted.explain(X, shown), model, X)
    return answer | {
        "chances": chances,
        "details": reasons(model, known, explanation, shown, units),
    }


def _grounds(
    model: SavedClassifier, X: pd.DataFrame, known: Collection[str], classes: list[int]
) -> list[dict[str, float]]:
    """For each class, what assets/form/actions.js needs to tell whether the entries say enough."""
    background, findings = background_of(model), findings_of(model)
    row = model.blank_row({name: X[name].values for name in background})
    before = model.fitted.predict(model.complete(row))[0, classes]
    counts = {"entered": sum(name in known for name in findings), "asked": len(findings)}
    return [{"before": float(chance / before.sum()), **counts} for chance in before]


def _quality(model: SavedClassifier, text: FormText, counted: list[str]) -> tuple[str, ...]:
    if model.outcome.event is None or len(model.classes) > 2 or model.never_suggest or counted:
        return (
            how_it_was_measured(model, counted),
            *found_lines(model, text.short_names or model.classes),
        )
    events = model.class_patients[model.classes.index(model.outcome.event)]
    scores = model.held_out
    linear = scores["linear"]["auc"].value if "linear" in scores else None
    beside = "" if linear is None else f" Logistic regression: {linear:.2f}."
    return (
        f"{trained_on(model)} Of these, {events:,} were in the class “{model.outcome.event}”. On "
        "held-out patients:",
        f"AUC {scores['model']['auc']:.2f}, where 0.5 is chance.{beside}",
    )
