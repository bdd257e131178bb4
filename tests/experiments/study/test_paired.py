import numpy as np
import pytest

from experiments.study.families import mean_finals
from experiments.study.paired import paired_difference
from experiments.study.study import Study
from tests.planted_run import recorded_run


def test_pairing_removes_what_the_seeds_share():
    found = paired_difference({0: 11.0, 1: 22.0, 2: 33.0, 7: 0.0}, {0: 10.0, 1: 20.0, 2: 30.0})
    assert (found.seeds, found.mean) == ((0, 1, 2), 2)
    assert found.margin == pytest.approx(4.3027 / np.sqrt(3), abs=1e-4)
    assert paired_difference({0: 1.0}, {0: 3.0}).margin is None
    assert paired_difference({0: 1.0}, {1: 3.0}) is None


def test_methods_are_averaged_on_the_seeds_that_they_share(tmp_path):
    losses = {"add": [3, 3.2, 1], 0.3: [2.9, 3]}
    runs = [recorded_run(tmp_path, m, seed, validation_loss=[x]) for m in losses for seed, x in enumerate(losses[m])]
    assert mean_finals(Study.of(runs).families[0].methods, "validation_loss") == pytest.approx([3.1, 2.95])
