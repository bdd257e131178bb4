"""Curves whose nature is known, for calibrating the helix test: true helices, and look-alikes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

_COUNTS = (12, 20, 40, 79, 128, 300, 1000)
_COUNT_ODDS = (0.1, 0.15, 0.2, 0.35, 0.14, 0.05, 0.01)
_WIDTHS = (3, 4, 8, 32, 128, 512)
_NOISES = (0.0, 0.02, 0.05, 0.1, 0.2)  # root mean square, over that of the curve's departure from a straight line

# A maker maps (rng, time from 0 to 1, the most columns allowed) to a curve and, for a true helix, its turns so far.
_Shape = tuple[np.ndarray, np.ndarray | None]
_Maker = Callable[[Generator, np.ndarray, int], _Shape]


@dataclass(frozen=True)
class GeneratedCurve:
    states: np.ndarray
    turns: np.ndarray | None  # of a true helix: how far round it has come at each position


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


def _coil(rng: Generator, clock: np.ndarray, fewest: float = 1.5, most: float = 12) -> tuple[np.ndarray, np.ndarray]:
    """A helix of radius 1 and pitch 0.5 to 8. Its longest step is a quarter turn, unless `fewest` turns need more."""
    turns = _log_uniform(rng, fewest, np.clip(0.25 / np.diff(clock).max(), fewest, most))
    angle = 2 * np.pi * (turns * clock + rng.random())
    return np.c_[np.cos(angle), np.sin(angle), _log_uniform(rng, 0.5, 8) * turns * clock], turns * clock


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


def _helix(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    return _coil(rng, _either(rng, time))


def _narrowing(rng: Generator, time: np.ndarray, cone: bool) -> tuple[np.ndarray, np.ndarray]:
    """A helix whose radius falls to 20 to 70%: steadily, as on a cone, or else towards one end or both."""
    clock = _either(rng, time)
    helix, turns = _coil(rng, clock)
    along = clock if rng.random() < 0.5 else 1 - clock
    fall = along if cone else (along**4, (2 * along - 1) ** 2, (2 * along - 1) ** 4)[rng.integers(3)]
    helix[:, :2] *= 1 - rng.uniform(0.3, 0.8) * fall[:, None]
    return helix, turns


def _on_a_sphere(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    """From near one pole to near the other, as after layer normalisation. The radius and the pitch both fall."""
    clock = _either(rng, time)
    helix, turns = _coil(rng, clock, most=4)
    latitude = rng.uniform(0.8, 1.3) * (2 * clock - 1)
    return np.c_[helix[:, :2] * np.cos(latitude)[:, None], np.sin(latitude)], turns


def _second_coil(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    """In two more dimensions, of 30 to 90% of the radius, and 1.7 to 4 times quicker or slower."""
    helix, turns = _coil(rng, _either(rng, time))
    ratio = rng.uniform(1.7, 4)
    quicker = ratio * np.diff(turns).max() < 1 / 3 and rng.random() < 0.7
    angle = 2 * np.pi * (turns * (ratio if quicker else 1 / ratio) + rng.random())
    return np.c_[helix, rng.uniform(0.3, 0.9) * np.c_[np.cos(angle), np.sin(angle)]], turns


def _two_circles(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    """The slower makes 1.5 turns or more, since less would serve as an axis."""
    helix, turns = _coil(rng, _either(rng, time), most=4)
    angle = 2 * np.pi * (rng.uniform(1.7, 4) * turns + rng.random())
    return np.c_[helix[:, :2], rng.uniform(0.3, 0.9) * np.c_[np.cos(angle), np.sin(angle)]], None


def _to_and_fro(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    """It advances, but swings back round its axis after 0.5 to 1.5 turns."""
    angle = np.pi * rng.uniform(0.5, 1.5) * np.cos(2 * np.pi * rng.uniform(1, 2) * time)
    return np.c_[np.cos(angle), np.sin(angle), _log_uniform(rng, 1, 12) * time], None


def _up_and_down(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    """It circles, but goes up and down its axis, once or twice."""
    height = rng.uniform(0.5, 2) * np.sin(2 * np.pi * (rng.uniform(1, 2) * time + rng.random()))
    return np.c_[_helix(rng, time, width)[0][:, :2], height], None


def _stepped(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    """A circle that moves to another plane in one step, as where padding starts."""
    step = _log_uniform(rng, 0.5, 10) * (time > rng.uniform(0.2, 0.8))
    return np.c_[_helix(rng, time, width)[0][:, :2], step], None


def _gaussian(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    return _process(rng, time, min(width, 128)), None


def _smooth(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    return (_walk, _polynomial, _cosine_series, _top_three, _gaussian)[rng.integers(5)](rng, time, width)


def _any_helix(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    return (_helix, _bent_helix, _on_a_sphere, _tapered)[rng.integers(4)](rng, time, width)


def _tapered(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    return _narrowing(rng, time, cone=False)


def _conical(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    return _narrowing(rng, time, cone=True)


def _without(column: int, shape: _Maker) -> _Maker:
    """A look-alike: a helix without its cosine (column 0) or without its axis (column 2)."""
    return lambda rng, time, width: (np.delete(shape(rng, time, width)[0], column, axis=1), None)


def _one_turn_or_more(rng: Generator, time: np.ndarray, width: int) -> _Shape:
    return _coil(rng, _either(rng, time), 1)


@dataclass(frozen=True)
class Family:
    shape: _Maker
    outlying_ends: bool = False
    sampled: bool = False  # 79 positions by 128, with the noise of an average over ever fewer sentences
    narrowest: int = 3


HELICES = {
    "helix, even speed": Family(lambda rng, time, width: _coil(rng, time)),
    "helix, uneven speed": Family(lambda rng, time, width: _coil(rng, _uneven(rng, time))),
    "helix, bent": Family(_bent_helix),
    "helix, tapered": Family(_tapered),
    "helix, conical": Family(_conical),
    "helix on a sphere": Family(_on_a_sphere),
    "helix under a second coil": Family(_second_coil, narrowest=8),
    "helix, outlying ends": Family(_any_helix, outlying_ends=True),
    "helix, growing noise": Family(_any_helix, sampled=True),
}
SHORT_HELICES = {
    "helix of 1.25 to 1.5 turns": Family(lambda rng, time, width: _coil(rng, _either(rng, time), 1.25, 1.5)),
    "helix of 1 to 1.25 turns": Family(lambda rng, time, width: _coil(rng, _either(rng, time), 1, 1.25)),
    "helix of 1 to 1.5 turns, bent": Family(lambda rng, time, width: _bent_helix(rng, time, width, 1, 1.5)),
    "helix of 0.4 to 0.9 turns": Family(lambda rng, time, width: _coil(rng, _either(rng, time), 0.4, 0.9)),
}
LOOK_ALIKES = {
    "random walk": Family(_walk),
    "polynomial": Family(_polynomial),
    "cosine series": Family(_cosine_series),
    "top three components of a smooth curve": Family(_top_three),
    "Gaussian process": Family(_gaussian),
    "Gaussian process, uneven speed": Family(lambda rng, time, width: _gaussian(rng, _uneven(rng, time), width)),
    "smooth curve, outlying ends": Family(_smooth, outlying_ends=True),
    "smooth curve, growing noise": Family(_smooth, sampled=True),
    "constant": Family(lambda rng, time, width: (np.zeros((len(time), 1)), None)),
    "flat wave": Family(_without(0, _one_turn_or_more)),
    "flat wave, tapered": Family(_without(0, _tapered)),
    "circle": Family(_without(2, _one_turn_or_more)),
    "circle, outlying ends": Family(_without(2, _helix), outlying_ends=True),
    "circle, growing noise": Family(_without(2, _helix), sampled=True),
    "circle under a second coil": Family(_two_circles, narrowest=8),
    "circle with a step": Family(_stepped),
    "flat spiral": Family(_without(2, _conical)),
    "coil that swings to and fro": Family(_to_and_fro),
    "coil that rises and falls": Family(_up_and_down),
}
FAMILIES = HELICES | SHORT_HELICES | LOOK_ALIKES


def _sampling_noise(rng: Generator, count: int, width: int) -> np.ndarray:
    """The error of an average over 1,000 sentences at the first position, which dwindle to 16 at the last.

    A tenth of a token's variance belongs to its sentence, so the error is correlated along the curve. Some directions
    vary more than others. The root mean square length of a row is 1.
    """
    sentences = np.geomspace(1000, 16, count).round()
    ending = np.sqrt(-np.diff(sentences, append=0))[:, None] * rng.normal(size=(count, width))
    sums = 3 * np.sqrt(sentences)[:, None] * rng.normal(size=(count, width)) + ending[::-1].cumsum(axis=0)[::-1]
    noise = sums / sentences[:, None] * np.arange(1, width + 1) ** -0.4
    return noise / np.sqrt(np.sum(noise**2) / count)


def generate(name: str, rng: Generator) -> GeneratedCurve:
    """One curve of a family, at a random length, width, rotation, scale, offset and level of noise."""
    family = FAMILIES[name]
    count, width = rng.choice(_COUNTS, p=_COUNT_ODDS), max(rng.choice(_WIDTHS), family.narrowest)
    if family.sampled:
        count, width = 79, 128
    elif family.outlying_ends:
        count = max(count, 20)
    curve, turns = family.shape(rng, np.linspace(0, 1, count), width)
    spread = np.sqrt(curve.var(axis=0).sum()) or 1
    unit = _off_line(curve) if _off_line(curve) > 1e-9 * spread else spread
    states = curve @ np.linalg.qr(rng.normal(size=(width, curve.shape[1]))).Q.T
    if family.sampled:
        states += unit * rng.uniform(0.1, 0.8) * _sampling_noise(rng, count, width)
    else:
        states += unit * rng.choice(_NOISES) / np.sqrt(width) * rng.normal(size=states.shape)
    if family.outlying_ends:
        head, tail = divmod(rng.integers(1, 9), 3)
        for row in range(-tail, head):
            states[row] += spread * _log_uniform(rng, 0.5, 30) / np.sqrt(width) * rng.normal(size=width)
    states += 3 * spread * rng.normal(size=width)
    return GeneratedCurve(states * _log_uniform(rng, 1e-3, 1e3), turns)
