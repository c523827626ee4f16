"""A saved model's form as one HTML page: the same in the dashboard, at its link and as a file."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pkgutil import resolve_name

from core import ASSETS
from core.analysis.kind import OutcomeKind
from core.data.labels import readable_levels
from core.outcomes import kind_of
from core.scoring.model import SavedModel
from core.storage.publication import NO_IMPRINT, Action, Publication, title_of
from core.storage.site import Site
from core.storage.thresholds import Thresholds
from core.storage.validations import Tested
from core.studies import STUDIES
from core.studies.sites import as_published, caveat, shift_limit, site_note, site_of, where_tested
from core.views.forms.answer import Answer, Entries
from core.views.forms.form import Form
from core.views.forms.question import Question
from core.views.forms.wording import Wording, phrases_in, phrases_of_answers
from core.views.templates import asset, compact, render, script_hash

_PAGE = "form/page.html"
_VERSION, _MADE = "{name}, version {number}", "{name}, made {date} ({id})"
_RANGE, _INTERVAL = "{from} to {to}", re.compile(r"(?P<from>\d+%) to (?P<to>\d+%)")
_REASON = "{name} at {percent}% or above"
_ON_WHOLE_RECORDS = "On whole records: sensitivity {sensitivity}, specificity {specificity}."
_ON_HELD_OUT = "On held-out patients: sensitivity {sensitivity}, specificity {specificity}."


def form_of(model: SavedModel) -> Form:
    return _maker(model).form(model, STUDIES[model.study].words.form_text(model))


def answer_to(model: SavedModel, entries: Entries) -> Answer:
    return _maker(model).respond(model, entries)


def _maker(model: SavedModel) -> OutcomeKind[SavedModel]:
    own = STUDIES[model.study].kind
    return resolve_name(own) if own else kind_of(model.outcome)


def suggestions_of(form: Form) -> list[str]:
    """Which signs the form may suggest, where testing for one can do harm."""
    safety = form.text.safety_by({own.variable: own.label for own in form.questions})
    lists = {
        "May be suggested" if form.works_offline else "Safe to test for": safety.safe,
        "Not known to be safe, so marked and never suggested": safety.unchecked,
        "Marked “Do not test for this”": safety.harmful,
    }
    lines = [f"{title}: {'; '.join(signs)}." for title, signs in lists.items() if signs]
    if safety.unchecked:
        lines.append(
            "To change that, tick the safe ones on the study's Data step, and run it again."
        )
    return lines


def edition_of(publication: Publication, validations: Sequence[Tested] | None = ()) -> str:
    """By this an open form tells that its words have been edited, or a validation recorded."""
    records = [record.model_dump_json() for record in (publication, *(validations or ()))]
    records += ["unread"] * (validations is None)
    return sha256("".join(records).encode()).hexdigest()[:16]


def stamp_of(model: SavedModel, publication: Publication | None) -> str:
    """Entries are keyed by their questions' places, which hold only under one stamp.

    So do the chances, which an open form may be working out for itself.
    """
    shift = as_published(model, publication).shift
    shifted = f"-{sha256(repr(shift).encode()).hexdigest()[:8]}" if shift else ""
    return f"{publication.version if publication else 1}-{model.id}{shifted}"


def phrases_of(
    model: SavedModel,
    form: Form,
    acted_on: Iterable[str] = (),
    site: Site | None = None,
    validations: Sequence[Tested] | None = (),
) -> list[str]:
    """All that a form says, for its publisher to reword. ``acted_on`` are the actions' keys."""
    text = form.text
    phrases = [text.outcome or model.outcome.title, *(own.name for own in form.possibilities)]
    phrases += [form.conditions[key] for key in acted_on if key in form.conditions]
    for question in filter(None, (*form.questions, form.passing, *text.notes)):
        phrases += [question.group, question.label, *question.levels]
    phrases += [*(caution["text"] for caution in form.cautions.values()), f"New {text.subject}"]
    phrases += [text.warning, caveat(model, validations), *text.limits, *form.phrases]
    phrases += [*_scripts_phrases(form), *_answers_phrases(model, form)]
    if form.possibilities or form.conditions:
        phrases += [_REASON, _ON_WHOLE_RECORDS, _ON_HELD_OUT]
    phrases += [*phrases_in(asset(_PAGE)), *form.quality, _banner(model, is_published=True)]
    phrases += [site_note(model, site), shift_limit(site), where_tested(model, validations)]
    phrases += [_VERSION, _MADE, model.whose_data, *map(str, validations or ())]
    return list(filter(None, dict.fromkeys(phrases)))


def _scripts_phrases(form: Form) -> list[str]:
    is_used = {
        "chances": bool(form.possibilities),
        "narrowing": len(form.possibilities) > 2,
        "typed": any(question.checks for question in form.questions),
    }
    files = (ASSETS / "form" / f"{name}.js" for name in is_used if not is_used[name])
    unused = Counter(phrase for file in files for phrase in phrases_in(file.read_text("utf-8")))
    return list(Counter(phrases_in(asset(form.script))) - unused)


def _answers_phrases(model: SavedModel, form: Form) -> list[str]:
    if form.works_offline:
        return []
    topics = {
        "any": True,
        "chances": form.possibilities and not model.literature,
        "number": form.passing,
        "formulas": model.derived,
        "inapplicable": model.inapplicable,
        "measured": model.measured,
        "literature": model.literature,
        model.study: True,
    }
    return [form.prompt, *phrases_of_answers(topic for topic in topics if topics[topic])]


def wording_of(form: Form, publication: Publication | None) -> dict[str, str]:
    """The publisher's words, and readable ones for the levels that have none."""
    given = publication.wording if publication else {}
    levels = readable_levels(level for question in form.questions for level in question.levels)
    # Earlier forms showed a class as it is stored, and their publishers reworded that.
    classes = {
        own.name: given[own.key]
        for own in form.possibilities
        if own.key in given and own.key not in levels
    }
    return {level: shown for level, shown in levels.items() if shown != level} | given | classes


def form_page(
    model: SavedModel,
    publication: Publication | None,
    validations: Sequence[Tested] | None = (),
    *,
    as_file: bool = False,
    is_draft: bool = False,
) -> str:
    site, model = site_of(model, publication), as_published(model, publication)
    form = form_of(model)
    title = title_of(model, publication)
    worded = Wording(wording_of(form, publication))
    is_published = publication is not None and not is_draft
    script = compact(asset(form.script))
    imprint = publication.imprint if publication else NO_IMPRINT
    version = publication.version if publication else 1
    named = worded(_VERSION, name=title, number=version) if is_published else title

    def reworded(question: Question) -> Question:
        """Its levels are reworded by the script, since the server knows them by their own text."""
        texts = {"label": worded(question.label), "group": worded(question.group)}
        return question.model_copy(update=texts)

    names = {own.key: worded(own.name) for own in form.possibilities}
    names |= {key: worded(name) for key, name in form.conditions.items()}
    tested = worded.beside(where_tested(model, validations))
    standing = worded.beside(model.whose_data), worded(site_note(model, site)), tested
    # A poor validation is not the publisher's to take away.
    standing_caveat = (worded.beside if tested else worded)(caveat(model, validations))
    data = {
        "id": publication.id if publication and is_published else f"draft-{model.id}",
        "version": version,
        "stamp": stamp_of(model, publication),
        "review": imprint.review,
        "model": worded(_MADE, name=named, date=f"{model.created:%Y-%m-%d}", id=model.id[:8]),
        "source": imprint.citation or (model.literature.citation if model.literature else ""),
        "banner": worded.beside(_banner(model, is_published)),
        "warning": f"{standing_caveat} {worded(form.text.warning)}".strip(),
        "standing": [line for line in standing if line],
        "outcome": worded(form.text.outcome or model.outcome.title),
        "wording": worded.own,
        "questions": list(map(reworded, form.questions)),
        "notes": list(map(reworded, form.text.notes)),
        "passing": form.passing and reworded(form.passing),
        "cautions": form.cautions,
        "possibilities": [p.model_copy(update={"name": names[p.key]}) for p in form.possibilities],
        "actions": [
            _described(action, names[action.when], model.thresholds.get(action.when), worded)
            for action in (publication.actions if publication else ())
            if may_act_on(model, action.when) and action.when in names
        ],
        "prompt": form.prompt,
        "has90Range": form.has_90_range,
        "inBrowser": form.in_browser,
        "installable": form.works_offline and not (as_file or is_draft),
        "edition": publication and edition_of(publication, validations),
        "canBeWithdrawn": is_published and not as_file,
    }
    return render(
        _PAGE,
        model=model,
        title=title,
        form=form,
        publication=publication,
        imprint=imprint,
        is_published=is_published,
        validations=validations,
        shift_limit=shift_limit(site),
        worded=worded,
        policy=_policy(script, as_file),
        as_file=as_file,
        style=compact(asset("form/form.css")),
        script=script,
        data=data,
    )


def may_act_on(model: SavedModel, key: str) -> bool:
    """A trained model's threshold must have been tested. A paper's comes from a guideline."""
    return key in model.thresholds or model.literature is not None


def _described(
    action: Action, name: str, thresholds: Thresholds | None, worded: Wording
) -> dict[str, str | int]:
    described: dict[str, str | int] = {
        "when": action.when,
        "percent": action.percent,
        "text": action.text,
        "reason": worded(_REASON, name=name, percent=action.percent),
    }
    if not (thresholds and thresholds.is_known_at(action.percent)):
        return described | {"quality": "", "tested": ""}
    sensitivity, specificity = thresholds.at(action.percent)

    def with_interval(estimate: object) -> str:
        return _INTERVAL.sub(lambda ends: worded(_RANGE, **ends.groupdict()), f"{estimate:.0%}")

    return described | {
        "quality": worded(
            _ON_WHOLE_RECORDS,
            sensitivity=f"{sensitivity.value:.0%}",
            specificity=f"{specificity.value:.0%}",
        ),
        "tested": worded(
            _ON_HELD_OUT,
            sensitivity=with_interval(sensitivity),
            specificity=with_interval(specificity),
        ),
    }


def _banner(model: SavedModel, is_published: bool) -> str:
    if model.simulated:
        return "PRACTICE ONLY: simulated data"
    if model.patients and not model.use.loss_against_base_rate.is_below_zero:
        return f"NOT FOR PATIENTS: not shown to beat {model.yardstick}"
    return "" if is_published else "RESEARCH PREVIEW: not published"


def _policy(script: str, as_file: bool) -> str:
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src {script_hash(script)}"
    if as_file:
        return f"{policy}; img-src data:"
    own = "img-src data: 'self'; manifest-src 'self'; worker-src 'self'; connect-src 'self'"
    return f"{policy}; {own}"
