"""On macOS without libomp, LightGBM and XGBoost fail as they are imported."""

import pytest

from core.messages.errors import InputError
from core.studies.bone.example import example
from core.studies.bone.model import one_by_one
from core.studies.opening import load_model
from core.studies.run import sections_of
from tests.helpers import run


@pytest.fixture(autouse=True)
def without_openmp(monkeypatch):
    def fail(name):
        raise OSError("Library not loaded: libomp.dylib")

    monkeypatch.setattr(one_by_one, "import_in_turn", fail)


def test_the_paper_preset_says_what_to_install():
    with pytest.raises(InputError, match="brew install libomp"):
        run("bone", example(), preset="paper")


def test_fast_works_and_a_paper_model_opens_and_says_what_it_needs():
    result = run("bone", example(), sub_datasets=2)
    assert "XGBoost" not in " ".join(sections_of(result).methods())
    model = result.to_model("m")
    assert model.predict(result.data.X)["mean"].notna().all()

    content = model.model_dump()
    content["parameters"]["choices"] = [["lightgbm", 0], ["ridge", 0]]
    from_paper = load_model(type(model)(**content).to_bytes())
    with pytest.raises(InputError, match=r"LightGBM.*libomp"):
        from_paper.predict(result.data.X)
