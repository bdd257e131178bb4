import pytest

from experiments.measure.parts import INTERVENTIONS
from tests.figures.planted import drawn


def test_each_panel_has_its_own_effect(planted, planted_study):
    found = INTERVENTIONS.of(planted).stages["decoder.1"]
    expected = [(found.remove, "loss"), (found.remove, "weight"), (found.move, "loss"), (found.move, "centre")]
    for axes, (effects, key) in zip(drawn("interventions", planted_study).figure.axes[4:], expected, strict=True):
        lengths = [bar.get_width() for bar in axes.patches]
        assert lengths == pytest.approx([getattr(effect, key).value for effect in effects.values()])
