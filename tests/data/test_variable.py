import numpy as np
import pandas as pd
import pytest

from core.data import make_cohort, suggest_roles
from core.data.cohort import cohort_of_measured, without
from core.data.quantities.measures import measure
from core.data.rules import select
from core.outcomes.classes.outcome import Classes
from tests.helpers import read, run


def test_a_saved_model_has_the_very_variables_of_its_cohort():
    age = np.linspace(20, 80, 60).round()
    frame = pd.DataFrame({"age (years)": age, "pain": ["mild", "sharp"] * 30, "ill": age > 50})
    result = run("pelvic", frame, networks=1)
    model, cohort = result.to_model("m"), result.cohort
    assert model.outcome is cohort.outcome
    assert len(model.variables) == 2
    assert all(variable is cohort.variables[variable.name] for variable in model.variables)


def test_a_narrowed_cohort_does_not_keep_the_variables_of_the_wider():
    table = read("fat,weight,y\n31,70,a\n45,81,b\n28,64,a\n")
    cohort = make_cohort(table, suggest_roles(table, "y"), Classes)
    assert list(cohort.variables) == ["fat", "weight"]
    assert list(without(cohort, ["fat"], "why").variables) == ["weight"]


def test_a_converted_variable_knows_both_units_and_is_shown_in_the_users():
    name = "Hb (g/dL)"
    table = read(f"{name},y\n12.5,a\n14,b\n9.5,a\n")
    measured = measure(table, "blood", {name: "HGB"}, [], [])
    cohort = cohort_of_measured(measured, suggest_roles(table, "y"), Classes, select(table, ()))
    variable = cohort.variables[name]
    assert (variable.term, variable.unit, variable.file_unit) == ("HGB", "g/L", "g/dL")
    assert variable.range == (95, 140)
    assert cohort.label(name) == "HGB (g/dL)"
    assert cohort.conversion(name).undo(125) == pytest.approx(12.5)
