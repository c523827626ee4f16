"""The bone result as a saved model."""

import numpy as np

from core.evaluation.held_out import BASE_RATE
from core.outcomes.classes.saved.describe import describe_variable
from core.storage.format import SavedModel, Use
from core.studies.bone.predictor import Parameters
from core.studies.bone.study import Result

HOLDS = (
    "A saved bone model holds its table of materials and measurements, from which it is fitted "
    "again."
)


def to_model(result: Result, name: str) -> SavedModel:
    cohort, data = result.cohort, result.data
    design = data.design
    parameters = Parameters(
        design=np.where(np.isnan(design), None, design).tolist(),  # type: ignore[call-overload]
        values=data.values.tolist(),
        owner=data.owner.tolist(),
        choices=tuple(result.choices),
        seed=result.settings.seed,
        spread=result.spread,
        blocks={
            block: tuple(names) for block, names in cohort.blocks.items() if names[0] in data.X
        },
        peaks=result.settings.peaks,
        material_column=cohort.material_column,
        is_blended=result.settings.predictor == "blend",
    )
    return SavedModel(
        study="bone",
        name=name,
        simulated=cohort.simulated,
        table_sha256=cohort.sha256,
        criteria=cohort.criteria,
        rows=len(data.values),
        patients=len(cohort.materials),
        outcome=describe_variable(cohort.y, cohort.sources.get(cohort.y.name)),
        variables=tuple(
            describe_variable(v, cohort.sources.get(n), result.terms.get(n, ""))
            for n, v in data.X.items()
        ),
        settings=result.settings.method(),
        held_out=result.held_out.scores(),
        use=Use(loss_against_base_rate=result.held_out.difference(BASE_RATE)),
        parameters=parameters.model_dump(mode="json"),
    )
