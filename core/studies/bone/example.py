"""A blank template, and simulated materials of the paper's shape, with spectra and images."""

import io
from functools import cache

import numpy as np
import pandas as pd
from PIL import Image
from scipy.ndimage import gaussian_filter

from core.data.table import SIMULATED
from core.studies.bone.instruments.attachments import reference_peaks

TEMPLATE_HELP = (
    "Or give one row for each material, with its results in columns such as “rate 1” and “rate 2”."
)
_MATERIALS, _MEASURED_ONCE, _WITHOUT_IMAGE = 38, 17, 6


def template() -> pd.DataFrame:
    return example().iloc[:0, :-1]


def example(seed: int = 0) -> pd.DataFrame:
    """Invented, and not fitted to the paper. Porous materials vary more from animal to animal."""
    materials, hidden = _materials(seed)
    random = np.random.default_rng(seed + 1)
    porosity = (70 - materials["relative density (%)"]) / 40
    mean = (
        8
        + 16 * porosity
        + 14 * hidden["tcp"]
        + 3 * hidden["grain"]
        + 0.6 * materials["implantation time (weeks)"]
        + 5 * (materials["species"] == "pig")
    )
    animals = random.permutation(
        [1] * _MEASURED_ONCE + random.integers(2, 7, _MATERIALS - _MEASURED_ONCE).tolist()
    )
    rows = materials.index.repeat(animals)
    rates = random.normal(mean[rows], 1 + 6 * porosity[rows].clip(0)).clip(0, 100).round(1)
    return (
        materials.loc[rows]
        .assign(**{"bone formation rate (%)": rates, "source": SIMULATED})
        .reset_index(drop=True)
    )


@cache
def attachments(seed: int = 0) -> dict[str, bytes]:
    materials, hidden = _materials(seed)
    random = np.random.default_rng(seed + 2)
    wavenumbers, angles = np.arange(400, 4000, 4.0), np.arange(15, 56, 0.04).round(2)
    files, patterns = {}, {"2theta": angles}

    def bands(technique: str, x: np.ndarray, width: float, tcp: float) -> np.ndarray:
        peaks = [(phase, at) for kind, phase, at in reference_peaks() if kind == technique]
        heights = [
            (1 - tcp if phase == "HAp" else tcp) * (0.3 + at * 7 % 0.7) for phase, at in peaks
        ]
        curve = sum(
            height / (1 + ((x - at) / width) ** 2)
            for height, (_, at) in zip(heights, peaks, strict=True)
        )
        return np.asarray(curve + random.normal(0, 0.01, len(x)))

    for number, (name, tcp, grain) in enumerate(
        zip(materials["material"], hidden["tcp"], hidden["grain"], strict=True)
    ):
        passed = 100 * 10 ** -(0.05 + bands("FT-IR", wavenumbers, 10, tcp))
        spectrum = pd.DataFrame({"cm-1": wavenumbers, "%T": passed.round(2)})
        files[f"{name} FT-IR.csv"] = spectrum.to_csv(index=False).encode()
        patterns[name] = (80 + 1000 * bands("XRD", angles, 0.1, tcp)).round()
        if number >= _WITHOUT_IMAGE:
            texture = gaussian_filter(random.normal(size=(160, 200)), 0.7 + 2 * grain)
            picture = np.vstack([128 + 40 * texture / texture.std(), np.zeros((20, 200))])
            picture[168:172, 20:70] = 255  # the scale mark in the instrument's bar
            file = io.BytesIO()
            Image.fromarray(picture.clip(0, 255).astype(np.uint8)).save(file, "PNG")
            files[f"{name} SEM.png"] = file.getvalue()
    return files | {"simulated XRD.csv": pd.DataFrame(patterns).to_csv(index=False).encode()}


def _materials(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What the table says of each material, and what only its spectra and image show."""
    random = np.random.default_rng(seed)
    beads, heat = (
        random.choice([0, 10, 20, 30, 40, 50], _MATERIALS),
        random.choice([1000, 1100, 1200, 1300], _MATERIALS),
    )
    density = 62 - 0.6 * beads + (heat - 1000) / 50 + random.normal(0, 2, _MATERIALS)
    materials = pd.DataFrame(
        {
            "material": [f"SIM-{number:02}" for number in range(1, _MATERIALS + 1)],
            "synthesis method": random.choice(["wet", "homogeneous precipitation"], _MATERIALS),
            "heating temperature (°C)": heat,
            "carbon beads (%)": beads,
            "relative density (%)": density.round(1),
            "compressive strength (MPa)": (
                np.exp(density / 16) * random.lognormal(0, 0.2, _MATERIALS)
            ).round(1),
            "species": random.choice(["pig", "rabbit"], _MATERIALS),
            "implantation time (weeks)": random.choice([4, 8, 12, 24], _MATERIALS),
        }
    )
    return materials, pd.DataFrame(random.random((_MATERIALS, 2)), columns=["tcp", "grain"])
