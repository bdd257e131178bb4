import numpy as np
import pytest

from experiments.analysis import scores


def test_scores_leave_out_untagged_words():
    labels, classes = np.array([0, 0, 0, 1, 1, 1, 2]), np.array([0, 0, 1, 1, 1, -1, -1])
    assert scores.composition(labels, classes, 3).tolist() == [[2, 1, 0], [0, 2, 0], [0, 0, 0]]
    found = scores.agreement(labels, classes)
    assert (found.purity, found.majority, found.tagged) == (0.8, 0.6, 5)
    assert scores.agreement(labels, 2 - labels).nmi == pytest.approx(1)
    assert scores.agreement(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])).nmi == pytest.approx(0)
    assert scores.agreement(labels, np.full(7, -1)) is None
    assert scores.neighbour_agreement(np.eye(7), classes) is None
