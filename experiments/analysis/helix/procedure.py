"""The helix test, step by step: fit the curve, measure its shape, and give the null curves the same fit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from experiments.analysis.helix.fit import Fits, fit, terms
from experiments.analysis.helix.null import COMPONENTS, null_curves
from experiments.analysis.helix.result import FittedHelix, HelixResult
from experiments.analysis.helix.rule import NULL_QUANTILE, judge
from experiments.analysis.helix.shape import motion, proportions, white_noise
from experiments.analysis.helix.smoothing import beyond_polynomial, squares
from transformer.errors import HelixError

MIN_POSITIONS, MAX_POSITIONS = 12, 2048
_ENDS = 2  # markers, and the tokens next to them, don't average out


@dataclass(frozen=True, eq=False)
class _Curve:
    """The rows that are judged."""

    states: np.ndarray
    positions: np.ndarray
    time: np.ndarray  # the positions, from 0 to 1
    scores: np.ndarray  # on every principal component, with a sum of squares of 1, so misfits are shares of variance
    size: float  # the length that the scores were divided by


def judged_rows(count: int) -> slice:
    """All but two rows at either end, whatever those hold. A short curve keeps `MIN_POSITIONS`."""
    spare = int(np.clip(count - MIN_POSITIONS, 0, 2 * _ENDS))
    return slice((spare + 1) // 2, count - spare // 2)


def helix_test(curve: ArrayLike, positions: ArrayLike | None = None) -> HelixResult:
    """Test a (positions, width) array, such as an average sentence. `positions` rise, and default to 0, 1, 2, ...

    Pass the states at their full width: cutting them to three components hides evidence.
    """
    states, places = _checked(curve, positions)
    if isinstance(judged := _judged(states, places), HelixResult):
        return judged
    scores, time, count = judged.scores, judged.time, len(judged.time)
    found, helix = _fitted(judged)
    clock, gain, null_gains = found.clock[0], found.gain[0], fit(_nulls(judged, helix), time).gain

    solver = np.linalg.pinv(helix)
    vectors = solver @ scores
    misfit = squares(scores - helix @ vectors)
    noise = white_noise(scores, time, helix).sum(axis=1)
    radius, height, roundness, lean = proportions(vectors @ vectors.T - noise * solver @ solver.T)
    scatter, off_line = noise.sum() * (count - 2) / count, squares(beyond_polynomial(scores, clock, 1))

    rows = np.isin(places, judged.positions)
    fitted = FittedHelix(rows, judged.positions, clock, found.angle[0], found.radius[0], solver @ judged.states)
    early, late = np.diff(np.interp([0, 0.5, 1], time, fitted.angle)) / (2 * np.pi)  # the turns in each half
    judged_turns = early + late
    period = float(np.ptp(judged.positions) / judged_turns)
    evidence = {
        "top3_variance": squares(scores[:, :3]),
        "helix_r2": 1 - misfit,
        "cubic_r2": 1 - squares(beyond_polynomial(scores, clock, 3)),
        "by_arc_length": found.by_arc_length[0],
        "by_angle": found.by_angle[0],
        "noise": min(scatter / off_line, 1),
        "coil": None if scatter >= off_line else np.clip((off_line - misfit) / (off_line - scatter), 0, 1),
        "rise": height / judged_turns / radius if radius else None,
        "lean": lean,
        "period_change": None if judged_turns < 1 else judged_turns / 2 / min(early, late) - 1,
        "gain": gain,
        "null_gain": null_gains[_at_quantile(null_gains)],
        "null_p": (1 + np.sum(null_gains >= gain)) / (1 + len(null_gains)),
        "judged_turns": judged_turns,
        **motion(scores, time, helix, vectors),
        "slowing": early / late,
        "taper": fitted.radius.min() / fitted.radius.max(),
    }
    numbers = {name: None if value is None else float(value) for name, value in evidence.items()}
    turns, pitch = float(np.ptp(places) / period), float(judged.size * height / judged_turns)
    verdict, reason = judge(numbers | {"turns": turns, "period": period, "roundness": roundness})
    return HelixResult(verdict, reason, period, turns, float(judged.size * radius), pitch, roundness, numbers, fitted)


def null_example(curve: ArrayLike, positions: ArrayLike | None = None) -> np.ndarray:
    """The null curve whose gain is `null_gain`: the 95th of the 99, counted from the least like a helix.

    It is (positions, 6), in the curve's units. The rows at either end, which the test leaves out, repeat the nearest.
    """
    states, places = _checked(curve, positions)
    if isinstance(judged := _judged(states, places), HelixResult):
        raise HelixError(f"The curve has no null curves. {judged.reason} Check that `turns` is not None first.")
    nulls, rows = _nulls(judged, _fitted(judged)[1]), judged_rows(len(states))
    example = judged.size * nulls[_at_quantile(fit(nulls, judged.time).gain)]
    return np.pad(example, ((rows.start, len(states) - rows.stop), (0, 0)), "edge")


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


def _judged(states: np.ndarray, places: np.ndarray) -> _Curve | HelixResult:
    """The curve to fit, or the result if there is nothing to fit."""
    if (count := len(states)) < MIN_POSITIONS:
        return HelixResult("inconclusive", f"The test needs {MIN_POSITIONS} positions, and the curve has {count}.")
    states, places = states[judged_rows(count)], places[judged_rows(count)]
    if (extent := np.ptp(states, axis=0).max()) <= 1e-12 * max(states.max(), -states.min()):
        return HelixResult("not a helix", "The states are the same at every position.")
    unit = states - states.mean(axis=0)
    unit /= extent  # first, so that squares neither overflow nor vanish
    unit /= (length := np.linalg.norm(unit))
    wide = unit.shape[1] > len(unit)
    variances, directions = np.linalg.eigh(unit @ unit.T if wide else unit.T @ unit)  # far quicker than an SVD
    scores = (directions * np.sqrt(variances.clip(0)) if wide else unit @ directions)[:, ::-1]
    if squares(scores[:, 1:]) < 1e-10:
        return HelixResult("not a helix", "The curve is a straight line.")
    scores = np.pad(scores, ((0, 0), (0, max(COMPONENTS - scores.shape[1], 0))))
    return _Curve(states, places, (places - places[0]) / np.ptp(places), scores, float(extent * length))


def _fitted(curve: _Curve) -> tuple[Fits, np.ndarray]:
    found = fit(curve.scores[None, :, :COMPONENTS], curve.time)
    return found, terms(found.clock[0], found.angle[0], found.radius[0])


def _nulls(curve: _Curve, helix: np.ndarray) -> np.ndarray:
    leading = curve.scores[:, :COMPONENTS]
    return null_curves(curve.time, (leading**2).sum(axis=0), white_noise(leading, curve.time, helix)).astype(np.float32)


def _at_quantile(gains: np.ndarray) -> int:
    return int(np.argsort(gains)[round(NULL_QUANTILE * (len(gains) + 1)) - 1])
