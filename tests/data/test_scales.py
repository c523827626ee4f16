import random

import pytest

from core.data.cells.scales import as_scale, baseline, in_order

SCALES = [
    "none|mild|moderate|severe|critical",
    "No pain|Very mild pain|Mild pain|Mild to moderate pain|Moderately severe pain|Severe pain",
    "normal|mildly impaired|moderately impaired|severely impaired",
    "N|mild|Moderate|Severe",
    "absent|minor|major|other",
    "very_low|low|intermediate|high|very_high",
    "low|normal|high",
    "low income|lower middle income|upper middle income|high income",
    "low|high|not stated",
    "short|medium|tall",
    "small|moderate|large",
    "underweight|normal weight|overweight|obese|morbidly obese",
    "hypothyroid|euthyroid|hyperthyroid",
    "hypotensive|normotensive|hypertensive",
    "well differentiated|moderately differentiated|poorly differentiated|undifferentiated",
    "very poor|poor|fair|good|very good|excellent",
    "much worse|worse|unchanged|better|much better",
    "never|rarely|sometimes|often|almost always|always",
    "never|monthly|weekly|daily",
    "never|rarely|weekly|daily",
    "never|former|current",
    "non-smoker|ex-smoker|smoker",
    "not at all|a little|moderately|quite a bit|extremely",
    "strongly disagree|disagree|neither agree nor disagree|agree|strongly agree",
    "very uncomfortable|somewhat uncomfortable|neutral|comfortable|very comfortable",
    "无|轻度|中度|重度",
    "I|II|III|IV|V|IX|X",
    "Stage 0|Stage IA|Stage IB|Stage II|Stage IIIC|Stage IV",
    "Stage_ 0-2|Stage_3|Stage_4-6",
    "T1|T2a|T2b|T3",
    "Under 40|40-59|60 and over",
    "5 or less|6 to 10|more than 10",
    "< or = 50%|>50%",
    "<30|30 to <60|≥60",
    "<-2.5|-2.5 to -1|>-1",
    "none|1-9|10-19|20+",
    "<500|500-1,000|1,001-20,000|>20,000",
    "(0,50]|(50,100]|(100,200]",
    "<6 months|6-12 months|1-2 years|>2 years",
    "negative|trace|1+|2+|3+",
]


@pytest.mark.parametrize("scale", SCALES)
def test_a_scale_is_in_its_own_order_however_it_comes(scale):
    levels = scale.split("|")
    for given in (sorted(levels), levels[::-1], random.Random(0).sample(levels, len(levels))):
        assert as_scale(given) == levels


@pytest.mark.parametrize(
    "names",
    [
        "F|M",
        "1|2|10",
        "site 1|site 2|site 10",
        "A1|A2|B1|B2|C1",
        "IM|IV|oral",
        "adeno|large cell|small cell|squamous",
        "No virus|HBV only|HCV only",
        "normal|fixed defect|reversible defect",
        "Hodgkin-like|myeloma|non-secretory",
    ],
)
def test_other_levels_go_by_name_after_the_one_that_means_none(names):
    levels = names.split("|")
    assert as_scale(levels) is None
    assert in_order(levels[::-1]) == levels


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("abnormal|normal", "normal"),
        ("no longer|never smoked|daily", "never smoked"),
        ("nonsmoker|current smoker", "nonsmoker"),
        ("drug|placebo", "placebo"),
        ("asympt|non_anginal|typ_angina", None),
        ("high|low|not stated", None),
        ("F|M", None),
    ],
)
def test_the_level_that_means_none(names, expected):
    assert baseline(names.split("|")) == expected
