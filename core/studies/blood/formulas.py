"""How the white cells' counts and shares follow from one another."""

import numpy as np

from core.data.quantities.measures import Formula

GRANULOCYTES = ("neutrophil", "eosinophil", "basophil")
GRANULOCYTE_PARTS = tuple(f"{cell} {kind}" for cell in GRANULOCYTES for kind in ("count", "%"))


def _count_and_share(cell: str) -> list[Formula]:
    # Counts are often rounded to 0.1, which is several points of a low white count.
    return [
        (f"{cell} count", lambda m: m["WBC"] * m[f"{cell} %"] / 100, 0.12),
        (f"{cell} %", lambda m: 100 * m[f"{cell} count"] / m["WBC"], np.inf),
    ]


def _sum_of_parts(kind: str, slack: float) -> Formula:
    parts = [f"{cell} {kind}" for cell in GRANULOCYTES]
    return f"granulocyte {kind}", lambda m: np.sum([m[part] for part in parts], axis=0), slack


FORMULAS = [
    *(formula for cell in GRANULOCYTES for formula in _count_and_share(cell)),
    _sum_of_parts("count", 0.25),
    _sum_of_parts("%", 3),
    *_count_and_share("granulocyte"),
    *_count_and_share("lymphocyte"),
]
