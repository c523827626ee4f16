"""SEM images -> a histogram of local binary patterns."""

import io
import math
import re
import warnings
from dataclasses import dataclass

import numpy as np
from PIL import Image

from core.data.sizes import LARGEST
from core.messages.errors import InputError

MAX_PIXELS = 80_000_000
# PNG, JPEG, TIFF and BigTIFF in either byte order, and BMP, whose "BM" alone could begin a text.
_SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|BM.{4}\0{4}", re.DOTALL)
# Clockwise from the top left, which is the highest bit.
_NEIGHBOURS = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))


@dataclass(frozen=True, eq=False)
class Micrograph:
    histogram: np.ndarray  # the share of pixels with each of the 256 patterns
    cropped_rows: int
    thumbnail: np.ndarray  # of the part that was used


def is_image(data: bytes) -> bool:
    return bool(_SIGNATURE.match(data))


def read_image(data: bytes) -> Micrograph:
    grey = _grey_levels(data)
    if min(grey.shape) < 16:
        raise InputError("The image is too small to have a texture.")
    picture = grey[: bar_top(grey)]
    step = math.ceil(max(picture.shape) / 320)
    small = picture[::step, ::step]
    return Micrograph(
        lbp_histogram(picture),
        len(grey) - len(picture),
        (255 * (small - small.min()) / (np.ptp(small) or 1)).astype(np.uint8),
    )


def _grey_levels(data: bytes) -> np.ndarray:
    damaged = InputError("The image is damaged. Save it again as PNG or TIFF.")
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of makers' own tags, which are not read
            Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "TIFF", "BMP")) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            colours = image.convert("RGB") if image.mode in ("P", "PA") else image
            grey = np.asarray(colours.convert("F"))  # which keeps all 16 bits of a deep image
    except Image.DecompressionBombError:
        raise InputError(f"The image has over {MAX_PIXELS:,} pixels. Save it smaller.") from None
    except (OSError, ValueError, SyntaxError, TypeError, OverflowError):
        raise damaged from None
    if not (np.abs(grey) < LARGEST).all():
        raise damaged
    return grey


def bar_top(grey: np.ndarray) -> int:
    """The row at which the instrument's bar of plain colour and text starts, or else the height."""
    start = int(0.7 * len(grey))
    low = grey[start:]
    plain = (np.abs(low - np.median(low, axis=1, keepdims=True)) <= np.ptp(grey) / 100).mean(axis=1)
    for row in np.flatnonzero(plain[1:] > 0.9) + 1:
        if plain[max(0, row - 8) : row].mean() < 0.7 and plain[row:].mean() > 0.6:
            return int(start + row)
    return len(grey)


def lbp_histogram(grey: np.ndarray) -> np.ndarray:
    """In each 3 × 3 square, a neighbour at least as bright as the centre is a 1."""
    centre = grey[1:-1, 1:-1]
    height, width = centre.shape
    patterns = np.zeros(centre.shape, np.uint8)
    for down, across in _NEIGHBOURS:
        patterns = 2 * patterns + (grey[down : down + height, across : across + width] >= centre)
    return np.bincount(patterns.ravel(), minlength=256) / patterns.size
