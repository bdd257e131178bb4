"""The benchmark compares like with like. Nothing here is timed."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf
from keras import ops

from experiments.bench import baseline, host, tables
from experiments.bench.training import Timings, step_operations, time_training
from tests.transformer.model.test_reference import CONFIG, LABELS, REFERENCE, SOURCE, TARGET
from transformer.config import ModelConfig, RunConfig, TrainingConfig
from transformer.fast.transformer import FastTransformer

TINY = RunConfig("toy", model=ModelConfig(1, 4, 1, 4, 4, combiner="add"), training=TrainingConfig(batch_size=2))


def test_the_baseline_computes_what_the_tutorial_does():
    model = baseline.stock_model(CONFIG, 50, 40)
    for weight in model.weights:
        name = weight.path.replace("/embeddings", "").replace("attention_output", "output").replace("/", ".")
        weight.assign(REFERENCE[f"weight/{name}"])
    logits = ops.convert_to_numpy(model((SOURCE, TARGET)))
    assert len(model.weights) == 88
    np.testing.assert_allclose(logits[TARGET > 0], REFERENCE["logits"][TARGET > 0], atol=1e-4)
    assert float(baseline.real_loss(LABELS, logits)) == pytest.approx(REFERENCE["loss"], abs=1e-4)


@pytest.mark.parametrize(("key_dim", "margin"), [(16, 0), (128, 0.02)], ids=["unfolded", "folded"])
def test_the_operations_are_three_times_those_in_the_models_graph(key_dim, margin):
    """Folded vectors have a 1 at their end, which the limit leaves out."""
    model = FastTransformer(ModelConfig(layers=1, heads=2, key_dim=key_dim, dff=48, combiner="add"), 9, 500)
    graph = tf.function(lambda: model((np.ones((3, 70), int), np.ones((3, 40), int)))).get_concrete_function().graph
    products = [op for op in graph.get_operations() if "MatMul" in op.type]
    forward = sum(2 * op.outputs[0].shape.num_elements() * op.inputs[0].shape[-1] for op in products)
    limit = step_operations(model.config, 500, np.full(3, 70), np.full(3, 40))
    assert limit == pytest.approx(3 * forward, rel=margin)


def test_the_table_has_a_row_for_each_precision_with_ratios_and_spread():
    seconds = {"tutorial": np.array([4.0, 8.0]), "float32": np.full(2, 0.5), "mixed_bfloat16": np.full(2, 0.25)}
    timings = Timings(seconds, dict(zip(seconds, (4e9, 1e9, 5e8), strict=True)), 3000, 25e9, 100e9)
    lines = tables.table([tables.training(timings, "CPU"), tables.host({"jax": np.array([4e-4, 6e-4])}, "CPU")])
    assert lines.splitlines()[2:6] == [
        "| a training step | the tutorial's, float32 | CPU | 6,000 (4,000 to 8,000) |  | 500 | 4.00 | 4% |",
        "| a training step | ours, float32 | CPU | 500 (500 to 500) | 12.0 (8.0 to 16.0) | 6,000 | 1.00 | 50% |",
        "| a training step | ours, mixed_bfloat16 | CPU | 250 (250 to 250) | 24.0 (16.0 to 32.0) | 12,000 | 0.50 "
        "| 100% |",
        "| the host's part of a step | ours, jax | CPU | 0.5 (0.4 to 0.6) |  |  |  |  |",
    ]


def test_both_sides_take_their_turns(toy_corpus, monkeypatch):
    monkeypatch.setattr("experiments.bench.training.Elsewhere", lambda: ThreadPoolExecutor(1))
    monkeypatch.setattr("experiments.bench.training._product_rate", lambda: 1e9)
    timings = time_training(TINY, toy_corpus, rounds=2, steps=1, precisions=["float32"])
    assert {side: len(seconds) for side, seconds in timings.seconds.items()} == {"tutorial": 2, "float32": 2}


def test_the_hosts_part_is_timed_for_each_round(toy_corpus):
    assert (host.host_seconds(TINY, toy_corpus.folder) > 0).tolist() == [True] * host.ROUNDS
