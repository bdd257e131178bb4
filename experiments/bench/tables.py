"""The benchmarks' results as Markdown tables. A mean is followed by the range over the rounds."""

import numpy as np

from experiments.bench.decoding import ROUNDS, SENTENCES, DecodingTimings
from experiments.bench.training import SIDES, Timings


def training(timings: Timings) -> str:
    seconds, peaks = timings.seconds, timings.peak_bytes
    limit = timings.operations / timings.product_rate
    rows = [
        ["seconds a step", *(_spread(seconds[side]) for side in SIDES), _speedup(seconds)],
        ["tokens a second", *(f"{timings.tokens / seconds[side].mean():,.0f}" for side in SIDES), ""],
        [
            "peak memory, GB",
            *(f"{peaks[side] / 1e9:.2f}" for side in SIDES),
            f"{peaks['ours'] / peaks['tutorial']:.2f}",
        ],
        ["share of the limit", *(f"{limit / seconds[side].mean():.0%}" for side in SIDES), ""],
    ]
    return (
        f"{_table('training', rows)}\n{len(seconds['ours'])} rounds. The limit is {limit:.3g} s a step: "
        f"{timings.operations / 1e9:.3g} GFLOP of matrix products, at the best rate measured, "
        f"{timings.product_rate / 1e9:.0f} GFLOP/s."
    )


def decoding(timings: DecodingTimings) -> str:
    seconds = timings.seconds
    row = ["seconds a sentence", *(_spread(seconds[side]) for side in SIDES), _speedup(seconds)]
    return (
        f"{_table('decoding', [row])}\n{ROUNDS} rounds of {SENTENCES} test sentences, with {timings.weights}. "
        f"Both sides wrote the same tokens for {timings.same} of {ROUNDS * SENTENCES}."
    )


def _spread(values: np.ndarray) -> str:
    return f"{values.mean():.3g} ({values.min():.3g} to {values.max():.3g})"


def _speedup(seconds: dict[str, np.ndarray]) -> str:
    ratios = seconds["tutorial"] / seconds["ours"]
    mean = seconds["tutorial"].sum() / seconds["ours"].sum()
    return f"{mean:.1f} times as fast ({ratios.min():.1f} to {ratios.max():.1f})"


def _table(title: str, rows: list[list[str]]) -> str:
    lines = [[title, "the tutorial's way", "ours", "ratio"], ["---"] * 4, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n" + "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)
