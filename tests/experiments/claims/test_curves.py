"""Each rule about the shape of position finds a planted yes and a planted no."""

import numpy as np
import pytest

from experiments.claims import curves
from experiments.measure.parts.shapes import SHAPES
from tests.experiments.claims.planted import Additive, measured_with, verdicts, with_part
from tests.planted_run import WIDTH, corpus, helix

T = np.arange(64.0)
MEANING = 0.1 * np.random.default_rng(0).normal(size=(64, WIDTH))
CURVES = {
    "helix": helix(64),
    "arch": np.pad(np.c_[T, (T - 12) ** 2 / 15], ((0, 0), (0, WIDTH - 2))),
    "circle": helix(64) * (np.arange(WIDTH) < 2),
    "waves": 9 * np.cos(np.pi * np.outer(T + 0.5, np.arange(3, 3 + WIDTH)) / 24),  # as strong in every dimension
}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Each has the waves before training."""
    parts, untrained = ("positions", "shapes", "samples"), Additive(CURVES["waves"], MEANING)
    return {
        name: measured_with(Additive(curve, MEANING), untrained, tmp_path_factory.mktemp(name), parts, corpus(300))
        for name, curve in CURVES.items()
    }


@pytest.mark.parametrize(
    ("rule", "yes", "no"),
    [
        (curves.input_arch, "arch", "circle"),
        (curves.slow_decay, "waves", "helix"),
        (curves.three_dimensions, "helix", "waves"),
        (curves.first_helix, "helix", "circle"),
        (curves.second_helix, "helix", "circle"),
        (curves.decoder_arch, "arch", "circle"),
    ],
)
def test_a_yes_and_a_no(planted, rule, yes, no):
    found = rule(planted[yes])
    assert (found.verdict, rule(planted[no]).verdict) == ("supported", "not supported")
    assert (found.baseline == "supported") == (yes == "waves")
    assert set(found.grid["windows"]) == {"supported"} and len(found.grid["windows"]) >= 4


def test_the_helix_has_its_planted_turns_on_every_sample(planted):
    found = curves.first_helix(planted["helix"])
    assert [reading.checks[0].number.value for reading in found.readings] == pytest.approx([2.2] * 3, abs=0.05)
    assert found.grid["samples"] == ["supported"] * 2


@pytest.mark.parametrize(
    ("way", "verdict"), [("long", "supported"), ("padded", "inconclusive"), ("sample", "inconclusive")]
)
def test_only_the_papers_own_sample_decides(planted, way, verdict):
    shapes = SHAPES.of(planted["helix"])
    shapes.whole[way] = SHAPES.of(planted["circle"]).whole[way]
    found = curves.first_helix(with_part(planted["helix"], SHAPES, shapes))
    assert found.verdict == verdict and len(verdicts(found)) == 2
    assert [reading.verdict for reading in found.readings].count("not supported") == 1
