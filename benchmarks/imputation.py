"""The bias of an odds ratio whose predictor is 40% blank, and how often its interval holds."""

from itertools import product

from threadpoolctl import threadpool_limits

from benchmarks.measuring import report
from tests.blanked import BLANKS, KINDS, bias_and_coverage

ROWS, SAMPLES = 1000, 200


def main() -> None:
    for kind, blanks in product(KINDS, BLANKS):
        with threadpool_limits(1):
            bias, coverage = bias_and_coverage(kind, blanks, ROWS, SAMPLES)
        report(f"{kind}, blank {blanks}: bias", 100 * bias, "%", least=-5, most=5)
        report(f"{kind}, blank {blanks}: coverage", 100 * coverage, "%", least=92, most=98)
