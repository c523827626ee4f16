import pytest

from core.data import Kind, ReadOptions, read_table
from core.data.exploring.explored import Explored
from core.messages.errors import InputError
from core.studies import STUDIES
from core.views.downloads import as_csv_file
from core.views.exploring.sections import Exploration
from tests.helpers import table_of


def with_marker(study, scale=1.0, third=None):
    frame = STUDIES[study].example.example().head(300)
    marker = [scale * (at % 17 + 0.5) for at in range(len(frame))]
    marker[1] = third or marker[1]
    return frame.assign(marker=marker)


def prepare(study, table, outcome=None):
    method = STUDIES[study].method
    outcome = outcome or method.default_outcome(table)
    roles = {} if outcome == "marker" else {"marker": "predictor"}
    return method.prepare(table, method.Settings(outcome=outcome, roles=roles))


@pytest.mark.parametrize("study", STUDIES)
def test_every_study_refuses_numbers_of_absurd_size(study):
    with pytest.raises(InputError, match=r"“marker” has -1e\+308 in row 3.*missing code"):
        prepare(study, table_of(with_marker(study, third=-1e308)))
    with pytest.raises(InputError, match=r"“marker” are too small.*Rescale"):
        prepare(study, table_of(with_marker(study, scale=1e-200)))


def test_so_does_a_numeric_outcome():
    with pytest.raises(InputError, match="too large"):
        prepare("bone", table_of(with_marker("bone", third=1e200)), "marker")


def test_the_advice_works_and_the_rest_can_be_explored_meanwhile():
    data = as_csv_file(with_marker("own", third=1e300))
    mended = read_table(data, ReadOptions().with_column("marker", missing=("1e+300",)))
    assert mended["marker"].kind is Kind.NUMBER
    assert prepare("own", mended).X["marker"].isna().sum() == 1
    exploration = Exploration(Explored.whole(read_table(data), "marker"), "patient")
    assert "marker" not in exploration.explored.frame
    assert exploration.table_one.default_blocks()
