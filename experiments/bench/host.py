"""Time the host's own part of a step, as on a GPU, whose work is taken away. A GPU can't be faster than this."""

import importlib.util
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from experiments.jobs.job import environment
from experiments.spawning import Elsewhere
from transformer import runtime
from transformer.config import RunConfig
from transformer.data.batches import epoch_batches
from transformer.data.prepared import Prepared

ROUNDS = 8


def time_host(config: RunConfig, prepared: Prepared) -> dict[str, np.ndarray]:
    """For each backend that is installed, the seconds a step in each round."""
    seconds = {}
    for backend in filter(importlib.util.find_spec, ("tensorflow", "jax")):
        with environment(KERAS_BACKEND=backend), Elsewhere() as pool:
            seconds[backend] = pool.submit(host_seconds, config, prepared.folder).result()
    return seconds


def host_seconds(config: RunConfig, corpus: Path) -> np.ndarray:
    """Packing a real batch, starting the step, and reading its sums.

    The model has all of its variables, but each is a few numbers, and the loss is only their sum.
    """
    prepared = Prepared.open(corpus)
    runtime.start()
    from transformer.fast.transformer import FastTransformer
    from transformer.training.state import GPU_STRETCH
    from transformer.training.steps import Steps

    model = FastTransformer(replace(config.model, d_model=2, heads=1, key_dim=2, dff=1), 1, 1)
    steps = Steps(model, config.training, xla=True, score=_hollow_score)
    epoch = epoch_batches(len(prepared.train), config.training.batch_size, config.seed, 1)
    stretch = [epoch[number % len(epoch)] for number in range(GPU_STRETCH)]
    seconds = []
    for _ in range(1 + ROUNDS):  # the first compiles
        start = time.perf_counter()
        steps.train(steps.packed(prepared.train, stretch))
        seconds.append((time.perf_counter() - start) / len(stretch))
    return np.array(seconds[1:])


def _hollow_score(model: Any, batch: Any, training: bool) -> tuple[Any, Any]:
    """It reads every array of the batch and every variable, so that the compiler can leave none out."""
    import keras
    from keras import ops

    for dropout_state in model.non_trainable_variables:
        dropout_state.assign(dropout_state + 1)
    firsts = sum(ops.cast(ops.reshape(array, (-1,))[0], "float32") for array in keras.tree.flatten(batch))
    loss = firsts * ops.sum(ops.concatenate([ops.reshape(weight, (-1,)) for weight in model.trainable_weights]))
    return loss, ops.stack([loss] * 3)
