import numpy as np
import pytest

from experiments.claims import uses as rules
from experiments.measure.parts.ruler import RULER, slid
from experiments.measure.parts.stand_ins import STAND_INS
from tests.experiments.claims.planted import Ruled, measured_with
from tests.planted_run import WIDTH, corpus, helix

LINE = 4 * np.outer(np.arange(64), np.eye(WIDTH)[0])
DEAF = Ruled(LINE, 0, 0)
RULER_RULES = rules.attention_follows, rules.attention_follows_fully, rules.slides_cancel
YES, NO = "supported", "not supported"


@pytest.mark.parametrize(
    ("gain", "target_gain", "verdicts"), [(1, 1, [YES, YES, YES]), (0.25, 1, [YES, NO, NO]), (-1, -1, [NO, NO, YES])]
)
def test_attention_follows_a_slide_as_far_as_the_model_reads_the_curve(gain, target_gain, verdicts, tmp_path):
    measured = measured_with(Ruled(LINE, gain, target_gain), DEAF, tmp_path, ["ruler"], corpus(400), layers=2)
    assert [rule(measured).verdict for rule in RULER_RULES] == verdicts
    found = RULER.of(measured).attention
    assert found["target"].centre.value == pytest.approx(target_gain, abs=0.15)
    assert found["source"].centre.value == pytest.approx(-gain, abs=0.15) and found["untrained"].centre.value == 0


def test_a_slide_stops_at_the_curves_ends():
    curve = np.array([[0], [1], [4], [9]])
    assert (slid(curve, 2).ravel().tolist(), slid(curve, -1).ravel().tolist()) == ([4, 8, 5, 0], [0, -1, -3, -5])


@pytest.mark.parametrize(("second_coil", "verdict"), [(0, YES), (6, NO)])
def test_a_helix_is_enough_unless_the_model_reads_more(second_coil, verdict, tmp_path):
    curve, angle = helix(64), np.arange(64) * 1.7
    curve[:, 3:5] = second_coil * np.c_[np.cos(angle), np.sin(angle)]
    measured = measured_with(Ruled(curve), DEAF, tmp_path, ["stand_ins"], layers=2)
    assert [rule(measured).verdict for rule in (rules.first_helix_is_enough, rules.second_helix_is_enough)] == [
        verdict
    ] * 2
    found = STAND_INS.of(measured).stages["encoder.2"]
    assert 0 == found["nothing"].variance < found["line"].variance < found["cubic"].variance < found["helix"].variance
    assert found["helix"].loss.value < found["cubic"].loss.value < found["nothing"].loss.value
