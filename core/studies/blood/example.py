"""A blank template, and simulated blood counts of the paper's shape."""

import numpy as np
import pandas as pd

from core.data.table import SIMULATED

TEMPLATE_HELP = (
    "Granulocytes, counts and percentages are derived where the analyser gives their parts."
)
# Invented, and not fitted to the paper: patients, then the shift in SDs of red cells, platelets,
# white cells and the lymphocytes' share.
_CLASSES = {
    "digestive": (33, -1.3, 0.7, 0.0, 0.0),
    "respiratory": (21, 0.3, 0.7, 1.4, -1.0),
    "musculoskeletal": (33, 0.4, 0.3, -0.4, 1.0),
    "urological": (32, 0.3, -1.0, -0.3, -0.3),
}


def template() -> pd.DataFrame:
    return example().iloc[:0, :-1]


def example(seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    systems = random.permutation(
        np.repeat(list(_CLASSES), [size for size, *_ in _CLASSES.values()])
    )
    red, platelets, white, lymph = (
        np.array([_CLASSES[s][1:] for s in systems]) + random.normal(size=(len(systems), 4))
    ).T
    wbc, lymphocytes = 7 * np.exp(0.25 * white), 26 * np.exp(0.24 * lymph)
    granulocytes = 100 - lymphocytes - random.uniform(4, 10, len(systems))
    return pd.DataFrame(
        {
            "patient ID": [f"SIM-{number:03}" for number in range(1, len(systems) + 1)],
            "sex": "male",
            "RBC (10¹²/L)": (4.5 + 0.45 * red).round(2),
            "HGB (g/L)": (134 + 14 * red + random.normal(0, 6, len(systems))).round(),
            "PLT (10⁹/L)": (250 * np.exp(0.27 * platelets)).round(),
            "WBC (10⁹/L)": wbc.round(1),
            "lymphocyte count (10⁹/L)": (wbc * lymphocytes / 100).round(2),
            "lymphocyte %": lymphocytes.round(1),
            "granulocyte count (10⁹/L)": (wbc * granulocytes / 100).round(2),
            "granulocyte %": granulocytes.round(1),
            "organ system": systems,
            "source": SIMULATED,
        }
    )
