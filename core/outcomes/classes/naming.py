"""What a class is called in a sentence."""

from core.data import Cohort
from core.messages.wording import quote


def class_name(cohort: Cohort, event: int) -> str:
    """In quotation marks. A class such as "yes" or "1" means nothing without its outcome."""
    name = cohort.y.cat.categories[event]
    if name in ("yes", "no") or not any(letter.isalpha() for letter in name[1:]):
        name = f"{cohort.label(cohort.y.name, unit=False)}: {name}"
    return quote(name)
