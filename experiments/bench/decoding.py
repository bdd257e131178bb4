"""Time greedy decoding beside the tutorial's loop, on the same test sentences."""

import functools
import time
from dataclasses import dataclass

import numpy as np

from experiments.publish import shipping
from transformer import runtime
from transformer.config import RunConfig
from transformer.data.prepared import Prepared
from transformer.data.sentences import Sentences
from transformer.progress import progress

SENTENCES, ROUNDS = 64, 2


@dataclass(frozen=True)
class DecodingTimings:
    seconds: dict[str, np.ndarray]  # by side: a sentence's, in each round
    same: int  # sentences for which both sides wrote the same tokens
    weights: str


def time_decoding(config: RunConfig, prepared: Prepared) -> DecodingTimings:
    """With the published weights if they fit. Untrained ones never end a sentence, so they stop at the reference's."""
    runtime.start()
    from transformer.fast.decoding import greedy_decode
    from transformer.fast.transformer import FastTransformer
    from transformer.model.decoding import plain_decode
    from transformer.model.transformer import Transformer

    run = shipping.published_run()
    trained = (run.config.preset, run.fingerprint) == (config.preset, prepared.fingerprint)
    sizes = len(prepared.source_vocabulary), len(prepared.target_vocabulary)
    model = run.load_model() if trained else FastTransformer(config.model, *sizes)
    plain = Transformer(model.config, *sizes)
    plain.set_weights(model.get_weights())
    sides = {"tutorial": functools.partial(plain_decode, plain), "ours": functools.partial(greedy_decode, model)}
    for decode in sides.values():
        decode(Sentences.of([prepared.test.source[0]] * 2), [3, 2])  # compiles it
    seconds: dict[str, list[float]] = {side: [] for side in sides}
    same = 0
    for chunk in progress(np.resize(np.arange(len(prepared.test)), (ROUNDS, SENTENCES)), "Timing", unit="round"):
        sources = Sentences.of([prepared.test.source[index] for index in chunk])
        limits = None if trained else prepared.test.target.lengths[chunk] - 1
        outputs = []
        for side, decode in sides.items():
            start = time.perf_counter()
            outputs.append(decode(sources, limits))
            seconds[side].append((time.perf_counter() - start) / SENTENCES)
        same += sum(map(np.array_equal, *outputs))
    weights = run.name if trained else "untrained weights, to the references' lengths"
    return DecodingTimings({side: np.array(times) for side, times in seconds.items()}, same, weights)
