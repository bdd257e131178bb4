import numpy as np
import pytest

from transformer.config import ModelConfig, RunConfig, TrainingConfig
from transformer.training.checkpoints import Checkpoints
from transformer.training.launch import train

CONFIG = RunConfig(
    "toy",
    model=ModelConfig(layers=1, d_model=16, heads=2, key_dim=16, dff=16),
    training=TrainingConfig(epochs=2, batch_size=64, warmup_steps=20, peak_rate=0.01),
)


def assert_same(run, other):
    """Bit for bit: the losses, the float32 weights, the optimizer and the dropout states."""
    assert [row | {"seconds": 0} for row in run.history()] == [row | {"seconds": 0} for row in other.history()]
    (_, ours, _), (_, theirs, _) = Checkpoints(run.folder).load(), Checkpoints(other.folder).load()
    assert ours.keys() == theirs.keys()
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)
    assert run.weights_digest() == other.weights_digest()


@pytest.fixture(scope="session")
def left_alone(toy_corpus, tmp_path_factory):
    return train(CONFIG, toy_corpus, tmp_path_factory.mktemp("alone"))
