"""How often the helix test is right on curves whose nature is known: `python -m experiments.calibration`."""

import zlib
from collections import Counter
from dataclasses import dataclass

import click
import numpy as np
from scipy.stats import binomtest

from experiments.analysis.helix import helix_test
from experiments.analysis.helix.families import FAMILIES, HELICES, LOOK_ALIKES, generate
from experiments.markdown import table
from transformer.progress import progress

_CURVES = 300
_SEED = 1000  # the thresholds were set on seeds 1 to 3
_PERIOD_TOLERANCE = 0.05
_MIN_FOUND, _MAX_MISTAKEN = 0.9, 0.05


@dataclass(frozen=True)
class Row:
    family: str
    curves: int
    helix: int
    inconclusive: int
    not_a_helix: int
    passed: int  # called a helix; for a true one, with the period right as well

    @property
    def meets_target(self) -> bool | None:
        """None for helices under 1.5 turns, which have no target."""
        if self.family in HELICES:
            return self.passed / self.curves >= _MIN_FOUND
        return self.passed / self.curves <= _MAX_MISTAKEN if self.family in LOOK_ALIKES else None


def _row(family: str, curves: int, seed: int) -> Row:
    rng = np.random.default_rng([seed, zlib.crc32(family.encode())])
    verdicts: Counter[str] = Counter()
    passed = 0
    for _ in range(curves):
        curve = generate(family, rng)
        result = helix_test(curve.states)
        verdicts[result.verdict] += 1
        error = abs(result.period / curve.period - 1) if result.period and curve.period else 0
        passed += result.verdict == "helix" and error <= _PERIOD_TOLERANCE
    return Row(family, curves, verdicts["helix"], verdicts["inconclusive"], verdicts["not a helix"], passed)


def calibrate(curves: int = _CURVES, seed: int = _SEED) -> list[Row]:
    """One row for each family, from `curves` generated curves."""
    return [_row(family, curves, seed) for family in progress(FAMILIES, "Calibrating")]


def markdown(rows: list[Row]) -> str:
    lines = []
    for row in rows:
        low, high = binomtest(row.passed, row.curves).proportion_ci()
        target = f"at least {_MIN_FOUND:.0%}" if row.family in HELICES else f"at most {_MAX_MISTAKEN:.0%}"
        outcome = {True: f"{target}: met", False: f"{target}: MISSED", None: "none"}[row.meets_target]
        counts = map(str, (row.helix, row.inconclusive, row.not_a_helix))
        lines.append((row.family, *counts, f"{row.passed / row.curves:.1%}", f"{low:.1%} to {high:.1%}", outcome))
    return table(("family", "helix", "inconclusive", "not a helix", "passed", "95% interval", "target"), lines)


@click.command()
@click.option("--curves", type=click.IntRange(1), default=_CURVES, show_default=True, help="Curves in each family.")
@click.option("--seed", type=click.IntRange(0), default=_SEED, show_default=True, help="Chooses the curves.")
def main(curves: int, seed: int) -> None:
    """Print the helix test's calibration table. The exit status is 1 if a family misses its target."""
    rows = calibrate(curves, seed)
    click.echo(markdown(rows), nl=False)
    if any(row.meets_target is False for row in rows):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
