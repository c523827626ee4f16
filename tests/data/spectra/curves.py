"""Invented spectra and images, for the tests of their readers."""

import io

import numpy as np
from PIL import Image

X = np.arange(400, 1400, 2.5)
ABSORBANCE = 0.05 + np.exp(-(((X - 1000) / 30) ** 2)) + 0.5 * np.exp(-(((X - 600) / 20) ** 2))
ANGLES = np.arange(20, 60, 0.1).round(1)
PATTERN = (50 + 1000 * np.exp(-(((ANGLES - 31.8) / 0.3) ** 2))).round()


def image_file(format, mode="L", **options):
    grey = np.random.default_rng(0).integers(0, 256, (40, 40), dtype=np.uint8)
    file = io.BytesIO()
    Image.fromarray(grey).convert(mode).save(file, format, **options)
    return file.getvalue()


def lines(y, pattern="{},{}", x=X):
    return "\n".join(pattern.format(*point) for point in zip(x, y, strict=True))
