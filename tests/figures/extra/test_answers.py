import pytest
from matplotlib.text import Text

from experiments.claims import judge
from experiments.claims.answers import answers
from tests.figures.planted import drawn


def test_the_four_panels_carry_the_claims_answers_and_can_be_read_at_900_pixels(planted_study):
    figure = drawn("answers", planted_study).figure
    found = answers(judge(planted_study))
    for part, answer in zip(figure.subfigs, found, strict=True):
        question, said = part.get_suptitle().split("\n")
        assert question == answer.question and said.startswith(answer.answer) and answer.by_seed in said
    assert found[0].by_seed
    encoder, decoder, [losses], [words] = (part.axes for part in figure.subfigs)
    assert [len(axes.collections) for axes in encoder + decoder] == [1] * 6
    finals = [line.get_ydata()[-1] for line in losses.get_legend_handles_labels()[0]]
    assert sorted(finals) == pytest.approx([3.1 + 1.1 * effect for effect in (-0.04, -0.02, 0)])
    assert [len(line.get_xdata()) for line in words.lines] == [16, 8, 6, 4]
    smallest = min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text())
    assert smallest / 72 * 900 / figure.get_figwidth() >= 11  # pixels
