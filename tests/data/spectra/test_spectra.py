import json

import numpy as np
import pandas as pd
import pytest

from core.data.spectra import describe_spectra, read_scans, read_spectra
from core.messages.errors import InputError
from core.views.downloads import as_excel
from tests.data.spectra.curves import ABSORBANCE, ANGLES, PATTERN, X, lines


def only(text, name=""):
    [spectrum] = read_spectra(text.encode(), name).values()
    return spectrum


@pytest.mark.parametrize(
    "text",
    [
        lines(ABSORBANCE),
        lines(ABSORBANCE[::-1], "{}\t{:.8e}", X[::-1]),
        "Sample 12\ncm-1;Abs\n" + lines(ABSORBANCE, "{};{}").replace(".", ","),
        "# made by an instrument\n" + lines(ABSORBANCE, "  {}   {}  0.01"),
        "x,y,error\n" + lines(ABSORBANCE, "{},{},0.01"),
        "cm-1,%T\n" + lines(100 * 10**-ABSORBANCE),
        lines(100 * 10**-ABSORBANCE),
        lines(10**-ABSORBANCE),
        lines(ABSORBANCE, "{} {}").replace(".", ","),
        lines(ABSORBANCE, '"{:,.1f}",{}'),
        lines(ABSORBANCE, "{1},{0}"),
        "2024-03-12\nWavenumber [cm-1]  Absorbance\n" + lines(ABSORBANCE, "{} \t{}"),
        "Mode,Transmission\n" + lines(ABSORBANCE),
        "Wavelength (µm),A\n" + lines(ABSORBANCE, x=1e4 / X),
        lines(100 * 10**-ABSORBANCE, x=1e4 / X),
        "nm,Abs\n" + lines(ABSORBANCE, x=1e7 / X),
        lines(np.r_[0, 0, 90 * 10 ** -ABSORBANCE[2:-1], 0]),
        "sample,x,y\n" + lines(ABSORBANCE, "M1,{},{}"),
    ],
    ids=range(18),
)
def test_one_spectrum_however_it_is_written(text):
    spectrum = only(text)
    assert spectrum.technique == "FT-IR"
    assert spectrum.at([600, 800, 1000, 3572]) == pytest.approx(
        [0.5, 0, 1, np.nan], abs=1e-6, nan_ok=True
    )


def test_wide_tables_either_way_round():
    by_column = pd.DataFrame({"cm-1": X, "M1": ABSORBANCE, "M2": ABSORBANCE[::-1]}).round(6)
    by_row = by_column.set_index("cm-1").T.rename_axis("material").reset_index()
    for data in (
        by_column.to_csv(index=False).encode(),
        by_column.to_csv(index=False, lineterminator=",\n").encode(),
        as_excel(by_column),
        by_row.to_csv(index=False).encode(),
    ):
        spectra = read_spectra(data)
        assert list(spectra) == ["M1", "M2"]
        assert spectra["M1"].at([600]) == pytest.approx([0.5], abs=1e-5)


def test_instrument_files_agree_with_their_own_headers(shared):
    def read(name):
        return read_spectra((shared / "data/instruments" / name).read_bytes())[""]

    plain, packed, rigaku = (
        read("ir_jcamp_fixinc2.jdx"),
        read("ir_jcamp_dupdec1.jdx"),
        read("xrd_rigaku_TiO2.ras"),
    )
    assert (plain.how, len(plain.x), plain.x[0], plain.y[0]) == (
        "absorbance",
        3601,
        400,
        pytest.approx(0.3487),
    )
    assert (len(packed.x), packed.x[-1], packed.y[-1]) == (
        3951,
        4400,
        pytest.approx(-np.log10(0.8225)),
    )
    assert (rigaku.technique, rigaku.x[0], rigaku.y[0]) == ("XRD", 5, 639)
    with pytest.raises(InputError, match="damaged"):
        read_spectra((shared / "data/instruments/ir_jcamp_dupdec1.jdx").read_bytes()[:5000])


def test_the_laboratory_files_are_read_as_expected(shared):
    expected = json.loads((shared / "spectra/expected.json").read_text())
    for name, wanted in expected.items():
        data = (shared / "spectra" / name).read_bytes()
        if "refused_naming" in wanted:
            with pytest.raises(InputError, match=wanted["refused_naming"]):
                describe_spectra("", data)
            continue
        for found, right in zip(describe_spectra(name, data), wanted["spectra"], strict=True):
            tolerance = 0.1 if right["kind"] == "XRD" else 16
            assert found["kind"] == right["kind"], name
            assert found["highest_at"] == pytest.approx(right["highest_at"], abs=tolerance), name
        for spectrum in read_spectra(data).values():
            if spectrum.technique == "XRD":
                assert spectrum.at([31.79]) > 0.9, name
            elif "sloping" not in name:  # whose baseline stays in its intensities
                assert spectrum.at([1032, 602]) == pytest.approx([0.98, 0.48], abs=0.03), name


def numbered(first, *columns):
    rows = zip(range(first, first + len(ANGLES)), *columns, strict=True)
    return "\n".join("\t".join(map(str, row)) for row in rows)


SPACINGS = (1.5406 / 2 / np.sin(np.radians(ANGLES / 2))).round(4)
# Bragg's law: the same planes under cobalt.
COBALT = 2 * np.degrees(np.arcsin(np.sin(np.radians(ANGLES / 2)) * 1.78897 / 1.5406))
COUNTS = " ".join(f"{count:.0f}" for count in PATTERN)
XRDML = """<xrdMeasurements xmlns="http://www.xrdml.com/XRDMeasurement/2.1"><xrdMeasurement>
<usedWavelength><kAlpha1>{}</kAlpha1></usedWavelength><scan><dataPoints>
<positions axis="Omega"><startPosition>10</startPosition><endPosition>30</endPosition></positions>
<positions axis="2Theta">{}</positions><counts>{}</counts>
</dataPoints></scan></xrdMeasurement></xrdMeasurements>"""
PATTERNS = {
    "numbered from 0": numbered(0, ANGLES, PATTERN),
    "numbered from 501": numbered(501, ANGLES, PATTERN),
    "with spacings": "No.\td\t2Theta\tI\tIcalc\n"
    + numbered(1, SPACINGS, ANGLES, PATTERN, COBALT % 1),
    "spacings last": numbered(1, ANGLES, PATTERN, SPACINGS),
    "three decimals": lines(PATTERN, "{:.3f};{:.0f}", ANGLES).replace(".", ","),
    "anode": "Anode material,Co\nAngle,Intensity\n" + lines(PATTERN, x=COBALT),
    "radiation": "# Co-Kα, 40 kV\n" + lines(PATTERN, "{} {}", COBALT),
    "wavelength": "Wavelength = 1.78897\n" + lines(PATTERN, "{} {}", COBALT),
    "wavelength in nm": "λ (nm): 0.178897\n" + lines(PATTERN, "{} {}", COBALT),
    "not an anode": "Source: Rigaku Co., Ltd\nTarget Co-HAp\n" + lines(PATTERN, x=ANGLES),
    "ratio": "K-Alpha2/K-Alpha1 ratio,0.50\nK-Alpha1 wavelength,1.5406\n"
    + lines(PATTERN, x=ANGLES),
    "xrdml": XRDML.format(
        1.78897, f"<listPositions>{' '.join(map(str, COBALT))}</listPositions>", COUNTS
    ),
    "uxd in two ranges": "_STEPSIZE=0.1\n_STEPTIME=1\n_START=20\n_COUNTS\n"
    + lines(PATTERN[:200], "{1}", ANGLES[:200])
    + "\n; range 2\n_STEPTIME=30\n_2THETACOUNTS\n"
    + lines(30 * PATTERN[200:], "{} {}", ANGLES[200:]),
    "ras": '*HW_XG_WAVE_LENGTH_ALPHA1 "1.78897"\n*RAS_INT_START\n'
    + lines(PATTERN, "{} {} 1.0", COBALT)
    + "\n*RAS_INT_END",
}


@pytest.mark.parametrize("form", PATTERNS)
def test_one_pattern_however_it_is_written(form):
    spectrum = only(PATTERNS[form])
    assert spectrum.technique == "XRD"
    assert spectrum.at([25, 31.8, 50]) == pytest.approx([0, 1, 0], abs=0.01)


@pytest.mark.parametrize(
    "headings",
    ["2theta,M1,2theta,M2", "M1,,M2,\n2theta,I,2theta,I", "x,M1,x,M2\ndeg,cps,deg,cps"],
)
def test_each_pair_of_columns_keeps_its_own_angles(headings):
    pairs = pd.concat(map(pd.Series, [ANGLES, PATTERN, ANGLES[:300] + 1, PATTERN[:300]]), axis=1)
    text = f"{headings}\n{pairs.to_csv(index=False, header=False)}"
    found = describe_spectra("", text.encode())
    assert [(s["name"], s["highest_at"]) for s in found] == [("M1", 31.8), ("M2", 32.8)]


@pytest.mark.parametrize(
    ("text", "name", "named"),
    [
        ("Raman shift (cm-1),I\n" + lines(ABSORBANCE), "", "Raman"),
        (lines(ABSORBANCE), "M1_raman.txt", "Raman"),
        (lines(5000 * ABSORBANCE), "", "Raman"),
        (lines(ABSORBANCE, x=X - 200), "", "nm"),
        ("Wavelength nm.,Abs.\n" + lines(ABSORBANCE), "", "nm"),
        (lines(ABSORBANCE, x=X / 60), "", "µm"),
        ("Temperature (°C),Mass\n" + lines(ABSORBANCE), "", "Temperature"),
        ("d (Å),I\n" + lines(PATTERN, x=SPACINGS), "", "2θ"),
        (numbered(1, ANGLES, PATTERN, PATTERN[::-1]), "", "Head each"),
        ('<!DOCTYPE x [<!ENTITY a "1">]><xrdMeasurements/>', "", "damaged"),
        ("Spectral Data File\0\0", "", "OMNIC"),
    ],
    ids=range(11),
)
def test_what_is_not_ftir_or_xrd_is_refused_by_name(text, name, named):
    with pytest.raises(InputError, match=named):
        only(text, name)


@pytest.mark.parametrize("seed", range(20))
def test_direction_is_told_on_any_baseline(seed):
    random = np.random.default_rng(seed)
    x = np.arange(400, 4000, 4.0)
    along = (x - 400) / 3600
    bands = sum(
        random.uniform(0.2, 1) * height * np.exp(-(((x - at) / width) ** 2))
        for at, width, height in [(565, 15, 1), (602, 12, 1), (1040, 60, 2), (3430, 200, 0.3)]
    )
    slope = random.uniform(0, 0.8) * random.choice([along, 1 - along]) ** random.uniform(1, 2)
    absorbance = 0.05 + bands + slope + random.normal(0, 0.003, len(x))
    assert only(lines(absorbance, x=x)).reading == "absorbance"
    assert only(lines(10**-absorbance, x=x)).reading == "transmittance"


@pytest.mark.parametrize(
    "table",
    [
        "1 1 2 3 3 2 $$ plain\n6 1 0 -1 -2 -3",
        "1+1+2+3+3+2+1+0-1-2-3",
        "1 1.0E+00,2e+00,3,3,2,1,0,-1,-2,-3",
        "1ABCCBA@abc",
        "1ABCTBA@abc",
        "1AJJ%jj\n$$ a comment between lines\n6Ajjjj\n10c",
        "1 AJT%jX\n10 c",
    ],
)
def test_jcamp_forms_give_the_same_numbers(table):
    head = "##TITLE=a\n##FIRSTX=1 $$ cm-1\n##LASTX=10\n##NPOINTS=10\n##YFACTOR=2 $$ twice\n"
    scan = read_scans(f"{head}##XYDATA=(X++(Y..Y)) $$ form\n{table}\n##END=".encode())[""]
    assert (scan.y / 2).tolist() == [1, 2, 3, 3, 2, 1, 0, -1, -2, -3]


def test_jcamp_repeats_may_have_several_digits_but_not_any_number():
    head = "##TITLE=a\n##FIRSTX=1\n##LASTX=12\n##XYDATA=(X++(Y..Y))\n"
    assert read_scans(f"{head}1E0S2".encode())[""].y.tolist() == [50] * 12
    with pytest.raises(InputError, match="limit"):
        read_scans(f"{head}1E0S2000000000".encode())
