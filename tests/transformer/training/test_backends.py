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
from transformer.config import ModelConfig, RunConfig, TrainingConfig
from transformer.fast.optimizer import make_optimizer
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
JAX_SCRIPT = f"""
import signal, sys
sys.modules["tensorflow"] = sys.modules["tensorflow_text"] = None  # as if they were not installed
from tests.transformer.model import test_reference
from transformer.fast import packing
from transformer.config import *
from transformer.data.prepared import Prepared
from transformer.training.launch import train
test_reference.test_loss_and_gradients(True, packing.pack_fixed)
test_reference.test_states_and_logits_at_real_and_padded_positions(None)
train({CONFIG!r}, Prepared.open(sys.argv[1]), sys.argv[2], lambda step, _: step == 4 and signal.raise_signal(15))
"""


def test_xla_takes_the_same_steps(toy_corpus):
    results = []
    for xla in (False, True):
        model = FastTransformer(replace(CONFIG.model, dropout=0), 1000, 1000)
        steps = Steps(model, make_optimizer(CONFIG.training), xla)
        results.append([steps.train(steps.pack(toy_corpus.train, np.arange(4))) for _ in range(4)])
    np.testing.assert_allclose(*results, rtol=1e-4)
    assert results[1][-1][0] < 0.99 * results[1][0][0]


@pytest.mark.skipif(not importlib.util.find_spec("jax"), reason="The jax extra is not installed.")
def test_jax_passes_the_reference_and_tensorflow_goes_on_with_its_run(toy_corpus, tmp_path):
    command = [sys.executable, "-c", JAX_SCRIPT, toy_corpus.folder, tmp_path]
    environment = os.environ | {"KERAS_BACKEND": "jax"}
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
