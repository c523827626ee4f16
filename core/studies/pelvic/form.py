"""The paramedic's form: its words, and the signs that it may suggest."""

from dataclasses import replace

from core.data.quantities.vocabulary import terms
from core.scoring.model import SavedModel
from core.studies.pelvic.signs import TILE_MEANINGS, tile_types
from core.studies.pelvic_injury import model_safety
from core.views.forms.form import FormText
from core.views.forms.question import Question

_HEAD_TO_TOE = ("Head", "Chest and arms", "Back and abdomen", "Pelvis and hips", "Legs", "Skin")
_CONSCIOUSNESS = "Signs are less reliable when consciousness is reduced."
_ATMIST = (
    Question(key="age", label="Age"),
    Question(key="time", label="Time of injury"),
    Question(key="mechanism", label="Mechanism"),
    Question(key="injuries", label="Injuries"),
    Question(key="vitals", label="Vital signs"),
    Question(key="treatment", label="Treatment"),
    Question(key="arrival", label="Arrival time"),
    Question(key="callSign", label="Call sign"),
)


def form_text(model: SavedModel) -> FormText:
    terms_by_column = {v.name: v.term for v in (*model.variables, model.outcome)}
    types = tile_types(model.outcome.levels, model.outcome.name, terms_by_column)
    text = FormText(
        short_names=tuple(f"{model.outcome.title}: {name}" for name in model.outcome.levels),
        warning="A low figure does not rule a class out.",
        limits=(
            "It only chooses among these classes, and cannot tell whether the patient has none "
            "of them.",
            _CONSCIOUSNESS,
            "Treatment and transport decisions follow local protocol.",
        ),
        safety=model_safety(model),
    )
    signs = (terms("pelvic").get(v.term) for v in model.variables if v.kind == "yes-no")
    if types or any(term and term.group for term in signs):
        text = replace(text, groups=(*_HEAD_TO_TOE, "Other findings"), notes=_ATMIST)
    if types:
        text = replace(
            text,
            outcome="Tile type",
            class_names=tuple(
                f"{name}: {TILE_MEANINGS[types[name]]}" for name in model.outcome.levels
            ),
            short_names=tuple(f"type {types[name]}" for name in model.outcome.levels),
            warning="A low figure for C does not mean that the pelvis is stable.",
            limits=(
                "It was trained on patients with a pelvic fracture, so it cannot rule a fracture "
                "out.",
                _CONSCIOUSNESS,
                "Binder and transport decisions follow local protocol.",
            ),
        )
    return text
