"""However a file is damaged, it gives a spectrum, an image or a reason."""

import random

import numpy as np
import pytest

from core.studies.bone.instruments.attachments import features, read_attachments, reference_peaks
from core.studies.bone.instruments.matching import Matcher
from tests.data.spectra.curves import image_file

_SCRAPS = [b"0", b"-", b"1e308", b"nan", b"\n", b",", b"\t", b'"', b"\0", b"##", b"s99", b"\xff"]


def originals(shared):
    files = [*sorted(shared.glob("spectra/*.*")), *sorted(shared.glob("data/instruments/*.[jr]*"))]
    images = [
        image_file("PNG", "P"),
        image_file("JPEG"),
        image_file("BMP"),
        image_file("TIFF", "F"),
        image_file("TIFF", "I;16", big_tiff=True),
    ]
    return [file.read_bytes() for file in files] + images


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(min(len(data), chance.choice([200, len(data)])) or 1)
        length = chance.choice([0, 1, 1, 4, 50, len(data)])
        data[at : at + length] = chance.choice([*_SCRAPS, chance.randbytes(min(length, 50))])
    return bytes(data)


def read_whole(data):
    found = read_attachments({"M1": data}, Matcher(["M1"]), reference_peaks(), {})
    assert all(attachment.problem or attachment.content for attachment in found)
    for frame in features(found, reference_peaks()).values():
        values = frame.to_numpy()
        assert np.nanmin(values) >= 0
        assert np.nanmax(values) <= 1 + 1e-9


@pytest.mark.filterwarnings("error")
def test_damage_never_gives_another_error(shared):
    chance = random.Random(0)
    for data in originals(shared) * 3:
        read_whole(damaged(data, chance))
