"""Curves whose nature is known, for calibrating the helix test: true helices, and look-alikes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

_COUNTS = (12, 20, 40, 79, 128, 300, 1000)
_COUNT_ODDS = (0.1, 0.15, 0.2, 0.35, 0.14, 0.05, 0.01)
_WIDTHS = (3, 4, 8, 32, 128, 512)
_NOISES = (0.0, 0.02, 0.05, 0.1, 0.2)  # root mean square, over that of the curve's departure from a straight line

# A family maps (rng, time from 0 to 1, the most columns allowed) to a curve and, for a true helix, its turns.
_Shape = tuple[np.ndarray, float | None]
_Family = Callable[[Generator, np.ndarray, int], _Shape]


@dataclass(frozen=True)
class GeneratedCurve:
    states: np.ndarray
    period: float | None  # of a true helix, in positions and on average


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _uneven(rng: Generator, time: np.ndarray) -> np.ndarray:
    """A clock whose speed varies by a factor of 2 to 10: in a sharp step, steadily, or to and fro."""
    middles = (time[1:] + time[:-1]) / 2
    profile = (
        1 / (1 + np.exp((middles - rng.uniform(0.3, 0.7)) / 0.04)),
        1 - middles,
        0.5 + 0.5 * np.sin(2 * np.pi * (rng.uniform(0.7, 2) * middles + rng.random())),
    )[rng.integers(3)]
    clock = np.r_[0, np.cumsum((_log_uniform(rng, 2, 10) ** profile)[:: rng.choice([-1, 1])])]
    return clock / clock[-1]


def _coil(rng: Generator, clock: np.ndarray, fewest: float = 1.5, most: float = 12) -> tuple[np.ndarray, float]:
    """A helix of radius 1 and pitch 0.5 to 8. Its longest step is a quarter turn, unless `fewest` turns need more."""
    turns = _log_uniform(rng, fewest, np.clip(0.25 / np.diff(clock).max(), fewest, most))
    angle = 2 * np.pi * (turns * clock + rng.random())
    return np.c_[np.cos(angle), np.sin(angle), _log_uniform(rng, 0.5, 8) * turns * clock], turns


def _process(rng: Generator, time: np.ndarray, width: int) -> np.ndarray:
    """A stationary Gaussian process, with a squared-exponential or a Matérn kernel, as a sum of random waves."""
    rates = rng.standard_t(rng.choice([3, 5, 1000]), 200) / _log_uniform(rng, 0.05, 1)
    angle = np.outer(time, rates)
    return np.hstack([np.cos(angle), np.sin(angle)]) @ rng.normal(size=(400, width))


def _off_line(curve: np.ndarray) -> float:
    """The root mean square distance from the best straight line."""
    lengths = np.linalg.svd(curve - curve.mean(axis=0), compute_uv=False)
    return float(np.sqrt(np.sum(lengths[1:] ** 2) / len(curve)))


def _either(rng: Generator, time: np.ndarray) -> np.ndarray:
    return _uneven(rng, time) if rng.random() < 0.5 else time


def _bent_helix(rng: Generator, time: np.ndarray, width: int, fewest: float = 1.5, most: float = 12) -> _Shape:
    """A helix plus a smooth curve of 10 to 25% of its radius."""
    helix, turns = _coil(rng, _either(rng, time), fewest, most)
    bend = _process(rng, time, min(width, 32))
    bend *= rng.uniform(0.1, 0.25) / np.sqrt(bend.var(axis=0).sum())
    bend[:, :3] += helix
    return bend, turns


def _walk(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    steps = rng.normal(size=(len(time), width)) + rng.choice([0, 0.2]) * rng.normal(size=width)
    return steps.cumsum(axis=0), None


def _polynomial(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    degree = int(rng.integers(1, 7))
    terms = (np.polynomial.polynomial.polyvander, np.polynomial.legendre.legvander)[rng.integers(2)]
    return terms(2 * time - 1, degree) @ rng.normal(size=(degree + 1, min(width, 32))), None


def _cosine_series(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    orders = np.arange(1, min(width, rng.choice([3, 4, 6, 12])) + 1)
    return np.cos(np.pi * np.outer(time, orders)) * orders ** -rng.uniform(0, 2), None


def _top_three(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    curve = _process(rng, time, 64) if rng.random() < 0.7 else _walk(rng, time, 64)[0]
    left, lengths, _ = np.linalg.svd(curve - curve.mean(axis=0), full_matrices=False)
    return (left * lengths)[:, :3], None


HELICES: dict[str, _Family] = {
    "helix, even speed": lambda rng, time, width: _coil(rng, time),
    "helix, uneven speed": lambda rng, time, width: _coil(rng, _uneven(rng, time)),
    "helix, bent": _bent_helix,
}
SHORT_HELICES: dict[str, _Family] = {
    "helix of 1.25 to 1.5 turns": lambda rng, time, width: _coil(rng, _either(rng, time), 1.25, 1.5),
    "helix of 1 to 1.25 turns": lambda rng, time, width: _coil(rng, _either(rng, time), 1, 1.25),
    "helix of 1 to 1.5 turns, bent": lambda rng, time, width: _bent_helix(rng, time, width, 1, 1.5),
    "helix of 0.4 to 0.9 turns": lambda rng, time, width: _coil(rng, _either(rng, time), 0.4, 0.9),
}
LOOK_ALIKES: dict[str, _Family] = {
    "random walk": _walk,
    "polynomial": _polynomial,
    "flat wave": lambda rng, time, width: (_coil(rng, _either(rng, time), 1)[0][:, 1:], None),
    "circle": lambda rng, time, width: (_coil(rng, _either(rng, time), 1)[0][:, :2], None),
    "constant": lambda rng, time, width: (np.zeros((len(time), 1)), None),
    "cosine series": _cosine_series,
    "top three components of a smooth curve": _top_three,
    "Gaussian process": lambda rng, time, width: (_process(rng, time, min(width, 128)), None),
    "Gaussian process, uneven speed": lambda rng, time, width: (
        _process(rng, _uneven(rng, time), min(width, 128)),
        None,
    ),
}
FAMILIES = HELICES | SHORT_HELICES | LOOK_ALIKES


def generate(family: str, rng: Generator) -> GeneratedCurve:
    """One curve of a family, at a random length, width, rotation, scale, offset and level of noise."""
    count, width, noise = rng.choice(_COUNTS, p=_COUNT_ODDS), rng.choice(_WIDTHS), rng.choice(_NOISES)
    curve, turns = FAMILIES[family](rng, np.linspace(0, 1, count), width)
    spread = np.sqrt(curve.var(axis=0).sum()) or 1
    scatter = noise * (_off_line(curve) if _off_line(curve) > 1e-9 * spread else spread)
    states = curve @ np.linalg.qr(rng.normal(size=(width, curve.shape[1]))).Q.T
    states += scatter / np.sqrt(width) * rng.normal(size=states.shape) + 3 * spread * rng.normal(size=width)
    return GeneratedCurve(states * _log_uniform(rng, 1e-3, 1e3), turns and (count - 1) / turns)
