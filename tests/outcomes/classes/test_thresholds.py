import numpy as np
import pytest
from sklearn.metrics import recall_score


@pytest.mark.parametrize("percent", [5, 26, 60])
def test_an_actions_figures_are_those_of_the_form_as_it_is_used(
    pelvic_result, pelvic_model, percent
):
    held_out = pelvic_result.held_out
    acted = (held_out.predictions["as_on_form"][..., 2] >= percent / 100).ravel()
    is_c = np.tile(held_out.y == 2, 3)
    sensitivity, specificity = pelvic_model.use.thresholds["C"].at(percent)
    expected = recall_score(is_c, acted, average=None)
    assert [specificity.value, sensitivity.value] == pytest.approx(expected, abs=1e-4)
