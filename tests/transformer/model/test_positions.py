import numpy as np

from transformer.model.positions import positional_encoding


def test_positions_have_the_stated_periods():
    encoding = positional_encoding(80, 128)
    np.testing.assert_allclose(encoding[:, 0], np.sin(np.arange(80)), atol=1e-6)
    np.testing.assert_allclose(encoding[:, 96], np.cos(np.arange(80) / 100), atol=1e-6)
