"""Tell by their lengths whether sentences stand beside their translations: a long sentence has a long translation.

A pair's evidence is the log of how much likelier its two lengths are for a translation than for two strangers. Over
strangers the sum rarely climbs: the chance that it ever reaches h from a given line is below exp(-h).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Pairing = set[tuple[int, int]]  # the index of a source, and that of its target

_CLOSE, _LOOSE = 0.8, 0.5  # correlations of the log lengths: a usual corpus's, and a poor one's
_STRAYS = 0.1  # the share of pairs in a sound corpus whose lengths may have nothing in common
_FARTHEST = 20  # lines that a slip is looked for. A longer one shows as unrelated lines.
_PROOF = 18.0  # evidence that refuses a corpus, in which every line and shift is a chance of a false alarm
_PREFERENCE = 6.0  # evidence that settles which of two given pairings is right
_LEAST_SHARE = 0.001  # of the pairs. Large corpora are aligned by machine, and all have short faults.
_LEAST_SPREAD = 0.25  # of the log lengths. Sentences from one template vary too little to show that they are unrelated.
_WIDE_SPREAD = 0.4  # more than a translation adds to sources of one length, and less than natural text has


@dataclass(frozen=True)
class Fault:
    start: int  # the first pair's index
    stop: int
    shift: int | None  # source i translates target i + shift. None if no nearby target fits.


def first_fault(sources: Sequence[str], targets: Sequence[str]) -> Fault | None:
    """The earliest stretch in which the sentences don't translate each other."""
    count = min(len(sources), len(targets))
    if count < 2:
        return None
    logs = _log_lengths(sources[:count]), _log_lengths(targets[:count])
    x, y = map(_standard, logs)
    shifts = range(-min(_FARTHEST, count // 2), min(_FARTHEST, count // 2) + 1)
    slips = []
    for shift in filter(None, shifts):
        found = (_slip(x, y, shift, shifts, correlation) for correlation in (_CLOSE, _LOOSE))
        proof, slip = max(found, key=lambda each: each[0])
        if proof > _PROOF:
            slips.append(slip)
    if slips:
        return min(slips, key=lambda slip: slip.start)
    start, stop, gain = _best_stretch(-_evidence(x, y, _LOOSE))
    if gain > _PROOF / 2 and stop - start >= max(50, 10 * _LEAST_SHARE * count):
        first, second = (log[start:stop] for log in logs)
        if min(first.std(), second.std()) > _LEAST_SPREAD and np.corrcoef(first, second)[0, 1] < _LOOSE / 2:
            return Fault(start, stop, None)
    # One side may hardly vary, like ids or labels. Only the whole shows that: sorted text has such stretches.
    if count >= 100 and max(log.std() for log in logs) > _WIDE_SPREAD and abs(np.mean(x * y)) < _LOOSE / 2:
        return Fault(0, count, None)
    return None


def better_pairing(sources: Sequence[str], targets: Sequence[str], first: Pairing, second: Pairing) -> Pairing | None:
    """The pairing whose own pairs are clearly translations, and clearly fit better than the other's."""
    x, y = (_log_lengths(side) for side in (sources, targets))
    x, y = _standard(x, x[x > 0]), _standard(y, y[y > 0])

    def evidence(pairs: Pairing) -> float:
        return _evidence(x[[a for a, _ in pairs]], y[[b for _, b in pairs]], _LOOSE).sum()

    scores = evidence(first - second), evidence(second - first)
    if max(scores) - max(min(scores), 0) < _PREFERENCE:
        return None
    return first if scores[0] > scores[1] else second


def _slip(x: np.ndarray, y: np.ndarray, shift: int, shifts: range, correlation: float) -> tuple[float, Fault]:
    """The stretch that fits this shift best, after the evidence that it fits no other."""

    def evidence(shift: int, start: int = 0, stop: int = len(x)) -> np.ndarray:
        return _evidence(x[start:stop], y.take(np.arange(start, stop) + shift, mode="clip"), correlation)

    start, stop, gain = _best_stretch(evidence(shift) - evidence(0) / 2)
    if gain <= _PROOF or stop - start < _LEAST_SHARE * len(x):
        return 0, Fault(start, stop, shift)
    # Sorted or repeating text fits at several shifts. A slip fits at one alone.
    rival = max(0, *(evidence(other, start, stop).sum() for other in shifts if other != shift))
    return evidence(shift, start, stop).sum() - rival, Fault(start, stop, shift)


def _log_lengths(sentences: Sequence[str]) -> np.ndarray:
    return np.log1p(np.fromiter((len(sentence.strip()) for sentence in sentences), float, len(sentences)))


def _standard(values: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
    among = values if among is None else among
    return np.clip((values - among.mean()) / (among.std() + 1e-9), -2.5, 2.5)  # so that no one pair decides


def _evidence(x: np.ndarray, y: np.ndarray, correlation: float) -> np.ndarray:
    """From the density of a bivariate normal, over that of two independent ones."""
    rest = 1 - correlation**2
    ratio = np.exp((2 * correlation * x * y - correlation**2 * (x * x + y * y)) / (2 * rest)) / np.sqrt(rest)
    return np.log(_STRAYS + (1 - _STRAYS) * ratio)


def _best_stretch(values: np.ndarray) -> tuple[int, int, float]:
    """The start, the stop and the sum of the stretch with the largest sum."""
    sums = np.concatenate([[0], np.cumsum(values)])
    stop = int(np.argmax(sums - np.minimum.accumulate(sums)))
    start = int(np.argmin(sums[: stop + 1]))
    return start, stop, float(sums[stop] - sums[start])
