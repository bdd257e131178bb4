"""XLA, which GPUs use, and JAX train the same model as TensorFlow's plain kernels do."""

import importlib.util
import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tests import ROOT
from tests.transformer.training.conftest import assert_same
from transformer.config import ModelConfig, RunConfig, TrainingConfig
from transformer.data.sentences import Pairs, Sentences
from transformer.fast import packing
from transformer.fast.transformer import FastTransformer
from transformer.model import weights
from transformer.training.behaviour import Behaviour
from transformer.training.checkpoints import Checkpoints
from transformer.training.launch import train
from transformer.training.run import find_runs
from transformer.training.steps import Steps

CONFIG = RunConfig(
    "toy",
    model=ModelConfig(layers=1, d_model=16, heads=2, key_dim=16, dff=16, max_length=16),
    training=TrainingConfig(batch_size=2, max_steps=6, warmup_steps=2, peak_rate=0.01),
)
QUICK_TO_COMPILE = "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true"
JAX_SCRIPT = f"""
import signal, sys
sys.modules["tensorflow"] = sys.modules["tensorflow_text"] = None  # as if they were not installed
from tests.transformer.model import test_reference
from transformer.fast import packing
from transformer.config import *
from transformer.data.prepared import Prepared
from transformer.training.launch import train
test_reference.test_loss_and_gradients("aligned", packing.pack_fixed)
test_reference.test_states_and_logits_at_real_and_padded_positions(None)
train({CONFIG!r}, Prepared.open(sys.argv[1]), sys.argv[2], lambda step, _: step == 4 and signal.raise_signal(15))
"""


def test_a_gpus_step_is_the_cpus_and_serves_other_seeds_and_weights(toy_corpus, monkeypatch):
    def start(xla, seed, w):
        config = replace(CONFIG.model, dropout=0, combiner="weighted", w=w)
        model = FastTransformer(config, 1003, 1003, seed, aligned=xla)
        return model, Steps(model, CONFIG.training, xla)

    def two_steps(steps):
        return steps.train(steps.packed(toy_corpus.train, [np.arange(4)] * 2))

    (_, first), (ours, later), (expected, plain) = start(True, 0, 2), start(True, 1, 0.3), start(False, 1, 0.3)
    two_steps(first)
    monkeypatch.setattr(packing, "unstacked", None)  # tracing again would call it
    found = [two_steps(later), two_steps(first), two_steps(later)][::2]
    np.testing.assert_allclose(found, [two_steps(plain), two_steps(plain)], rtol=1e-4)
    assert found[1][-1][0] < 0.99 * found[0][0][0]
    later.settle()
    np.testing.assert_allclose(ours.output_.kernel, expected.output_.kernel, atol=1e-4)


def test_a_gpus_loop_resumes_bit_for_bit_in_stretches_of_any_length(toy_corpus, tmp_path, monkeypatch):
    def stop(step, steps):
        if step == 4:
            raise InterruptedError

    monkeypatch.setattr("transformer.training.state.runtime.on_gpu", lambda: True)
    corpus = replace(toy_corpus, validation=Pairs(*(Sentences.of([[2, 5, 3]]) for _ in range(2))))
    alone = train(CONFIG, corpus, tmp_path / "alone")
    monkeypatch.setattr("transformer.training.state.GPU_STRETCH", 2)
    monkeypatch.setattr("transformer.training.recorder.CHECKPOINT_SECONDS", -1)
    with pytest.raises(InterruptedError):
        train(CONFIG, corpus, tmp_path, stop)
    told = []
    assert_same(train(CONFIG, corpus, tmp_path, lambda step, _: told.append(step)), alone)
    assert told == [4, 6]


@pytest.mark.skipif(not importlib.util.find_spec("jax"), reason="The jax extra is not installed.")
def test_jax_passes_the_reference_and_tensorflow_goes_on_with_its_run(toy_corpus, tmp_path):
    command = [sys.executable, "-c", JAX_SCRIPT, toy_corpus.folder, tmp_path]
    environment = os.environ | {"KERAS_BACKEND": "jax", "XLA_FLAGS": QUICK_TO_COMPILE}
    ended = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)
    assert ended.returncode == -15, ended.stderr
    (run,) = find_runs(tmp_path)
    _, saved, progress = Checkpoints(run.folder).load()
    start = weights.to_arrays(weights.named_weights(run.load_model(0)))
    assert progress.step == saved["optimizer.0"] == 4
    assert np.abs(saved["output.kernel"] - start["output.kernel"]).max() > 0.01
    assert saved["encoder.dropout.seed_generator_state"][1] == 4
    recorded = Behaviour(**json.loads((run.folder / "combiner.json").read_bytes())["behaviour"])
    assert recorded.outputs and Behaviour.of(CONFIG.model).change_since(recorded) is None
    finished = train(CONFIG, toy_corpus, tmp_path)
    assert [environment["backend"] for environment in finished.environments] == ["jax", "tensorflow"]
    assert finished.history()[-1]["step"] == 6
