import numpy as np
import pandas as pd
import pytest

from core.cli import main
from core.data import ReadOptions, Role, read_table, suggest_roles
from core.data.patients import patient_columns
from core.data.rules import parse_rule
from core.studies import STUDIES
from core.studies.run import open_doubts
from core.views.downloads import as_csv_file
from tests.helpers import cohort_of, run, table_of

OWN = STUDIES["own"].method


def nonsense(random):
    return "".join(random.choice(["zo", "ki", "vu", "qua", "fe", "lom", "xi"], 6)).capitalize()


LABELS = {
    "names": lambda random, n: [f"{nonsense(random)} {nonsense(random)}" for _ in range(n)],
    "serial numbers": lambda random, n: random.permutation(n) + 1,
    "record numbers": lambda random, n: random.choice(900_000, n, replace=False) + 100_000,
    "short numbers": lambda random, n: random.choice(900, n, replace=False) + 1,
    "codes": lambda random, n: [f"K{number}" for number in random.permutation(n)],
}


def visits(random, labels="names", patients=40):
    """One to six rows for each patient, whose outcome is noise."""
    people = pd.DataFrame(
        {
            "patient_id": LABELS[labels](random, patients),
            "age": random.integers(20, 90, patients),
            "sex": random.choice(["F", "M"], patients),
            "frailty": random.normal(size=patients).round(2),
            "relapse": random.choice(["no", "yes"], patients),
        }
    )
    rows = people.loc[people.index.repeat(random.integers(1, 7, patients))]
    return rows.assign(marker=random.normal(size=len(rows)).round(2)).reset_index(drop=True)


def prepared(frame, outcome="relapse", reading=None):
    table, settings = read_table(as_csv_file(frame), reading), OWN.Settings(outcome=outcome)
    cohort = OWN.prepare(table, settings)
    return cohort, {doubt.column: doubt for doubt in open_doubts(table, cohort, settings)}


@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("seed", range(8))
def test_a_nonsense_name_changes_no_fold_or_predictor_or_else_is_asked_about(labels, seed):
    random = np.random.default_rng(seed)
    frame = visits(random, labels, random.integers(25, 150))
    frame = frame.drop(columns=[[], ["age"], ["sex"], ["age", "sex"]][seed % 4])
    if seed >= 4:
        frame = frame.sample(frac=1, random_state=seed)
    named, _ = prepared(frame)
    word = nonsense(random)
    renamed = frame.rename(columns={"patient_id": word})
    cohort, doubts = prepared(renamed)
    if word in doubts:
        assert labels == "short numbers" or seed % 4 == 3  # all else is plain enough
        yes = ReadOptions().with_column(word, **doubts[word].answers[0].reading)
        cohort, doubts = prepared(renamed, reading=yes)
    assert word not in doubts
    assert cohort.groups.tolist() == named.groups.tolist()
    assert named.groups.tolist() == frame["patient_id"].factorize()[0].tolist()
    assert cohort.sha256 == named.sha256


def test_the_verdict_is_the_same_under_a_nonsense_name():
    frame = visits(np.random.default_rng(0))
    first, second = (
        run("own", frame.rename(columns={"patient_id": name}), "relapse", model="logistic")
        for name in ("patient_id", "Zokivu")
    )
    assert np.array_equal(first.held_out.folds, second.held_out.folds)
    assert first.held_out.scores() == second.held_out.scores()


def test_no_settles_the_question_too():
    frame = visits(np.random.default_rng(0), "short numbers").rename(columns={"patient_id": "x"})
    no = prepared(frame)[1]["x"].answers[1]
    cohort, doubts = prepared(frame, reading=ReadOptions().with_column("x", **no.reading))
    assert "x" in cohort.X
    assert "x" not in doubts


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("sorted_by", ["marker", "born", "unit"])
def test_what_many_patients_share_is_no_patient(seed, sorted_by):
    random, rows = np.random.default_rng(seed), 300
    age, unit = random.integers(20, 90, rows), random.integers(0, 30, rows)
    dose = random.integers(1, 40, rows)
    frame = pd.DataFrame(
        {
            "age": age,
            "born": 2020 - age,
            "band": [f"from {start}" for start in age // 3 * 3],
            "unit": unit,
            "place": np.array([nonsense(random) for _ in range(30)])[unit],
            "code": [f"W-{100 + number}" for number in unit],
            "beds": random.integers(100, 900, 30)[unit],
            "dose": dose,
            "is_high": dose > 20,
            "marker": random.normal(size=rows).round(2),
        }
    )
    columns = patient_columns(table_of(frame.sort_values(sorted_by)))
    assert (columns.found, columns.doubtful) == ({}, ())


def test_a_name_beside_the_patients_number_is_no_predictor():
    random = np.random.default_rng(0)
    frame = visits(random).drop(columns=["age", "sex"])
    frame = frame.assign(who=frame["patient_id"], patient_id=frame["patient_id"].factorize()[0])
    assert list(cohort_of(frame, "relapse").X) == ["frailty", "marker"]


def test_a_rule_on_a_name_does_not_travel():
    frame = visits(np.random.default_rng(0)).rename(columns={"patient_id": "who"})
    table = table_of(frame)
    rule = parse_rule(f"who != {frame['who'][0]}", table.names)
    assert str(rule.without_identifiers(table)) == "who != …"


@pytest.mark.parametrize(
    ("file", "outcome", "patients", "predictors"),
    [
        ("resident_names", "relapse", 50, ["hb", "age"]),
        ("identifier_word", "icu", 60, ["age", "albumin", "pulse", "window"]),
        ("placeholder_identifier", "died", 120, ["age"]),
        ("nearly_empty_column", "died", 200, ["age", "marker"]),
    ],
)
def test_tables_that_were_misread(shared, file, outcome, patients, predictors):
    cohort = cohort_of(pd.read_csv(shared / "questions" / f"{file}.csv"), outcome)
    assert (len(set(cohort.patients)), list(cohort.X)) == (patients, predictors)


def test_a_family_shares_a_fold_and_its_members_count_as_patients():
    random = np.random.default_rng(0)
    family = [*np.repeat(np.arange(1, 21), 2), *[0] * 80]
    frame = pd.DataFrame(
        {"id": range(120), "family_id": family, "age": random.integers(20, 90, 120)}
    )
    cohort = cohort_of(frame.assign(died=random.choice(["no", "yes"], 120)), "died")
    assert (len(set(cohort.groups)), len(set(cohort.patients))) == (20 + 80, 120)


def test_no_name_reaches_what_a_run_writes(tmp_path, capsys):
    frame = visits(np.random.default_rng(0)).rename(columns={"patient_id": "who"})
    frame.loc[frame["who"].duplicated().idxmax(), "who"] += " "
    frame.to_csv(table := tmp_path / "visits.csv", index=False)
    model, report = tmp_path / "model.json", tmp_path / "report.html"
    options = ["--outcome", "relapse", "--set", "model=logistic", "--save", model]
    options += ["--workers", 1, "--report", report, "--where", f"who != {frame['who'].iloc[-1]}"]
    assert main(["fit", "own", *map(str, [table, *options])]) == 0
    told, left_out = capsys.readouterr().err, (frame["who"] == frame["who"].iloc[-1]).sum()
    assert f"sets aside {left_out} row" in told
    written = model.read_text() + report.read_text()
    assert not [name for name in frame["who"] if name.strip() in written]


@pytest.mark.parametrize(
    ("rows", "known", "is_used"), [(200, 9, False), (200, 20, True), (4000, 80, True)]
)
def test_a_column_that_almost_no_row_has_is_left_out(rows, known, is_used):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=rows), "y": random.choice(["a", "b"], rows)})
    roles = suggest_roles(table_of(frame.assign(x=frame["x"][:known], z=frame["x"])), "y")
    assert (roles["x"][0] is Role.PREDICTOR) == is_used


def test_columns_whose_mean_is_the_outcome_do_not_predict_it():
    random = np.random.default_rng(0)
    raters = pd.DataFrame(random.integers(0, 10, (150, 3)), columns=["Ann", "Bo", "Cy"])
    frame = raters.assign(pain=random.integers(0, 10, 150), grade=raters.mean(axis=1).round())
    frame.insert(1, "age", random.integers(40, 90, 150))
    assert list(cohort_of(frame, "grade").X) == ["age", "pain"]
