import pytest

from experiments.claims.verdicts import Number
from experiments.claims.wording import shown, spans


@pytest.mark.parametrize(
    ("margin", "style", "text"),
    [(0.04, ".2f", "1.57 ± 0.04"), (0.004, ".2f", "1.571 ± 0.004"), (0.0002, "+.1%", "+157.12% ± 0.02%")],
)
def test_a_small_margin_does_not_read_as_zero(margin, style, text):
    assert shown(Number("x", 1.5712, margin, style)) == text


def test_epochs_are_given_as_spans():
    assert spans([1, 2, 3, 5, 7, 8]) == "1 to 3, 5, 7 to 8"
