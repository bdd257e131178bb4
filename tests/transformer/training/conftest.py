import pytest

from transformer.config import ModelConfig, RunConfig, TrainingConfig
from transformer.training.launch import train

CONFIG = RunConfig(
    "toy",
    model=ModelConfig(layers=1, d_model=16, heads=2, key_dim=16, dff=16),
    training=TrainingConfig(epochs=2, batch_size=64, warmup_steps=20, peak_rate=0.01),
)


@pytest.fixture(scope="session")
def left_alone(toy_corpus, tmp_path_factory):
    return train(CONFIG, toy_corpus, tmp_path_factory.mktemp("alone"))
