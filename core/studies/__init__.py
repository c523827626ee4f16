"""The list of studies. A study's code is imported only when it is used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from core.studies.contract import Example, Method, RealExample, Words

SIMULATED_EXAMPLE = "simulated"  # the name of the one that every study has


@dataclass(frozen=True, kw_only=True)
class Study:
    """The folder ``core/studies/<key>``, and the page ``pages/<key>.py``."""

    key: str
    title: str
    icon: str
    purpose: str
    table: str  # what to upload
    unit: str = "patient"  # what a row's identifier names
    audience: str = ""  # whom its models are for, until the publisher says otherwise
    saved: str = ""  # the type of its saved models, if that of its outcome does not serve
    kind: str = ""  # the ``OutcomeKind`` that makes its form, likewise
    takes_entered_models: bool = False  # from the literature
    practice_form: str = ""  # its title, if one is served from the example
    real_examples: Mapping[str, str] = field(default_factory=dict, hash=False)  # name -> label

    @property
    def method(self) -> "Method":
        return import_module(f"core.studies.{self.key}.study")

    @property
    def words(self) -> "Words":
        return import_module(f"core.studies.{self.key}.sections")

    @property
    def example(self) -> "Example":
        return import_module(f"core.studies.{self.key}.example")

    def real_example(self, name: str) -> "RealExample":
        return getattr(import_module(f"core.studies.{self.key}.real_examples"), name)()

    def example_files(self) -> dict[str, bytes]:
        return dict(getattr(self.example, "attachments", dict)())


STUDIES: Mapping[str, Study] = {
    study.key: study
    for study in [
        Study(
            key="pelvic",
            title="Pelvic fracture",
            icon=":material/hub:",
            purpose="Learn a Bayesian network from bedside signs, and estimate the fracture type "
            "at the scene.",
            table="One row for each patient, a column for each sign, and a column with the class.",
            practice_form="Pelvic fracture practice form",
        ),
        Study(
            key="bone",
            title="Artificial bone",
            icon=":material/science:",
            purpose=(
                "Predict how much bone a material forms, and how much that varies between animals."
            ),
            table=(
                "One row for each measurement, with the material's name, its variables and the "
                "result."
            ),
            unit="material",
            saved="core.studies.bone.saved:BoneModel",
            kind="core.studies.bone.form:KIND",
        ),
        Study(
            key="blood",
            title="Blood counts",
            icon=":material/bloodtype:",
            purpose=(
                "Tell cancer sites apart from a blood count, among people known to have cancer."
            ),
            table="One row for each patient, with the blood count and a column with the class.",
            saved="core.studies.blood.saved:BloodModel",
        ),
        Study(
            key="atherosclerosis",
            title="Atherosclerosis",
            icon=":material/cardiology:",
            purpose=(
                "Estimate from routine values which patients with diabetes to refer for ultrasound."
            ),
            table="One row for each patient, with routine values and an outcome of two classes.",
            audience="Inpatients with type 2 diabetes. Not for those with an acute complication of "
            "diabetes or another endocrine disease, coronary heart disease or cerebral infarction, "
            "cancer, severe liver or kidney dysfunction, an infection, or in pregnancy.",
            saved="core.studies.atherosclerosis.saved:AtherosclerosisModel",
        ),
        Study(
            key="own",
            takes_entered_models=True,
            title="Your own study",
            icon=":material/table_chart:",
            purpose="Predict a class, a number or a time to an event, and publish a form.",
            table="One row for each patient, with the predictors and a column with the outcome.",
            real_examples={
                "breast_masses": "Is a breast mass malignant?",
                "diabetes": "How far will diabetes progress?",
            },
        ),
    ]
}
PAPERS = tuple(study for study in STUDIES.values() if study.key != "own")
