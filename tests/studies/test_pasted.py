"""A paper's table, as it comes off the clipboard."""

import pytest

from core.messages.errors import InputError
from core.studies.literature.pasted import read_bands, read_rows
from core.studies.literature.tables import Band, Row
from core.ui.literature.draft import LOGISTIC, Draft


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("age 0.05", Row("age", 0.05)),
        ("age, −0,05", Row("age", -0.05)),
        ("age 0.05 0.01 <0.001", Row("age", 0.05)),
        ("age 2e-3", Row("age", 0.002)),
        ("Age (per 10 years)  1·45 (1·20–1·75)  p<0.001", Row("Age", 1.45, 10, "years")),
        ("Age, per 10 years 1.45, 1.20 to 1.75", Row("Age", 1.45, 10, "years")),
        ("Age,\xa0per\xa010\u2009years\t1.45", Row("Age", 1.45, 10, "years")),
        ("Age (per year)\t1.04\t0.01", Row("Age", 1.04)),
        ("Cigarettes per day 0.02", Row("Cigarettes per day", 0.02)),
        ("Cigarettes (per day) 0.02", Row("Cigarettes", 0.02)),
        ("Nodes, per node 0.3", Row("Nodes", 0.3)),
        ("Creatinine, per mg/dL\t2.1", Row("Creatinine", 2.1, 1, "mg/dL")),
        ("SBP, per 10-mmHg increase\t1.2", Row("SBP", 1.2, 10, "mmHg")),
        ("Leucocytes, per 10^9/L\t1.1", Row("Leucocytes", 1.1, 1, "10⁹/L")),
        ("Grade 3 0.36", Row("Grade 3", 0.36)),
        ("Grade 3 2", Row("Grade 3", 2)),
        ("Confusion\t2\t0.71", Row("Confusion", 2)),
        ("Confusion  2  0.71", Row("Confusion", 2)),
        ("Smoker 2 (1.5 to 2.7) 0.01", Row("Smoker", 2)),
        ("Confusion 2 points", Row("Confusion", 2)),
        ("lactate > 2.5 1", Row("lactate > 2.5", 1)),
        ("min(nodes, 19.5) 0.3", Row("min(nodes, 19.5)", 0.3)),
        ("20 < size <= 50 0.34", Row("20 < size <= 50", 0.34)),
    ],
)
def test_a_line_is_parted_into_its_term_and_its_number(line, row):
    assert read_rows(f"\n{line}\n") == [row]


@pytest.mark.parametrize("line", ["Variable\tOR\t95% CI", "Male  Reference", "age > 65", "0.5"])
def test_no_line_is_passed_over(line):
    with pytest.raises(InputError, match="needs a term, and then its number"):
        read_rows(f"age 0.05\n{line}")


@pytest.mark.parametrize("step", ["SD", "1 SD", "doubling", "decade", "10 mmHg decrease"])
def test_a_step_that_is_not_understood_is_not_taken_for_one_unit(step):
    with pytest.raises(InputError, match="not a known unit"):
        read_rows(f"Marker (per {step})\t1.5")


def test_a_steps_unit_is_its_variables():
    table = "Creatinine, per mg/dL\t0.7"
    [guess] = Draft({"way": LOGISTIC, "table": table, "intercept": -5.0}).guessed()
    assert guess.stated_unit == "mg/dL"


@pytest.mark.parametrize("cell", ["1.00 (reference)", "Ref.", "0 (ref)\t–"])
def test_a_reference_line_names_the_remaining_level(cell):
    table = f"smoking = never smoked\t{cell}\nsmoking = current\t0.8"
    [guess] = Draft({"way": LOGISTIC, "table": table, "intercept": -5.0}).guessed()
    assert guess.levels == ("never smoked", "current")


def test_totals_with_their_risks():
    assert read_bands("0 0.6%\n1 to 2 5\n3–4 12.5 (9.1–16.0)\n5 or more 22\n9+\t40") == [
        Band(0, 0, 0.6),
        Band(1, 2, 5),
        Band(3, 4, 12.5),
        Band(5, None, 22),
        Band(9, None, 40),
    ]


@pytest.mark.parametrize("line", ["Total  12", "TOTAL SCORE\t9", "Maximum points: 7"])
def test_a_sum_of_the_points_is_no_term(line):
    assert read_rows("Total cholesterol  2")[0].term == "Total cholesterol"
    with pytest.raises(InputError, match="sum up the others"):
        read_rows(f"Total cholesterol  2\n{line}")
