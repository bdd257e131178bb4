import numpy as np
import pytest
from keras import ops

from transformer.fast.dropout import DigitDropout


@pytest.mark.parametrize("rate", [0.1, 0.3, 0.25])
def test_dropout_is_independent_and_unbiased(rate):
    layer, ones = DigitDropout(rate, seed=1), np.ones((3, 100_001), np.float32)
    first, second = (ops.convert_to_numpy(layer(ones, training=True)).ravel() for _ in range(2))
    np.testing.assert_allclose(np.unique(first), [0, 1 / (1 - rate)], rtol=1e-6)
    assert (first == 0).mean() == pytest.approx(rate, abs=0.003)
    for other in (second, *(np.roll(first, lag) for lag in (1, 2, 3, 4))):
        assert abs(np.corrcoef(first, other)[0, 1]) < 0.01
    np.testing.assert_array_equal(layer(ones), ones)
