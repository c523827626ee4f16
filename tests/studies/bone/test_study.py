import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, r2_score

from core.data import ReadOptions, read_table
from core.scoring.score import read_cases, score
from core.studies.bone import sections
from core.studies.bone.candidates import NAME, rank_candidates
from core.studies.bone.cohort import prepare
from core.studies.bone.example import attachments, example
from core.studies.bone.model.replicates import Replicates
from core.studies.bone.settings import Settings
from core.studies.opening import load_model
from core.studies.run import sections_of
from core.views.downloads import as_csv_file
from tests.helpers import run, shuffled, table_of

RATE = "bone formation rate (%)"


@pytest.fixture(scope="module")
def result():
    return run("bone", example(), attachments=attachments())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "lowest_r2"), [("p3ht", 0.60), ("perovskite", 0.55), ("crossed_barrel", 0.70)]
)
def test_intervals_hold_their_share_on_real_tables(shared, name, lowest_r2):
    result = run("bone", read_table((shared / f"data/replicates/{name}.csv").read_bytes()))
    held_out, data = result.held_out, result.data
    lower, upper = held_out.interval[:, data.owner]
    held = np.mean((lower <= data.values) & (data.values <= upper))
    assert 0.85 <= held <= 0.95
    assert held_out.summary()["model"]["coverage"] == pytest.approx(held)
    assert held_out.coverage(held_out.paper_band).value < 0.5
    assert lower.min() >= 0
    assert held_out.model.r2.value == pytest.approx(r2_score(data.means, held_out.model.means))
    assert held_out.model.r2.value >= lowest_r2


@pytest.mark.slow
def test_shuffled_outcomes_do_not_beat_the_mean():
    verdicts = [
        run("bone", shuffled(example(), RATE, seed), sub_datasets=10).held_out.verdict()
        for seed in range(20)
    ]
    assert sum("should not be used" not in verdict for verdict in verdicts) <= 2


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "sub_datasets"), [("fast", 100), ("paper", 2)])
def test_a_materials_measurements_do_not_touch_its_own_estimates(preset, sub_datasets):
    frame = example()
    changed = frame.assign(**{RATE: frame[RATE].mask(frame["material"] == "SIM-01", 1)})
    before, after = (
        run("bone", f, preset=preset, sub_datasets=sub_datasets).held_out for f in (frame, changed)
    )
    assert np.array_equal(before.estimates[0], after.estimates[0])
    assert np.array_equal(before.interval[:, 0], after.interval[:, 0])
    assert not np.allclose(before.estimates[1:], after.estimates[1:])


def test_the_three_shapes_of_table_give_the_same_rectangles():
    long = example().drop(columns="source")
    numbered = long.assign(animal="rate " + (long.groupby("material").cumcount() + 1).astype(str))
    wide = numbered.pivot(
        index=list(long.columns[:-1]), columns="animal", values=RATE
    ).reset_index()
    shapes = [(long, RATE), (long.drop(columns="material"), RATE), (wide, "rate 1")]
    first, *others = (
        prepare(table_of(frame), Settings(outcome=outcome)).replicates for frame, outcome in shapes
    )
    assert (len(first), (first.counts == 1).sum()) == (38, 17)
    for other in others:
        assert np.array_equal(first.draw(5, seed=0), other.draw(5, seed=0))
        assert np.array_equal(first.design, other.design)


@pytest.mark.parametrize("is_named", [True, False])
def test_one_material_under_two_conditions_is_two_rectangles_in_one_fold(is_named):
    frame = pd.concat([example().assign(species="pig"), example().assign(species="rat")])
    data = prepare(
        table_of(frame if is_named else frame.drop(columns="material")), Settings(outcome=RATE)
    ).replicates
    assert len(data) == 76
    assert data.material[:38].tolist() == data.material[38:].tolist() == list(range(38))


@pytest.mark.parametrize(
    ("groups", "sds"),
    [
        ([[1, 2, 3], [5, 5, 5], [0, 9], [4]], [1, 0, 0.5, 0.5]),
        ([[1, 3], [4]], [2**0.5] * 2),
        ([[1], [4]], [np.nan] * 2),
    ],
)
def test_borrowed_sds(groups, sds):
    owner = np.repeat(range(len(groups)), list(map(len, groups)))
    data = Replicates(
        X=pd.DataFrame(index=range(len(groups))),
        material=np.arange(len(groups)),
        values=np.concatenate(groups),
        owner=owner,
    )
    assert data.sds == pytest.approx(sds, nan_ok=True)
    assert [set(row) for row in data.draw(60, seed=0)] == list(map(set, groups))


@pytest.mark.parametrize("shape", ["once", "twice", "identical"])
def test_tables_with_little_replication_give_a_result(shape):
    frame = example().groupby("material").head(2 if shape == "twice" else 1)
    result = run("bone", pd.concat([frame] * 3) if shape == "identical" else frame, sub_datasets=5)
    assert np.isfinite(result.held_out.interval).all()
    assert (result.summary()["held_out"]["model"]["js"] is None) == (shape == "once")
    assert all(section.default_blocks() for section in sections_of(result).tabs())
    assert sections_of(result).headline()[2].text == sections.sd_verdict(result)


def test_of_equal_means_the_stable_material_ranks_first():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((60, 2)).round(3), columns=["dose", "pores"]).loc[
        np.repeat(range(60), 4)
    ]
    frame["rate"] = random.normal(30 + 30 * frame["dose"], 1 + 9 * frame["pores"]).round(1)
    result = run("bone", frame)
    candidates = pd.DataFrame(
        {NAME: ["unstable", "stable", "far"], "dose": [0.6, 0.6, 1.5], "pores": [0.9, 0.1, 0.5]}
    )
    ranked = rank_candidates(result.to_model("m"), candidates, 42).set_index("candidate")
    assert ranked.at["stable", "chance"] > ranked.at["unstable", "chance"] + 0.1
    assert ranked.at["unstable", "sd"] > 2 * ranked.at["stable", "sd"]
    assert ranked.index[ranked["outside the training range"]].tolist() == ["far"]
    below = rank_candidates(result.to_model("m"), candidates, 42, below=True)
    assert below["chance"][0] == pytest.approx(1 - ranked["chance"].iloc[-1])
    assert "better than one pooled SD does" in sections.sd_verdict(result)


@pytest.mark.slow
def test_all_eight_combinations_are_compared(result):
    assert len(result.combinations) == 8
    assert result.combinations["Base + FT-IR"].r2.value > result.combinations["Base"].r2.value + 0.1


@pytest.mark.slow
def test_a_saved_model_scores_with_its_files_and_is_less_sure_without(result):
    model, data = result.to_model("m"), as_csv_file(example().drop_duplicates("material").tail(20))
    fresh, reloaded, bare = (
        score(m, read_cases(m, data, ReadOptions(), files)).frame
        for m, files in (
            (model, attachments()),
            (load_model(model.to_bytes()), attachments()),
            (model, {}),
        )
    )
    assert reloaded.equals(fresh)
    assert (bare["upper"] - bare["lower"]).mean() > 1.2 * (fresh["upper"] - fresh["lower"]).mean()
    assert bare["note"].str.contains("FT-IR, XRD and SEM filled in").all()


def test_resamples_without_variance_do_not_blow_up_the_interval():
    frame = pd.DataFrame(
        {"dose": np.repeat(np.arange(12) + 0.5, 2), "rate": [0.0] * 22 + [3.5, 4.5]}
    )
    assert run("bone", frame, sub_datasets=5).held_out.model.r2.low > -100


def test_the_key_figures_are_those_of_the_held_out_estimates(result):
    materials, error, _ = sections_of(result).headline()[1].figures
    assert materials.value == "38"
    expected = mean_absolute_error(result.data.means, result.held_out.model.means)
    assert float(error.value) == pytest.approx(expected, rel=0.005)
