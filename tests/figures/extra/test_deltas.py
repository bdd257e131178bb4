import pytest

from experiments.measure.parts import DELTAS
from tests.figures.planted import drawn


def test_the_three_shares_are_stacked_to_one(planted, planted_study):
    position, _, context = drawn("deltas", planted_study).figure.axes[1].containers
    assert position.datavalues == pytest.approx(
        [DELTAS.of(planted)[at].position for at in planted.stages.of("decoder")]
    )
    assert [bar.get_y() + bar.get_height() for bar in context] == pytest.approx([1, 1, 1])
