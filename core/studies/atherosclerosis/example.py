"""A blank template, and a simulated cohort of the paper's shape."""

import numpy as np
import pandas as pd

from core.data.quantities.vocabulary import terms
from core.data.table import SIMULATED
from core.studies.atherosclerosis.cohort import PAPER_INPUTS, STUDY
from core.studies.atherosclerosis.ultrasound import OUTCOME

TEMPLATE_HELP = (
    "BMI, the lipid ratios and the outcome are derived if you leave them blank and give their "
    "parts. For mg/dL, change the unit in the column's name."
)
_PATIENTS, _WITH_OUTCOME = 3627, 2196
_PARTS = ("height", "weight", "left CIMT", "right CIMT", "plaque")
# Invented, and not fitted to the paper: a median, the SD of the logarithm, and a hidden cause
# that the values of one group share.
_VALUES = {
    "systolic blood pressure": (134, 0.13, "pressure"),
    "diastolic blood pressure": (80, 0.12, "pressure"),
    "direct bilirubin": (3.6, 0.4, "bile"),
    "indirect bilirubin": (9, 0.4, "bile"),
    "albumin": (41, 0.09, ""),
    "globulin": (27, 0.15, ""),
    "ALT": (21, 0.6, "liver"),
    "AST": (20, 0.45, "liver"),
    "total bile acids": (4, 0.7, "bile"),
    "urea nitrogen": (5.6, 0.3, "kidney"),
    "creatinine": (68, 0.28, "kidney"),
    "uric acid": (300, 0.28, "kidney"),
    "cystatin C": (0.95, 0.25, "kidney"),
    "urine albumin excretion rate": (18, 1.1, "kidney"),
    "triglycerides": (1.6, 0.6, "liver"),
    "total cholesterol": (4.7, 0.22, "lipids"),
    "LDL cholesterol": (2.7, 0.3, "lipids"),
    "HDL cholesterol": (1.15, 0.25, ""),
    "white cell count": (6.2, 0.26, "white"),
    "neutrophil count": (3.6, 0.33, "white"),
    "lymphocyte count": (1.8, 0.3, ""),
    "red cell count": (4.5, 0.11, "red"),
    "haemoglobin": (135, 0.11, "red"),
    "TSH": (1.9, 0.65, ""),
    "free T3": (4.4, 0.15, "thyroid"),
    "free T4": (16, 0.15, "thyroid"),
    "HbA1c": (8.6, 0.22, "sugar"),
    "fasting glucose": (8.4, 0.33, "sugar"),
    "fasting C-peptide": (0.6, 0.5, "insulin"),
    "HOMA C-peptide index": (3.2, 0.35, "insulin"),
}


def _heading(name: str) -> str:
    unit = terms(STUDY)[name].unit
    return f"{name} ({unit})" if unit and not name.startswith("years") else name


def template() -> pd.DataFrame:
    return pd.DataFrame(columns=["patient ID", *map(_heading, PAPER_INPUTS + _PARTS), OUTCOME])


def example(seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)

    def normal() -> np.ndarray:
        return random.normal(size=_PATIENTS)

    def chance(share: np.ndarray | float) -> np.ndarray:
        return random.random(_PATIENTS) < share

    aged, is_male = normal().clip(-3, 2.8), chance(0.55)
    causes = {cause: normal() for cause in sorted({cause for _, _, cause in _VALUES.values()})}
    causes |= {"": 0 * aged, "kidney": 0.5 * aged + 0.85 * causes["kidney"]}
    z = {
        name: (0.75 * causes[cause] + 0.66 * normal()).clip(-3.5, 3.5)
        for name, (_, _, cause) in _VALUES.items()
    }
    table = {name: median * np.exp(sd * z[name]) for name, (median, sd, _) in _VALUES.items()}
    age, smokes, drinks = (
        (58 + 11 * aged).round(),
        chance(0.05 + 0.45 * is_male),
        chance(0.04 + 0.35 * is_male),
    )
    height, is_fatty = 158 + 12 * is_male + 6 * normal(), causes["liver"] + normal() > 0.25
    table |= {
        "sex": np.where(is_male, "male", "female"),
        "age": age,
        "diabetes duration": np.minimum(np.exp(1.7 + 0.35 * aged + 0.7 * normal()), age - 18),
        "smoking history": smokes,
        "years of smoking": (smokes * (age - 18) * random.uniform(0.3, 1, _PATIENTS)).round(),
        "cigarettes a day": smokes * random.choice([5, 10, 20, 30], _PATIENTS),
        "drinking history": drinks,
        "years of drinking": (drinks * (age - 18) * random.uniform(0.2, 1, _PATIENTS)).round(),
        "alcohol a day": drinks * random.choice([10, 25, 50, 100], _PATIENTS),
        "family history of diabetes": chance(0.3),
        "hypertension": causes["pressure"] + 0.5 * aged + normal() > 0,
        "total bilirubin": table["direct bilirubin"] + table["indirect bilirubin"],
        "total protein": table["albumin"] + table["globulin"],
        "eGFR": 95 * np.exp(-0.22 * z["creatinine"] - 0.08 * aged),
        "fatty liver": is_fatty,
        "severe fatty liver": is_fatty & chance(0.3),
        "height": height,
        "weight": (height / 100) ** 2 * 25 * np.exp(0.06 * causes["liver"] + 0.11 * normal()),
    }
    damage = (
        0.9 * aged
        + 0.35 * z["systolic blood pressure"]
        + 0.3 * z["LDL cholesterol"]
        + 0.2 * np.log(table["diabetes duration"])
        + smokes * (0.4 + 0.6 * z["LDL cholesterol"])
        + 0.25 * np.abs(z["HbA1c"])
        + random.logistic(size=_PATIENTS)
    )
    is_ill = damage >= np.sort(damage)[-_WITH_OUTCOME]
    has_plaque = is_ill & chance(0.6)
    table |= {
        "left CIMT": random.uniform(0.5, 0.89, _PATIENTS) + 0.45 * (is_ill & ~has_plaque),
        "right CIMT": random.uniform(0.5, 0.89, _PATIENTS) + 0.2 * (is_ill & chance(0.5)),
        "plaque": has_plaque,
    }
    frame = pd.DataFrame(
        {name: table[name] for name in PAPER_INPUTS + _PARTS if name in table}
    ).round(2)
    for name in frame.select_dtypes(bool):
        frame[name] = np.where(frame[name], "yes", "no")
    for name in (
        "cystatin C",
        "urine albumin excretion rate",
        "TSH",
        "free T3",
        "free T4",
        "fasting C-peptide",
    ):
        frame[name] = frame[name].mask(chance(0.1))
    frame.insert(0, "patient ID", [f"SIM-{number:04}" for number in range(1, _PATIENTS + 1)])
    return frame.rename(columns={name: _heading(name) for name in frame.columns[1:]}).assign(
        source=SIMULATED
    )
