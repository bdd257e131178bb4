import numpy as np
import pytest

from experiments.analysis import alignment
from experiments.analysis.errors import TooLittleData
from experiments.analysis.resampling import resample


def test_attention_that_steps_two_keys_on():
    before, after = np.eye(4, 6)[None], np.eye(4, 6, 2)[None]
    assert alignment.moved_weight(before, (before + after) / 2) == pytest.approx([0.5] * 4)
    assert alignment.moved_centre(before, after) == pytest.approx([2] * 4)


def test_slopes_follow_the_ratio_in_spite_of_a_reordered_word(rng):
    ratios, draws = rng.uniform(0.6, 1.6, 50), resample(50, 5, 0)
    slopes = np.array([alignment.alignment_slope(np.r_[25, np.arange(1, 20) * ratio].round()) for ratio in ratios])
    assert alignment.adaptation(slopes, ratios, draws) == pytest.approx([1] * 6, abs=0.05)
    assert alignment.adaptation(np.ones(50), ratios, draws) == pytest.approx([0] * 6, abs=1e-9)
    with pytest.raises(TooLittleData, match="don't vary"):
        alignment.adaptation(slopes, np.ones(50), draws)
