"""How often the helix test is right, and how steady it is, on curves whose nature is known."""

import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from experiments.analysis.helix.families import HELICES, LOOK_ALIKES, GeneratedCurve, generate
from experiments.analysis.helix.procedure import MIN_POSITIONS, helix_test
from experiments.analysis.helix.result import HelixResult

MIN_FOUND, MAX_MISTAKEN, MAX_CHANGED = 0.9, 0.05, 0.05
_PERIOD_TOLERANCE = 0.05


@dataclass(frozen=True)
class Row:
    family: str
    curves: int
    helix: int
    inconclusive: int
    not_a_helix: int
    passed: int  # called a helix; for a true one, with the period right as well
    shortened: int  # tested again, without one or two positions at one end or both
    changed: int  # of those, with another verdict

    @property
    def meets_target(self) -> bool | None:
        """None for helices under 1.5 turns, which have no target."""
        if self.family in HELICES:
            return self.passed / self.curves >= MIN_FOUND
        return self.passed / self.curves <= MAX_MISTAKEN if self.family in LOOK_ALIKES else None


def calibrate(family: str, curves: int, seed: int) -> Row:
    rng = np.random.default_rng([seed, zlib.crc32(family.encode())])
    verdicts: Counter[str] = Counter()
    passed, changes = 0, []
    for _ in range(curves):
        curve, (head, tail) = generate(family, rng), divmod(rng.integers(1, 9), 3)
        result = helix_test(curve.states)
        verdicts[result.verdict] += 1
        passed += result.verdict == "helix" and _has_the_period(curve, result)
        if len(shorter := curve.states[head : len(curve.states) - tail]) >= MIN_POSITIONS:
            changes.append(helix_test(shorter).verdict != result.verdict)
    counts = verdicts["helix"], verdicts["inconclusive"], verdicts["not a helix"]
    return Row(family, curves, *counts, passed, len(changes), sum(changes))


def changed_share(rows: Iterable[Row]) -> float:
    """The share of all verdicts that changed when the curve was shortened."""
    changed, shortened = np.sum([(row.changed, row.shortened) for row in rows], axis=0)
    return float(changed / max(shortened, 1))


def _has_the_period(curve: GeneratedCurve, result: HelixResult) -> bool:
    if curve.turns is None or result.period is None:
        return True
    turns = curve.turns[result.fitted().judged]
    return bool(abs(result.period * np.ptp(turns) / (len(turns) - 1) - 1) <= _PERIOD_TOLERANCE)
