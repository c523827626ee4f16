"""What a form's scripts are told of a number that is typed."""

import math
from typing import Any

from core.data.quantities.units import FAR_MORE_PLAUSIBLE
from core.scoring.quantities import Quantity


def number_field(quantity: Quantity) -> dict[str, Any]:
    """For assets/form/numbers.js."""
    own, shown = quantity.as_trained, quantity.shown_range
    return {
        "units": list(filter(None, quantity.offered)),
        "isInferred": quantity.is_inferred,
        "hint": " to ".join(f"{own.undo(end):.8g}" for end in shown) if shown else "",
    }


def checked_in_browser(quantity: Quantity) -> dict[str, Any]:
    """For assets/form/typed.js. The ranges are in the unit that the model reads."""
    assert quantity.shown_range
    return number_field(quantity) | {
        "scales": {
            name: {
                "factor": unit.factor,
                "offset": unit.offset,
                "range": unit.show_range(*quantity.shown_range),
                "possible": quantity.what_is_possible(unit),
            }
            for name, unit in quantity.offered.items()
        },
        "rivals": [unit.unit for unit in quantity.rivals],
        "usual": quantity.term.usual if quantity.term else (),
        "farMorePlausible": FAR_MORE_PLAUSIBLE,
        "limits": _open_ended(quantity.limits),
        "near": _open_ended(quantity.near),
        "range": quantity.shown_range,
    }


def _open_ended(ends: tuple[float, float]) -> list[float | None]:
    """JSON has no infinity."""
    return [end if math.isfinite(end) else None for end in ends]
