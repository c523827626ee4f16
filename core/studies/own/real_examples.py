"""Real patients' data that scikit-learn ships. No name or unit says more than its description."""

from sklearn.datasets import load_breast_cancer, load_diabetes

from core.data import Role
from core.data.credits import Credit
from core.studies.contract import RealExample

_DIABETES_NAMES = {
    "age": "age (years)",
    "bmi": "body mass index",
    "bp": "average blood pressure",
    "s1": "total cholesterol",
    "s2": "LDL",
    "s3": "HDL",
    "s4": "total cholesterol / HDL",
    "s5": "possibly log triglycerides",
    "s6": "blood sugar",
    "target": "progression at one year",
}


def breast_masses() -> RealExample:
    """The standard errors and the worst values are left out: a form of ten is enough to try."""
    data = load_breast_cancer(as_frame=True)
    table = data.data.filter(like="mean ").assign(
        diagnosis=data.target_names[data.target], source=Credit.BREAST_MASSES.value
    )
    question = {
        "title": "Malignancy of a breast mass",
        "outcome": "diagnosis",
        "event": "malignant",
        # It tells so much that it would be asked about, but it is measured before the diagnosis.
        "roles": {"mean concave points": Role.PREDICTOR},
    }
    return RealExample(table, question)


def diabetes() -> RealExample:
    table = load_diabetes(as_frame=True, scaled=False).frame.rename(columns=_DIABETES_NAMES)
    table["sex"] = table["sex"].map("code {:g}".format)  # the source does not say which is which
    question = {"title": "Progression of diabetes", "outcome": _DIABETES_NAMES["target"]}
    return RealExample(table.assign(source=Credit.DIABETES.value), question)
