import pytest

from experiments.measure.parts import AVERAGES, GEOMETRY, SHAPES
from tests.figures.planted import drawn


def test_scores_have_their_intervals_and_noise_and_every_run_has_its_rows(planted, planted_study):
    plate = drawn("geometry", planted_study)
    top_three, *_, resamples, _, table, _ = plate.figure.axes
    own, noise = top_three.containers
    found, stages = GEOMETRY.of(planted).stages, planted.stages.of("encoder")
    assert list(own[0].get_ydata()) == pytest.approx([found[at].top_three.value for at in stages])
    assert [bar[1, 1] - bar[0, 1] for bar in own[2][0].get_segments()] == pytest.approx(
        [2 * found[at].top_three.margin for at in stages]
    )
    assert noise.datavalues == pytest.approx([AVERAGES.of(planted)["long"][at].noise_share for at in stages])
    assert resamples.containers[0].datavalues == pytest.approx([found[at].verdicts["helix"] for at in stages])
    assert len(table.texts) == 3 * 3 * len(stages) and len(plate.runs) == 2
    turns = SHAPES.of(planted).whole["long"]["encoder.2"].turns
    assert float(table.texts[-1].get_text()) == pytest.approx(turns, abs=0.05)


def test_side_by_side_has_each_runs_own_curve_at_each_stage(planted, planted_study):
    plate = drawn("side_by_side", planted_study)
    assert len(plate.numbers) == 3
    for stages in plate.numbers.values():
        assert stages["encoder.2"]["shape"] == SHAPES.of(planted).whole["long"]["encoder.2"]
        assert len(stages["encoder.2"]["points"]) == len(AVERAGES.of(planted)["long"]["encoder.2"].curve) - 1
