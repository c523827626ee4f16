"""A saved model's form as one HTML page: the same in the dashboard, at its link and as a file."""

from hashlib import sha256
from typing import Any

from core.outcomes import kind_of
from core.scoring.model import SavedModel
from core.storage.publication import Action, Publication, title_of
from core.storage.thresholds import Thresholds
from core.studies import STUDIES
from core.views.forms.form import Form
from core.views.plotting import class_colour
from core.views.templates import asset, render, script_hash

_SHARED_SCRIPTS = ("shell.js", "actions.js", "fitting.js", "handover.js", "server.js")


def form_of(model: SavedModel) -> Form:
    return kind_of(model.outcome).form(model, STUDIES[model.study].words.form_text(model))


def answer_to(model: SavedModel, entries: dict[str, Any]) -> dict[str, Any]:
    return kind_of(model.outcome).respond(model, entries)


def contents_of(model: SavedModel) -> list[str]:
    """What anyone with the link can learn, for the publisher to read first."""
    sizes = "the size of each class" if model.outcome.levels else "the number of measurements"
    return [
        f"The names of the variables and their levels, {sizes}, and the held-out results. It "
        "holds no identifier and no row of the table.",
        *form_of(model).contains,
    ]


def suggestions_of(model: SavedModel) -> list[str]:
    """Which signs the form may suggest, where testing for one can do harm."""
    form = form_of(model)
    if not (safety := form.safety):
        return []
    lists = {
        "May be suggested" if "signs" in form.data else "Safe to test for": safety.safe,
        "Not known to be safe, so marked and never suggested": safety.unchecked,
        "Marked “Do not test for this”": safety.harmful,
    }
    lines = [f"{title}: {'; '.join(signs)}." for title, signs in lists.items() if signs]
    if safety.unchecked:
        lines.append(
            "To change that, tick the safe ones on the study's Data step, and run it again."
        )
    return lines


def edition_of(publication: Publication) -> str:
    """By this an open form tells that its words have been edited."""
    return sha256(publication.model_dump_json().encode()).hexdigest()[:16]


def phrases_of(model: SavedModel) -> list[str]:
    """The phrases of a form that its publisher may put in other words."""
    form = form_of(model)
    phrases = [form.data["outcome"], *form.class_names]
    for question in form.data.get("signs") or form.data["fields"]:
        answers = question.get("states") or question.get("levels", ())
        phrases += [question["group"], question["label"]]
        if "typed" not in question:
            phrases += answers
    phrases += form.data.get("groups", ())[-1:]
    phrases += [note["label"] for note in form.data.get("notes", ())]
    if "signs" in form.data:
        phrases += ["Not assessed", "Check next"]
    else:
        phrases += ["Not known"]
    phrases += [caution["text"] for caution in form.data.get("cautions", {}).values()]
    phrases += [f"New {form.subject}", "Undo", "Handover", "Share", "Copy", "Print"]
    return [phrase for phrase in dict.fromkeys([*phrases, form.warning, *form.limits]) if phrase]


def action_classes(model: SavedModel) -> list[str]:
    """Those that an action can be attached to. Of two classes, a form may show only the event."""
    if model.outcome.event is not None and len(model.outcome.levels) == 2:
        return [model.outcome.event] if model.outcome.event in model.use.thresholds else []
    return list(model.use.thresholds)


def form_page(
    model: SavedModel,
    publication: Publication | None,
    *,
    as_file: bool = False,
    is_draft: bool = False,
) -> str:
    form = form_of(model)
    title = title_of(model, publication)
    wording = publication.wording if publication else {}
    is_published = publication is not None and not is_draft
    banner = _banner(model, is_published)
    script = "\n".join(asset(f"form/{name}") for name in (*_SHARED_SCRIPTS, *form.scripts))
    installable = form.works_offline and not (as_file or is_draft)

    def worded(phrase: str) -> str:
        return wording.get(phrase, phrase)

    names = dict(zip(model.outcome.levels, map(worded, form.class_names), strict=True))
    actions = [
        _described(action, names[action.when], model.use.thresholds[action.when])
        for action in (publication.actions if publication else ())
        if action.when in model.use.thresholds
    ]
    classes = zip(form.class_names, form.base_rates, strict=True)
    data: dict[str, Any] = form.data | {
        # Entries are kept by their questions' places, which move when some are withheld.
        "id": model.id + "-short" * bool(model.withheld),
        "model": f"{title}, made {model.created:%d %b %Y} ({model.id[:8]})",
        "banner": banner,
        "warning": worded(form.warning),
        "outcome": worded(form.data["outcome"]),
        "wording": wording,
        "actions": actions,
        "installable": installable,
        "edition": publication and edition_of(publication),
        "canBeWithdrawn": is_published and not as_file,
        "classes": [
            {"name": worded(name), "colour": class_colour(k), "baseRate": share}
            for k, (name, share) in enumerate(classes)
        ],
    }
    for part in {"signs", "fields", "notes"} & data.keys():
        data[part] = [_reworded(question, wording) for question in data[part]]
    return render(
        "form/page.html",
        model=model,
        title=title,
        form=form,
        publication=publication,
        worded=worded,
        actions=actions,
        banner=banner,
        policy=_policy(script, as_file),
        installable=installable,
        as_file=as_file,
        style=asset("form/form.css"),
        script=script,
        data=data,
    )


def _described(action: Action, name: str, thresholds: Thresholds) -> dict[str, Any]:
    sensitivity, specificity = thresholds.at(action.percent)
    return {
        "name": name,
        "percent": action.percent,
        "text": action.text,
        "reason": f"{name} at {action.percent}% or above",
        "quality": (
            f"On whole records: sensitivity {sensitivity.value:.0%}, specificity "
            f"{specificity.value:.0%}."
        ),
        "tested": f"sensitivity {sensitivity:.0%}, specificity {specificity:.0%}",
    }


def _reworded(question: dict[str, Any], wording: dict[str, str]) -> dict[str, Any]:
    """Its answers are reworded by the script, since the server knows them by their own text."""
    texts = {key: question[key] for key in ("label", "group") if key in question}
    return question | {key: wording.get(text, text) for key, text in texts.items()}


def _banner(model: SavedModel, is_published: bool) -> str:
    if model.simulated:
        return "PRACTICE ONLY: simulated data"
    if not model.use.loss_against_base_rate.is_below_zero:
        return "NOT FOR PATIENTS: no better than the base rate"
    return "" if is_published else "RESEARCH PREVIEW: not published"


def _policy(script: str, as_file: bool) -> str:
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src {script_hash(script)}"
    if as_file:
        return f"{policy}; img-src data:"
    own = "img-src data: 'self'; manifest-src 'self'; worker-src 'self'; connect-src 'self'"
    return f"{policy}; {own}"
