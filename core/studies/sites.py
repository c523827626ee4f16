"""What a form makes of where it is used, and of where its model was tested."""

from collections.abc import Iterable, Sequence

from core.messages.wording import listing
from core.scoring.model import SavedModel
from core.storage.publication import Publication
from core.storage.site import Site, in_words
from core.storage.validations import Tested

_PLACES_NAMED = 3
_UNREAD = "Its record of validations cannot be read, and may hold a poor result."


def site_of(model: SavedModel, publication: Publication | None) -> Site | None:
    """None unless it was stated for this model's classes."""
    site = publication.site if publication else None
    return site if site and site.shares.keys() == model.table_shares.keys() else None


def at_site(model: SavedModel, site: Site | None) -> SavedModel:
    """The model as its form uses it."""
    return model.shifted_to(site.shares) if site and site.is_case_control else model


def as_published(model: SavedModel, publication: Publication | None) -> SavedModel:
    return at_site(model, site_of(model, publication))


def as_in_use(model: SavedModel, forms: Iterable[Publication]) -> SavedModel:
    """As the first of these forms that uses it does."""
    return as_published(model, next((own for own in forms if own.model_id == model.id), None))


def asked_shares(model: SavedModel) -> dict[str, str]:
    """Class -> its label. Of two classes, one says it all."""
    classes = list(model.table_shares)
    asked = [model.outcome.event or classes[-1]] if len(classes) == 2 else classes
    return {name: model.outcome.class_labels[name] for name in asked}


def site_note(model: SavedModel, site: Site | None) -> str:
    """For the head of the form, and for the handover."""
    if site is None:
        return ""
    here, table = (in_words(own, asked_shares(model)) for own in (site.shares, model.table_shares))
    if site.is_case_control:
        return (
            f"The chances are shifted to the publisher's base rate ({here}) from that of a "
            f"case-control table ({table})."
        )
    if site.differs_much(model.table_shares):
        return (
            f"The publisher expects another base rate here ({here}) than the model's ({table}). "
            "The chances do not allow for that."
        )
    return ""


def shift_limit(site: Site | None) -> str:
    return (
        "The shift takes the publisher's base rate as exact, and the cases and controls as typical "
        "of those here. The range allows for neither. The model's held-out quality was "
        "measured before the shift."
        if site and site.is_case_control
        else ""
    )


def caveat(model: SavedModel, validations: Sequence[Tested] | None) -> str:
    """What must stay beside the result."""
    if validations is None:
        return _UNREAD
    if poor := [_when(model, tested) for tested in validations if tested.is_poor]:
        return f"It did poorly in a validation{min(poor)}."  # as it is now, if so
    is_untested = model.literature and not (model.is_recalibrated or validations)
    return "Not validated on your patients." if is_untested else ""


def where_tested(model: SavedModel, validations: Sequence[Tested] | None) -> str:
    """A poor result comes first, however many good ones there are."""
    if validations is None:
        return _UNREAD

    def places(is_poor: bool) -> str:
        own = (t.place + _when(model, t) for t in validations if t.is_poor == is_poor)
        return listing(dict.fromkeys(own), most=_PLACES_NAMED)

    poor, others = places(is_poor=True), places(is_poor=False)
    said = [f"Did poorly when tested on: {poor}."] if poor else []
    said += [f"{'Also tested' if poor else 'Tested'} on: {others}."] if others else []
    return " ".join(said)


def _when(model: SavedModel, tested: Tested) -> str:
    """A test of other chances than the form's says little of its calibration."""
    if tested.shift == model.shift:
        return ""
    return " (with an earlier shift)" if tested.shift else " (before the shift)"
