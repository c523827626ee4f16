import numpy as np
import pyagrum
import pytest

from core.messages.errors import InputError
from core.networks.estimation import estimate
from core.networks.files import FORMATS, read_network, write_network
from core.networks.identifiers import identifiers
from core.networks.inference import marginals
from core.networks.network import Network
from tests.networks.networks import cases_of

EVIDENCE = {"BP": "LOW", "HRBP": "HIGH", "SAO2": "LOW"}
AGRUM_SUFFIX = {"xml": "bifxml"}

HUGIN = """% Made by hand
net
{
    node_size = (80 40);
}
discrete node Fever
{
    label = "The node of fever, 100% sure";
    position = (10 20);
    states = ("not raised" "high (over 39)");
}
node Cause
{
    states = ("viral" "other");
}
potential (Fever | Cause)
{
    data = (( 0.25 0.75 )\t%  Cause=viral
            ( 1 0 ));\t%  Cause=other
}
potential (Cause)
{
    data = ( 0.4 0.6 );
}
""".replace("\n", "\r\n")

# By GeNIe's manual, the last parent varies fastest.
GENIE = """<?xml version="1.0" encoding="ISO-8859-1"?>
<smile version="1.0" id="Test">
 <nodes>
  <cpt id="A"><state id="a0"/><state id="a1"/><probabilities>0.3
     0.7</probabilities></cpt>
  <cpt id="B"><state id="b0"/><state id="b1"/><probabilities>0.5 0.5</probabilities></cpt>
  <deterministic id="SameAsA"><state id="c0"/><state id="c1"/><parents>A B</parents>
   <resultingstates>c0 c0 c1 c1</resultingstates></deterministic>
 </nodes>
</smile>"""

NOISY = """<smile><nodes>
 <cpt id="A"><state id="no"/><state id="yes"/><probabilities>0.5 0.5</probabilities></cpt>
 <cpt id="B"><state id="some"/><state id="none"/><state id="much"/>
  <probabilities>0.2 0.3 0.5</probabilities></cpt>
 <noisymax id="Pain"><state id="severe"/><state id="mild"/><state id="none"/>
  <parents>A B</parents><strengths>1 0 2 0 1</strengths>
  <parameters>0.5 0.3 0.2  0 0 1   0.6 0.3 0.1  0.1 0.4 0.5  0 0 1   0.01 0.09 0.9</parameters>
 </noisymax>
</nodes></smile>"""


def posteriors(network):
    evidence = {}
    for name, state in EVIDENCE.items():
        node = network.names.index(name)
        evidence[node] = network.states[node].index(state)
    return dict(zip(network.names, marginals(network, evidence), strict=True))


def agrums_posteriors(network):
    solver = pyagrum.LazyPropagation(network)
    solver.setEvidence(EVIDENCE)
    return {name: solver.posterior(name).toarray() for name in network.names()}


def gap(ours, theirs):
    assert ours.keys() == theirs.keys()
    return max(abs(ours[name] - theirs[name]).max() for name in ours)


@pytest.fixture(scope="module")
def alarm(shared):
    return read_network("alarm.bif", (shared / "data/signs/alarm.bif").read_bytes())


def test_alarm_gives_pyagrums_posteriors(alarm, shared):
    theirs = pyagrum.loadBN(str(shared / "data/signs/alarm.bif"))
    assert gap(posteriors(alarm), agrums_posteriors(theirs)) < 1e-7
    # It reads BIF in single precision. The file has no more than seven decimals.
    for name in theirs.names():
        typed = theirs.cpt(name).toarray().round(7)
        theirs.cpt(name)[:] = typed / typed.sum(axis=-1, keepdims=True)
    assert gap(posteriors(alarm), agrums_posteriors(theirs)) < 1e-9


@pytest.mark.parametrize("suffix", FORMATS)
def test_alarm_survives_a_round_trip(alarm, suffix):
    again = read_network("again", write_network(alarm, suffix, simulated=False).encode())
    assert dict(zip(again.names, again.states, strict=True)) == dict(
        zip(alarm.names, alarm.states, strict=True)
    )
    assert gap(posteriors(again), posteriors(alarm)) < 1e-12


@pytest.mark.parametrize("suffix", FORMATS)
def test_pyagrums_files_open(alarm, shared, suffix, tmp_path):
    path = tmp_path / f"alarm.{AGRUM_SUFFIX.get(suffix, suffix)}"
    pyagrum.saveBN(pyagrum.loadBN(str(shared / "data/signs/alarm.bif")), str(path))
    assert gap(posteriors(read_network("file", path.read_bytes())), posteriors(alarm)) < 1e-6


@pytest.mark.parametrize("suffix", FORMATS)
def test_awkward_names_stay_apart_in_every_format(suffix, tmp_path):
    names = ("age group", "age_group", "骨折类型", "variable table", "1st", "lymph node", "data")
    states = (
        ("<65", ">=65", "65"),
        ("+", "-", "++"),
        ("да", "Да", ""),
        ("a b", "a-b", "table"),
        ("-1", "1", "1.0"),
        ("node", "states", "net"),
        ("data", "potential", "type"),
    )
    codes = np.random.default_rng(0).integers(0, 3, (60, 7))
    counted = estimate(cases_of(codes, [3] * 7), ((6,), (0,), (0, 1), (2,), (), (3,), ()))
    network = Network(names, states, counted.families)
    path = tmp_path / f"network.{AGRUM_SUFFIX.get(suffix, suffix)}"
    path.write_text(write_network(network, suffix, simulated=False), "utf-8")
    nodes, levels = identifiers(names), [identifiers(labels) for labels in states]
    expected = marginals(network, {5: 2, 0: 1})[1]

    again = read_network("again", path.read_bytes())
    place = [again.names.index(node) for node in nodes]
    assert [list(again.states[at]) for at in place] == levels
    assert marginals(again, {place[5]: 2, place[0]: 1})[place[1]] == pytest.approx(expected)
    theirs = pyagrum.loadBN(str(path))
    assert sorted(list(theirs.variable(node).labels()) for node in theirs.nodes()) == sorted(levels)
    if suffix != "xdsl":  # whose parents pyAgrum reads in the opposite order to GeNIe
        evidence = {nodes[5]: levels[5][2], nodes[0]: levels[0][1]}
        found = pyagrum.getPosterior(theirs, target=nodes[1], evs=evidence).toarray()
        assert found == pytest.approx(expected, abs=1e-6)


def test_a_file_as_hugin_saves_it():
    network = read_network("fever.net", HUGIN.encode())
    assert network.states[0] == ("not raised", "high (over 39)")
    assert network.families[0].table.tolist() == [[0.25, 0.75], [1, 0]]


def test_a_file_as_genie_saves_it():
    network = read_network("test.xdsl", GENIE.encode())
    assert marginals(network, {})[network.names.index("SameAsA")] == pytest.approx([0.3, 0.7])


def test_a_noisy_max_node_takes_the_worst_that_any_cause_gives():
    nothing, leak = [0, 0, 1], [0.01, 0.09, 0.9]
    by_a, by_b = [nothing, [0.5, 0.3, 0.2]], [[0.1, 0.4, 0.5], nothing, [0.6, 0.3, 0.1]]
    expected = np.zeros((2, 3, 3))
    for a, b, i, j, k in np.ndindex(2, 3, 3, 3, 3):
        expected[a, b, min(i, j, k)] += by_a[a][i] * by_b[b][j] * leak[k]
    table = read_network("noisy.xdsl", NOISY.encode()).families[2].table
    assert table == pytest.approx(expected)
    assert table[1, 2, 2] == pytest.approx(0.2 * 0.1 * 0.9)


@pytest.mark.parametrize(
    ("file", "first_states", "chance"),
    [
        ("counts.net", ("yes", "no"), 0.42),
        ("interval.net", ("0 to 65", "65 to 120"), 0.42),
        ("default_row.bif", ("yes", "no"), 0.42),
        ("property_with_equals.bifxml", ("1", "2"), 0.1844),
        ("no_name.bifxml", ("1", "2"), 0.132891 * 0.184556 + 0.867109 * 0.481644),
    ],
)
def test_unusual_but_valid_files_open(shared, file, first_states, chance):
    network = read_network(file, (shared / "networks" / file).read_bytes())
    assert network.states[0] == first_states
    assert marginals(network, {})[1][0] == pytest.approx(chance, abs=5e-5)


def test_bif_in_the_older_style_and_on_one_line():
    text = (
        'network "Dog" { property "a variable {x}; y"; } /* probability ( A ) { table 1 0; } */ '
        'variable "light on" { property "position = (1, 2)"; type discrete[2] { "on" "off" }; } '
        'variable "out" { type discrete[2] { "gone out" "in" }; } '
        'probability ( "light on" "out" ) { table 0.6 0.05 0.4 0.95; } '
        'probability ( "out" ) { table 0.15 0.85; }'
    )
    network = read_network("dog.bif", text.encode())
    assert network.states == (("on", "off"), ("gone out", "in"))
    assert network.families[0].table == pytest.approx(np.array([[0.6, 0.4], [0.05, 0.95]]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "is not a network"),
        (GENIE[:200], "could not be read"),
        (GENIE.replace("deterministic", "equation"), "“SameAsA” is of the kind “equation”"),
        (NOISY.replace("1 0 2 0 1", "1 1 2 0 1"), "could not be read"),
        (HUGIN.replace("discrete node", "continuous node"), "“Fever” is a continuous node"),
        (HUGIN.replace("0.4 0.6", "0 0"), "table of “Cause”"),
        (GENIE.replace("0.5 0.5", "0.5 0.2"), "table of “B”"),
        (HUGIN.replace("0.4 0.6", "1.4 -0.4"), "could not be read|table of “Cause”"),
        (HUGIN[: HUGIN.index("potential (Cause")], "could not be read"),
        (HUGIN.replace("(Cause)", "(Cause | Fever)").replace("0.4 0.6", "1 0 1 0"), "no cycle"),
    ],
    ids=[
        "table",
        "cut short",
        "equation",
        "strengths",
        "continuous",
        "zeros",
        "sum",
        "negative",
        "no table",
        "cycle",
    ],
)
def test_a_file_that_cannot_be_used_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_network("file", text.encode())
