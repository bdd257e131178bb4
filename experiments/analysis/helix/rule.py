"""The helix test: is a curve a helix, or only what PCA makes of any smooth sequence? See docs/helix-test.md."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh

from experiments.analysis.helix.fit import best_turns, beyond_polynomial, fit, smooth, squares
from experiments.analysis.helix.null import COMPONENTS, null_curves
from transformer.errors import HelixError

Verdict = Literal["helix", "not a helix", "inconclusive"]

# The rule. It was set on generated curves alone; whoever changes it must run `python -m experiments.calibration`.
_MAX_NOISE = 0.5
_MIN_COIL = 0.7
_MIN_ROUNDNESS = 0.7
_MIN_RISE = 0.25
_MAX_LEAN = 30.0
_MAX_PERIOD_CHANGE = 0.1
_NULL_QUANTILE = 0.95
_NULL_MARGIN = 2.0

MIN_POSITIONS, MAX_POSITIONS = 12, 2048
_MIN_PERIOD = 3  # in steps of the curve
_NULL_TURNS = 4  # smooth null curves make fewer turns than this
_EVIDENCE = (
    *("top3_variance", "helix_r2", "cubic_r2", "by_arc_length"),
    *("noise", "coil", "rise", "lean", "period_change", "gain", "null_gain", "null_p"),
)


@dataclass(frozen=True)
class _Coil:
    """A fitted helix in the curve's own space."""

    positions: np.ndarray
    angles: np.ndarray  # radians, at those positions
    vectors: np.ndarray  # (4, width), for 1, angle, cos, sin


@dataclass(frozen=True)
class HelixResult:
    """The verdict, with the best-fitting helix's measures whatever the verdict is. None means undefined."""

    verdict: Verdict
    reason: str
    period: float | None = None  # positions per turn, on average
    turns: float | None = None
    radius: float | None = None  # in the curve's units
    pitch: float | None = None  # the advance along the axis in one turn, in the curve's units
    roundness: float | None = None  # the coil's short axis over its long one
    evidence: Mapping[str, float | None] = field(default_factory=lambda: dict.fromkeys(_EVIDENCE))
    _coil: _Coil | None = field(default=None, repr=False, compare=False)

    def at(self, positions: ArrayLike) -> np.ndarray:
        """The fitted curve, (*positions.shape, width). Past either end it keeps the speed of its outer fifth."""
        if self._coil is None:
            raise HelixError(f"No curve was fitted. {self.reason} Check that `turns` is not None first.")
        wanted, known, angles = np.asarray(positions, dtype=float), self._coil.positions, self._coil.angles
        fifth = len(known) // 5
        first, last = ((angles[i] - angles[j]) / (known[i] - known[j]) for i, j in ((0, fifth), (-1, -1 - fifth)))
        beyond = wanted - wanted.clip(known[0], known[-1])
        angle = np.interp(wanted, known, angles) + beyond * np.where(beyond < 0, first, last)
        return _terms(angle) @ self._coil.vectors

    def to_json(self) -> dict[str, Any]:
        """Everything but the fitted curve, as plain values."""
        values = {item.name: getattr(self, item.name) for item in fields(self) if item.repr}
        return values | {"evidence": dict(self.evidence)}


def helix_test(curve: ArrayLike, positions: ArrayLike | None = None) -> HelixResult:
    """Test a (positions, width) array, such as an average sentence. `positions` rise, and default to 0, 1, 2, ...

    Pass the states at their full width: cutting them to three components hides evidence.
    """
    states, places = _checked(curve, positions)
    count = len(states)
    if count < MIN_POSITIONS:
        return HelixResult("inconclusive", f"The test needs {MIN_POSITIONS} positions, and the curve has {count}.")
    if np.ptp(states, axis=0).max() <= 1e-12 * np.abs(states).max():
        return HelixResult("not a helix", "The states are the same at every position.")

    mean = states.mean(axis=0)
    size = np.linalg.norm(states - mean)
    unit = (states - mean) / size  # its sum of squares is 1, so misfits are shares of the variance
    time = (places - places[0]) / np.ptp(places)
    scores = _principal_components(unit)
    if squares(scores[:, 1:]) < 1e-10:
        return HelixResult("not a helix", "The curve is a straight line.")
    clock, by_arc_length, turns, gain = (values[0] for values in fit(scores[None], time, (count - 1) / _MIN_PERIOD))

    angles = 2 * np.pi * turns * clock
    terms = _terms(angles)
    solver = np.linalg.pinv(terms)
    vectors = solver @ unit
    misfit = squares(unit - terms @ vectors)
    radius, pitch, roundness, lean = _shape(vectors @ vectors.T - misfit / (count - 4) * solver @ solver.T)

    noise = _noise(unit, time, terms).sum() * (count - 2) / count
    off_line = squares(beyond_polynomial(unit, clock, 1))
    nulls = null_curves(time, (scores**2).sum(axis=0), _noise(scores, time, terms))
    null_gains = fit(nulls, time, min(_NULL_TURNS, (count - 1) / _MIN_PERIOD)).gain
    evidence = {
        "top3_variance": squares(scores[:, :3]),
        "helix_r2": 1 - misfit,
        "cubic_r2": 1 - squares(beyond_polynomial(unit, clock, 3)),
        "by_arc_length": by_arc_length,
        "noise": min(noise / off_line, 1),
        "coil": None if noise >= off_line else np.clip((off_line - misfit) / (off_line - noise), 0, 1),
        "rise": pitch / radius if radius else None,
        "lean": lean,
        "period_change": _period_change(scores, clock, turns),
        "gain": gain,
        "null_gain": np.quantile(null_gains, _NULL_QUANTILE),
        "null_p": (1 + np.sum(null_gains >= gain)) / (1 + len(null_gains)),
    }
    numbers = {name: None if value is None else float(value) for name, value in evidence.items()}
    coil = _Coil(places, angles, size * vectors + np.outer([1, 0, 0, 0], mean))
    period = float(np.ptp(places) / turns)
    verdict, reason = _judge(turns, period, roundness, **numbers)
    return HelixResult(
        verdict, reason, period, float(turns), float(size * radius), float(size * pitch), roundness, numbers, coil
    )


def _judge(turns: float, period: float, roundness: float, **evidence: Any) -> tuple[Verdict, str]:
    noise, coil, rise, lean = (evidence[name] for name in ("noise", "coil", "rise", "lean"))
    change, gain, needed = evidence["period_change"], evidence["gain"], _NULL_MARGIN * evidence["null_gain"]
    if noise > _MAX_NOISE:
        return "inconclusive", f"Apart from a straight drift, {noise:.0%} of the curve's variance is noise."
    if coil < _MIN_COIL:
        return "not a helix", f"The best coil explains only {coil:.0%} of the curve's departure from a straight line."
    if turns < 1:
        return (
            "inconclusive",
            f"The curve makes {min(turns, 0.99):.2f} turns, and less than a full turn can't prove a helix.",
        )
    if roundness < _MIN_ROUNDNESS:
        return "not a helix", f"The coil is flattened: its short axis is {roundness:.2f} of its long one."
    if rise < _MIN_RISE:
        return "not a helix", f"The curve circles, but advances only {rise:.2f} of its radius in a turn."
    if lean > _MAX_LEAN:
        return "not a helix", f"The axis leans {lean:.0f} degrees from the perpendicular to the coil."
    if change > _MAX_PERIOD_CHANGE:
        return "not a helix", f"The period changes by {change:.0%} in a shorter window, and a helix keeps its period."
    if gain < needed:
        return "inconclusive", (
            f"A helix of {turns:.2f} turns fits, but not clearly better than it fits smooth random curves: "
            f"its gain over a cubic is {gain:.1f}, and {needed:.1f} is needed."
        )
    return "helix", (
        f"The curve makes {turns:.2f} round turns along an axis, of {period:.1f} positions on average, and fits a "
        f"helix better than smooth random curves do: its gain over a cubic is {gain:.1f}, and {needed:.1f} is needed."
    )


def _checked(curve: ArrayLike, positions: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    states = np.asarray(curve, dtype=float)
    if states.ndim != 2 or states.shape[1] < 3:
        raise HelixError(f"The helix test takes a (positions, width) array of width 3 or more, not {states.shape}.")
    if len(states) > MAX_POSITIONS:
        raise HelixError(f"The helix test takes up to {MAX_POSITIONS} positions, not {len(states)}. Pass fewer.")
    if not np.isfinite(states).all():
        raise HelixError("The curve holds NaN or infinity. Drop those rows, and pass the positions of the others.")
    places = np.array(range(len(states)) if positions is None else positions, dtype=float)
    if places.shape != (len(states),) or not np.isfinite(places).all() or (np.diff(places) <= 0).any():
        raise HelixError(f"Give {len(states)} positions, one for each row of the curve, in rising order.")
    return states, places


def _terms(angle: np.ndarray) -> np.ndarray:
    return np.stack([np.ones_like(angle), angle, np.cos(angle), np.sin(angle)], axis=-1)


def _principal_components(centred: np.ndarray) -> np.ndarray:
    wide = centred.shape[1] > len(centred)
    gram = centred @ centred.T if wide else centred.T @ centred  # the smaller of the two, and far quicker than an SVD
    variances, directions = eigh(gram, subset_by_index=(max(len(gram) - COMPONENTS, 0), len(gram) - 1))
    scores = (directions * np.sqrt(variances.clip(0)) if wide else centred @ directions)[:, ::-1]
    return np.pad(scores, ((0, 0), (0, COMPONENTS - scores.shape[1])))


def _noise(curve: np.ndarray, time: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Each column's sum of squares that is white noise: what a smoother leaves, or the helix if that leaves less."""
    count = len(curve)
    (smoothed,), (used,) = smooth(curve[None], time)
    by_smoother = ((curve - smoothed) ** 2).sum(axis=0) / (count - used)
    by_helix = ((curve - terms @ np.linalg.lstsq(terms, curve)[0]) ** 2).sum(axis=0) / (count - 4)
    return count * min(by_smoother, by_helix, key=np.sum)


def _shape(gram: np.ndarray) -> tuple[float, float, float, float | None]:
    """Radius, pitch, roundness and lean, from the inner products of the four vectors with the noise's share removed."""
    lengths, directions = np.linalg.eigh(gram[2:, 2:])
    short, long = lengths = lengths.clip(0)
    spanned = lengths > 1e-12
    across = np.sum((gram[1, 2:] @ directions)[spanned] ** 2 / lengths[spanned])  # the axis, in the coil's plane
    along = max(gram[1, 1] - across, 0)
    lean = np.degrees(np.arctan2(np.sqrt(across), np.sqrt(along))) if across + along else None
    return np.sqrt(lengths.mean()), 2 * np.pi * np.sqrt(along), float(np.sqrt(short / long)) if long else 0.0, lean


def _period_change(scores: np.ndarray, clock: np.ndarray, turns: float) -> float | None:
    """How far the period moves in a window at either end. A window holds half the curve, and a full turn at least."""
    if turns < 1:
        return None
    share, least = max(0.5, 1 / turns), 3 * MIN_POSITIONS // 4
    head = max(int(np.searchsorted(clock, share)) + 1, least)
    tail = max(int(np.searchsorted(1 - clock[::-1], share)) + 1, least)
    changes = []
    for window in (slice(head), slice(-tail, None)):
        part = clock[window] - clock[window][0]
        expected = turns * part[-1]
        found = best_turns(scores[None, window], part[None] / part[-1], 1.5 * expected + 1)[0][0]
        changes.append(abs(expected / found - 1))
    return max(changes)


def null_example(curve: ArrayLike, positions: ArrayLike | None = None) -> np.ndarray:
    """The null curve whose gain is `null_gain`, as (positions, 6) in the curve's units."""
    states, places = _checked(curve, positions)
    if (coil := helix_test(states, places)._coil) is None:
        raise HelixError("No curve was fitted, so there are no null curves. Check that `turns` is not None first.")
    size, time = np.linalg.norm(centred := states - states.mean(axis=0)), (places - places[0]) / np.ptp(places)
    scores = _principal_components(centred / size)
    nulls = null_curves(time, (scores**2).sum(axis=0), _noise(scores, time, _terms(coil.angles)))
    gains = fit(nulls, time, min(_NULL_TURNS, (len(time) - 1) / _MIN_PERIOD)).gain
    return size * nulls[np.argsort(gains)[round(_NULL_QUANTILE * (len(gains) - 1))]]
