import pytest

from core.execution.runner import Runner
from core.studies.run import first_blocks
from tests.helpers import as_if_real, run


class Shown(Exception):
    pass


@pytest.mark.parametrize("study", ["pelvic", "blood", "atherosclerosis", "own"])
def test_a_first_result_is_shown_before_the_studys_own_findings_exist(study):
    def show(analysis):
        raise Shown(first_blocks(analysis)[0].text)

    with pytest.raises(Shown, match="On held-out patients, the model"):
        run(study, as_if_real(study).head(200), model="penalised", runner=Runner(preview=show))
