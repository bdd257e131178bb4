import keras
import numpy as np
import pytest

from transformer.config import TrainingConfig
from transformer.fast.optimizer import WarmUp, make_optimizer


def test_the_rate_is_the_tutorials():
    config = TrainingConfig()
    rate = WarmUp(config.peak_rate, config.warmup_steps)
    assert float(rate(0)) == 0
    for step in (1, 3999, 4000, 16200):
        assert float(rate(step)) == pytest.approx(128**-0.5 * min(step**-0.5, step * 4000**-1.5), rel=1e-5)


def test_the_fused_adam_is_kerass():
    stock = keras.optimizers.Adam(WarmUp(0.01, 20), beta_1=0.9, beta_2=0.98, epsilon=1e-9)
    gradients = np.random.default_rng(0).normal(size=(6, 5)).astype(np.float32) * np.logspace(0, -9, 5, dtype="f")
    results = []
    for optimizer in (stock, make_optimizer(TrainingConfig(warmup_steps=20, peak_rate=0.01))):
        weight = keras.Variable(np.zeros(5, np.float32))
        for gradient in gradients:
            optimizer.apply([keras.ops.convert_to_tensor(gradient)], [weight])
        results.append(weight.numpy())
    np.testing.assert_allclose(*results, rtol=1e-4)
