"""A curve as its file holds it, before anything is concluded from it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from core.messages.errors import InputError

FEWEST_POINTS = 20
ANGLES = re.compile(r"2[ _*-]?(?:th|θ|ɵ|ϴ)|two[ _-]?theta|\bangle|角度|угол|sudut", re.IGNORECASE)
WAVENUMBERS = re.compile(
    r"[cс][mм] ?\^?\(?[-⁻−–][1¹]|1 ?/ ?cm|wave ?n|波数|волнов|bilangan gelombang", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Scan:
    x: np.ndarray
    y: np.ndarray
    x_label: str = ""
    y_label: str = ""
    header: str = ""  # whatever else the file says


@contextmanager
def parsing(format_name: str) -> Iterator[None]:
    """Inside, a missing field or a word that is no number means that the file is damaged."""
    try:
        with np.errstate(all="ignore"):  # what is not finite is dropped later
            yield
    except InputError:
        raise
    except (ValueError, LookupError, OverflowError, SyntaxError):
        raise InputError(
            f"The {format_name} file is damaged or cut short. Export it again."
        ) from None


def numbers_in(text: str) -> np.ndarray:
    """Numbers parted by white space, with either decimal mark."""
    return np.array(text.replace(",", ".").split(), float)
