"""The benchmark compares like with like. Nothing here is timed."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf
from keras import ops

from experiments.bench import baseline, tables
from experiments.bench.training import Timings, step_operations, time_training
from tests.transformer.model.test_reference import CONFIG, LABELS, REFERENCE, SOURCE, TARGET
from transformer.config import ModelConfig, RunConfig, TrainingConfig
from transformer.fast.transformer import FastTransformer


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


def test_the_table_gives_ratios_and_spread():
    seconds = {"tutorial": np.array([4.0, 8.0]), "ours": np.array([0.5, 0.5])}
    table = tables.training(Timings(seconds, {"tutorial": 4e9, "ours": 1e9}, 3000, 25e9, 100e9))
    for expected in ("12.0 times as fast (8.0 to 16.0)", "6 (4 to 8)", "6,000", "0.25", "50%"):
        assert expected in table


def test_both_sides_take_their_turns(toy_corpus, monkeypatch):
    monkeypatch.setattr("experiments.bench.training.ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    config = RunConfig("toy", model=ModelConfig(1, 4, 1, 4, 4, combiner="add"), training=TrainingConfig(batch_size=2))
    timings = time_training(config, toy_corpus, rounds=2, steps=1)
    assert {side: len(seconds) for side, seconds in timings.seconds.items()} == {"tutorial": 2, "ours": 2}
    assert "tokens a second" in tables.training(timings)
