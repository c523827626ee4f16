"""How often a held-out 95% interval holds the true figure of the model fitted to all rows."""

from benchmarks.measuring import report
from tests.evaluation.simulation import SIGNALS, coverage

TABLES = 500
_DESIGNS = {  # patients, and repeats of the folds
    "150 patients": (150, 3),
    "500 patients": (500, 3),
    "150 patients, first repeat": (150, 1),
    "1,500 patients": (1500, 1),
}


def main() -> None:
    for design, (patients, repeats) in _DESIGNS.items():
        for signal, strength in SIGNALS.items():
            shares = coverage(patients, strength, TABLES, repeats=repeats)
            wins, what = shares.pop("wins"), f"{design}, {signal}"
            for figure, share in shares.items():
                report(f"{what}: {figure}", 100 * share, "%", least=92, most=98)
            if not strength:
                report(f"{what}: false wins", 100 * wins, "%", most=5)
