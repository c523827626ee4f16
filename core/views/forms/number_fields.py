"""What a form's scripts are told of a number that is typed."""

from typing import Any

from core.storage.quantities import Quantity


def number_field(quantity: Quantity) -> dict[str, Any]:
    own, shown = quantity.as_trained, quantity.shown_range
    return {
        "units": list(filter(None, quantity.offered)),
        "isInferred": quantity.is_inferred,
        "hint": " to ".join(f"{own.undo(end):.8g}" for end in shown) if shown else "",
    }
