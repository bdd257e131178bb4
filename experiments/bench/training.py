"""Time a training step. Each side has its own process, for its peak memory, and they take turns at the same batches."""

import functools
import resource
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from experiments.spawning import Elsewhere
from transformer import runtime
from transformer.config import ModelConfig, RunConfig
from transformer.data import batches
from transformer.data.prepared import Prepared
from transformer.data.sentences import Pairs
from transformer.progress import progress

TUTORIAL = "tutorial"  # a side; each of the others is ours, and is named after its precision
_Timer = Callable[[list[np.ndarray]], float]  # trains on these batches, and returns the seconds


@dataclass(frozen=True)
class Timings:
    seconds: dict[str, np.ndarray]  # by side: a step's, in each round
    peak_bytes: dict[str, int]
    tokens: float  # a step's real ones, source and target
    operations: float  # a step's, from `step_operations`
    product_rate: float  # the machine's best in float32, in operations a second


def time_training(config: RunConfig, prepared: Prepared, rounds: int, steps: int, precisions: Sequence[str]) -> Timings:
    """The first round warms the sides up, and is not counted."""
    warm_up, timed = _sample(config, prepared.train, rounds, steps)
    sides = [TUTORIAL, *precisions]
    seconds: dict[str, list[float]] = {side: [] for side in sides}
    rates = []
    with ExitStack() as stack:
        pools = {side: stack.enter_context(Elsewhere()) for side in sides}
        for number, chunk in enumerate(progress([warm_up, *timed], "Timing", unit="round")):
            for side in sides[:: -1 if number % 2 else 1]:
                seconds[side].append(pools[side].submit(_time, side, config, prepared.folder, chunk).result() / steps)
            rates.append(pools[sides[-1]].submit(_product_rate).result())
        peaks = {side: pools[side].submit(_peak_bytes).result() for side in sides}
    lengths = [_lengths(prepared.train, indices, config.model.max_length) for indices in np.concatenate(timed)]
    vocabulary = len(prepared.target_vocabulary)
    return Timings(
        {side: np.array(times[1:]) for side, times in seconds.items()},
        peaks,
        float(np.mean([source.sum() + target.sum() for source, target in lengths])),
        float(np.mean([step_operations(config.model, vocabulary, *pair) for pair in lengths])),
        max(rates),
    )


def step_operations(config: ModelConfig, vocabulary: int, source: np.ndarray, target: np.ndarray) -> float:
    """The floating-point operations of the matrix products that sentences of these lengths need, with no padding."""
    d, inner = config.d_model, config.heads * min(config.key_dim, config.d_model)

    def attention(queries: np.ndarray, keys: np.ndarray) -> float:
        keys_or_folding = config.key_dim if config.key_dim >= d else keys.sum()
        return 2 * inner * (d * (queries.sum() + keys_or_folding) + queries @ keys)

    layer = attention(source, source) + attention(target, target) + attention(target, source)
    layer += 2 * d * config.dff * (source.sum() + target.sum())
    return 6.0 * (config.layers * layer + d * vocabulary * target.sum())  # multiply and add; forward, and twice back


def _sample(config: RunConfig, pairs: Pairs, rounds: int, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """An epoch's first batches, (steps, pairs), and those that stand for the whole epoch, (rounds, steps, pairs).

    A padded batch costs what its longest sentence decides, so a few at random can be far from the epoch's mean. These
    are evenly spaced in the order of padded size, and each round gets small and large ones.
    """
    size = config.training.batch_size
    order = np.concatenate(batches.epoch_batches(len(pairs), size, config.seed, 1))
    epoch = np.resize(order, (max(len(pairs) // size, steps), size))
    longest = np.stack([side.lengths[epoch].max(axis=1) for side in (pairs.source, pairs.target)])
    sizes = longest.clip(max=config.model.max_length).sum(axis=0)
    places = (np.arange(steps * rounds) + 0.5) * len(epoch) / (steps * rounds)
    chosen = np.argsort(sizes, kind="stable")[places.astype(int)].reshape(steps, rounds)
    return epoch[:steps], epoch[chosen.T]


def _lengths(pairs: Pairs, indices: np.ndarray, max_length: int) -> tuple[np.ndarray, np.ndarray]:
    source, target, _ = batches.pad(pairs, indices, max_length)
    return np.count_nonzero(source, axis=1), np.count_nonzero(target, axis=1)


def _time(side: str, config: RunConfig, folder: Path, chunk: np.ndarray) -> float:
    timer = _timer(side, config, folder)
    if runtime.on_gpu() or runtime.environment()["backend"] == "jax":
        timer(list(chunk))  # XLA compiles each new shape, which is held against neither side
    return timer(list(chunk))


@functools.cache
def _timer(side: str, config: RunConfig, folder: Path) -> _Timer:
    runtime.start()
    prepared = Prepared.open(folder)
    sizes = len(prepared.source_vocabulary), len(prepared.target_vocabulary)
    if side == TUTORIAL:
        return _tutorial(config, prepared.train, sizes)
    return _ours(replace(config, training=replace(config.training, precision=side)), prepared.train, sizes)


def _ours(config: RunConfig, pairs: Pairs, sizes: tuple[int, int]) -> _Timer:
    from transformer.fast.transformer import FastTransformer
    from transformer.training.steps import Steps

    with runtime.precision(config.training.precision):
        model = FastTransformer(config.model, *sizes, aligned=runtime.on_gpu())
    steps = Steps(model, config.training, runtime.on_gpu())

    def timer(chunk: list[np.ndarray]) -> float:
        start = time.perf_counter()
        steps.train(steps.packed(pairs, chunk))
        return time.perf_counter() - start

    return timer


def _tutorial(config: RunConfig, pairs: Pairs, sizes: tuple[int, int]) -> _Timer:
    import keras

    from experiments.bench.baseline import compiled_stock_model, dataset

    model = compiled_stock_model(config, *sizes)

    def timer(chunk: list[np.ndarray]) -> float:
        padded = [batches.pad(pairs, indices, config.model.max_length) for indices in chunk]
        clock = []  # from the first step to the last: starting and ending `fit` are not held against it

        def stamp(number: int, logs: object) -> None:
            clock.append(time.perf_counter())

        stamps = keras.callbacks.LambdaCallback(on_train_batch_begin=stamp, on_epoch_end=stamp)
        model.fit(dataset(padded), steps_per_epoch=len(padded), verbose=0, callbacks=[stamps], shuffle=False)
        return clock[-1] - clock[0]

    return timer


def _product_rate(size: int = 1536) -> float:
    from keras import ops

    matrix, seconds = ops.convert_to_tensor(np.random.default_rng(0).random((size, size), np.float32)), []
    for _ in range(4):
        start = time.perf_counter()
        float(ops.matmul(matrix, matrix)[0, 0])
        seconds.append(time.perf_counter() - start)
    return 2 * size**3 / min(seconds)


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
