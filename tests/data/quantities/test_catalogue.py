from collections import Counter

import pytest

from core.data.quantities.guessing import Sizes, identify
from core.data.quantities.terms import CATALOGUE, terms
from core.data.quantities.units import conversion, in_unit, offered
from core.data.quantities.vocabulary import analytes
from core.data.words import loose

KNOWN = terms(CATALOGUE)


@pytest.mark.parametrize(
    ("name", "unit", "factor"),
    [
        ("calcium", "mg/dL", 0.25), ("calcium", "mEq/L", 0.5), ("magnesium", "mg/dL", 0.4114),
        ("phosphate", "mg/dL", 0.323), ("lactate", "mg/dL", 0.111), ("glucose", "mg/dL", 0.0555),
        ("iron", "µg/dL", 0.179), ("ammonia", "µg/dL", 0.587), ("homocysteine", "mg/L", 7.397),
        ("cortisol", "µg/dL", 27.59), ("testosterone", "ng/dL", 0.0347),
        ("total T4", "µg/dL", 12.87), ("total T3", "ng/dL", 0.01536), ("vitamin D", "ng/mL", 2.496),
        ("vitamin B12", "pg/mL", 0.7378), ("folate", "ng/mL", 2.266), ("insulin", "pmol/L", 1 / 6),
        ("PaO2", "kPa", 7.5), ("urine albumin/creatinine ratio", "mg/mmol", 1 / 0.113),
    ],
)  # fmt: skip
def test_factors_are_the_conventional_ones(name, unit, factor):
    term = KNOWN[name]
    assert conversion(unit, term.unit, term).factor == pytest.approx(factor, rel=0.003)


def test_no_name_stands_for_two_measurements():
    names = Counter(key for t in KNOWN.values() for key in set(map(loose, [t.name, *t.also])))
    assert [name for name, uses in names.items() if uses > 1] == []


@pytest.mark.parametrize("term", KNOWN.values(), ids=KNOWN)
def test_an_entry_holds_together_in_each_of_its_units(term):
    assert [unit.unit for unit in offered(term)] == [term.unit, *term.other_units, *term.rare_units]
    assert term.typical or not term.other_units
    low, high = term.possible
    inside = [*term.usual[:1], *filter(None, [term.typical]), *term.usual[1:]]
    assert [low, *inside, high] == sorted([low, *inside, high])
    for own in offered(term):
        there = {unit.unit: unit for unit in offered(in_unit(term, own))}
        for unit in offered(term):
            expected = own.undo(unit.apply(50))
            assert there[unit.unit].apply(50) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "sizes", "unit"),
    [
        ("creat", Sizes(0.4, 22, 1.1), "mg/dL"),
        ("creat", Sizes(0.4, 22), "mg/dL"),
        ("CREA", Sizes(8, 1079), "µmol/L"),
        ("Hb", Sizes(9, 17, 13), "g/dL"),
        ("Hb", Sizes(6, 11, 8.5), None),  # or mmol/L
        ("bili", Sizes(0.3, 28), None),
        ("CRP", Sizes(1, 200, 12), None),
        ("Neut", Sizes(32, 89, 60), "%"),
        ("age", Sizes(18, 90, 55), "years"),
        ("age", Sizes(1, 216, 60), None),  # months, or years with a slip
        ("temperature", Sizes(900, 1250, 1100), None),
        ("K", Sizes(100, 400, 250), None),
        ("urine creatinine", Sizes(30, 300, 90), None),
    ],
)
def test_a_unit_is_inferred_only_where_the_values_leave_one(name, sizes, unit):
    term = identify(name, "", analytes(name), sizes).term
    assert (term and term.unit) == unit


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        ("HR (bpm)", "heart rate"),
        ("pulse, beats per minute", "heart rate"),
        ("RR (/min)", "respiratory rate"),
        ("Hct (L/L)", "haematocrit"),
        ("RR (ms)", None),
        ("S-Creatinine (umol/L)", "creatinine"),
        ("S. creatinine", "creatinine"),
        ("Creatinine, serum (mg/dL)", "creatinine"),
        ("Sodium (plasma)", "sodium"),
        ("B-Hb g/L", "haemoglobin"),
        ("U-Creatinine (mmol/L)", None),
        ("B-ALP", None),
    ],
)
def test_a_heading_is_read_with_its_unit(heading, name):
    assert [term.name for term in analytes(heading)] == ([name] if name else [])
