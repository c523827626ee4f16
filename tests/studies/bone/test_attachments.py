import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from core.studies.bone.instruments.attachments import read_attachments, reference_peaks, with_files
from core.studies.bone.instruments.images import lbp_histogram, read_image
from core.studies.bone.instruments.matching import Matcher
from tests.data.spectra.curves import ABSORBANCE, ANGLES, PATTERN, image_file, lines

PEAKS = reference_peaks()
INFRARED = lines(ABSORBANCE).encode()


def test_the_peak_list_is_the_reference(shared):
    listed = pd.read_csv(shared / "data/instruments/reference_peaks.csv").replace(
        "beta-TCP", "β-TCP"
    )
    assert set(reference_peaks()) == set(
        listed[["technique", "phase", "position"]].itertuples(index=False, name=None)
    )


def test_a_pattern_by_hand():
    # Clockwise from the top left, against 5: 6 1 5 9 2 2 7 4 gives 10110010.
    assert lbp_histogram(np.array([[6, 1, 5], [4, 5, 9], [7, 2, 2]]))[0b10110010] == 1


def test_the_bar_is_cropped_and_a_palette_looked_up(shared):
    data = (shared / "data/instruments/scaffold_D1_20x.tiff").read_bytes()
    grey = np.asarray(Image.open(io.BytesIO(data)).convert("L"))
    image = read_image(data)
    assert image.cropped_rows == 64
    assert image.histogram == pytest.approx(lbp_histogram(grey[:960]))
    assert read_image((shared / "data/instruments/nasa_ebc_1.png").read_bytes()).cropped_rows == 0


@pytest.mark.parametrize("form", [{"format": "TIFF", "big_tiff": True}, {"format": "BMP"}])
def test_other_forms_of_image_give_the_same_patterns(form):
    [found] = read_attachments({"M1.tif": image_file(**form)}, Matcher(["M1"]), PEAKS, {})
    assert found.content.histogram == pytest.approx(read_image(image_file("PNG")).histogram)


@pytest.mark.parametrize(
    ("name", "materials"),
    [
        ("m1_ftir", ["M1"]),
        ("M10 XRD", ["M10"]),
        ("M01", ["M1"]),
        ("M100", []),
        ("sem hap_1200_2", ["HAp-1200"]),
        ("HAp 2", ["HAp"]),
        ("other", []),
        ("2024-03-12_sample7_FTIR", ["7"]),
        ("12.03.2024 sample 99", []),
        ("SEM_15kV_sample 21", ["21"]),
        ("21 x15 3um", ["21"]),
        ("sample 7 run 3", ["7", "3"]),
        ("M1 against M10", ["M1", "M10"]),
    ],
)
def test_files_match_whole_words_and_numbers(name, materials):
    matcher = Matcher(["M1", "M10", "HAp", "HAp-1200", "3", "7", "12", "15", "21"])
    assert matcher.fitting(name) == materials


def test_each_unused_file_has_its_own_reason():
    files = dict.fromkeys(["a.csv", "b.csv", "M1 M2.csv", "M2.csv", "M3.csv"], INFRARED) | {
        "all.csv": f"cm-1,M2,M1\n{lines(ABSORBANCE, '{},{},')}".encode(),
        "M1.png": b"\x89PNG broken",
        "M1 far.csv": lines(PATTERN, x=ANGLES + 60).encode(),
    }
    matcher = Matcher(["M1", "M2"], {"b.csv": "M1", "M2.csv": ""}, without_results={"M3"})
    found = read_attachments(files, matcher, PEAKS, {})
    assert {a.label: a.material or a.problem for a in found} == {
        "a.csv": "No material's name is in its name.",
        "all.csv": "M2",
        "b.csv": "M1",
        "M1 M2.csv": "Its name fits “M1” and “M2”. Choose its material.",
        "M2.csv": "You matched it to no material.",
        "M3.csv": "Its material has no result among the rows used.",
        "M1.png": "The image is damaged. Save it again as PNG or TIFF.",
        "M1 far.csv": "Its range holds no position of the peak list.",
    }


def test_files_of_one_name_are_both_kept_and_matched():
    files = with_files({"HAp-1.csv": INFRARED}, {"HAp-1.csv": lines(PATTERN, x=ANGLES).encode()})
    assert with_files(files, {"HAp-1.csv": INFRARED}) == files
    found = read_attachments(files, Matcher(["HAp-1", "2"]), PEAKS, {})
    assert [(a.block, a.material) for a in found] == [("FT-IR", "HAp-1"), ("XRD", "HAp-1")]


def test_the_user_overrules_kind_and_direction():
    files = {"M1.csv": INFRARED, "M1 counts.csv": lines(1000 * ABSORBANCE).encode()}
    before = read_attachments(files, Matcher(["M1"]), PEAKS, {})
    assert [(a.material, a.is_curve) for a in before] == [(None, True), ("M1", True)]
    readings = {"M1 counts.csv": "absorbance", "M1.csv": "transmittance"}
    counts, flipped = read_attachments(files, Matcher(["M1"]), PEAKS, readings)
    assert counts.content.at([1000]) == pytest.approx([1])
    assert flipped.content.at([1000]) == pytest.approx([0])
