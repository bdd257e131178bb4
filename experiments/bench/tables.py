"""The benchmarks' results as one Markdown table. A mean is followed by the range over the rounds."""

from collections.abc import Mapping

import numpy as np

from experiments import markdown
from experiments.bench.decoding import ROUNDS, SENTENCES, DecodingTimings
from experiments.bench.training import TUTORIAL, Timings

_HEADER = ["Task", "Way", "Device", "Milliseconds", "Times as fast", "Tokens a second", "Peak GB", "Share of the limit"]
_Part = tuple[list[list[str]], str]  # rows, and a sentence for below the table


def training(timings: Timings, device: str) -> _Part:
    limit, rows = timings.operations / timings.product_rate, []
    for side, seconds in timings.seconds.items():
        way = "the tutorial's, float32" if side == TUTORIAL else f"ours, {side}"
        ratio = "" if side == TUTORIAL else _speedup(timings.seconds[TUTORIAL], seconds)
        rate, peak = f"{timings.tokens / seconds.mean():,.0f}", f"{timings.peak_bytes[side] / 1e9:.2f}"
        rows.append(
            ["a training step", way, device, _spread(seconds), ratio, rate, peak, f"{limit / seconds.mean():.0%}"]
        )
    return rows, (
        f"Training: {len(timings.seconds[TUTORIAL])} rounds. The limit is {_milliseconds(limit)} ms a step: "
        f"{timings.operations / 1e9:.3g} GFLOP of matrix products, at the best rate measured in float32, "
        f"{timings.product_rate / 1e9:.0f} GFLOP/s."
    )


def host(seconds: Mapping[str, np.ndarray], device: str) -> _Part:
    rows = [
        ["the host's part of a step", f"ours, {backend}", device, _spread(each)] for backend, each in seconds.items()
    ]
    return rows, "The host's part: a GPU's loop, with the model's arithmetic taken away."


def decoding(timings: DecodingTimings, device: str) -> _Part:
    tutorial, ours = timings.seconds["tutorial"], timings.seconds["ours"]
    rows = [
        ["decoding a sentence", "the tutorial's, float32", device, _spread(tutorial)],
        ["decoding a sentence", "ours, float32", device, _spread(ours), _speedup(tutorial, ours)],
    ]
    return rows, (
        f"Decoding: {ROUNDS} rounds of {SENTENCES} test sentences, with {timings.weights}. "
        f"Both sides wrote the same tokens for {timings.same} of {ROUNDS * SENTENCES}."
    )


def table(parts: list[_Part]) -> str:
    rows = [row + [""] * (len(_HEADER) - len(row)) for part, _ in parts for row in part]
    return "\n".join([markdown.table(_HEADER, rows), *(f"- {note}" for _, note in parts)])


def _milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.0f}" if seconds >= 0.1 else f"{1000 * seconds:.3g}"


def _spread(seconds: np.ndarray) -> str:
    return f"{_milliseconds(seconds.mean())} ({_milliseconds(seconds.min())} to {_milliseconds(seconds.max())})"


def _speedup(tutorial: np.ndarray, ours: np.ndarray) -> str:
    ratios = tutorial / ours
    return f"{tutorial.sum() / ours.sum():.1f} ({ratios.min():.1f} to {ratios.max():.1f})"
