"""What a classifier's form says of how good it is."""

from core.messages.wording import count, listing
from core.outcomes.classes.measures.by_class import SMALL_CLASS
from core.outcomes.classes.saved.model import SavedClassifier
from core.views.forms.form import FormText
from core.views.forms.question import Question


def counted_though_not_safe(
    model: SavedClassifier, questions: list[Question], text: FormText
) -> list[str]:
    """The held-out figures had only the model's own list of unsafe signs left unassessed."""
    labels = {q.variable: q.label for q in questions if q.variable not in model.never_suggest}
    return list(text.safety_by(labels).cautions)


def how_it_was_measured(model: SavedClassifier, not_safe: list[str]) -> str:
    return f"{trained_on(model)} {on_whom(model, not_safe)}, counting the most probable class:"


def on_whom(model: SavedClassifier, not_safe: list[str]) -> str:
    """The start of a sentence that leads to the figures, after any caveat."""
    caveat = ""
    if not_safe:
        caveat = (
            "These figures drew on signs that are not known to be safe "
            f"({listing(not_safe, most=8)}), so the form may do worse without them. "
        )
    condition = " with the unsafe signs not assessed"
    if not model.never_suggest or caveat:
        condition = ""
    return f"{caveat}On held-out patients{condition}"


def found_lines(model: SavedClassifier, names: tuple[str, ...]) -> list[str]:
    """For each class, a line such as "Found 30 of 45 type C"."""
    lines = []
    use = model.use
    sizes = use.tested or model.class_counts, use.tested_patients or model.class_patients
    by_class = zip(names, use.found, *sizes, strict=True)
    for name, found, rows, patients in by_class:
        whose = f" (records of {count(patients, 'patient')})" if patients < rows else ""
        line = f"Found {found:.0f} of {rows:,} {name}{whose}."
        if patients < SMALL_CLASS:
            line += f" Under {SMALL_CLASS} patients: too few to rely on."
        lines.append(line)
    return lines


def trained_on(model: SavedClassifier) -> str:
    patients = count(model.patients, "simulated patient" if model.simulated else "patient")
    records = f"{model.rows:,} records of " if model.patients < model.rows else ""
    if model.recalibration:
        first = count(model.recalibration.trained_on, "patient")
        return f"Trained on {first}, and recalibrated to {records}{patients} from another file."
    return f"Trained on {records}{patients}."
