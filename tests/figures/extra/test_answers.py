import pytest
from matplotlib.text import Text

from experiments.claims import judge
from experiments.claims.answers import answers
from experiments.study.study import Study
from tests.figures.planted import drawn, with_lead
from tests.planted_run import recorded_run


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


@pytest.mark.parametrize(
    ("losses", "enlarged"), [([5, 3, 2.2, 2.1, 2.05, 2], [2.1, 2.05, 2]), ([7, 6, 5, 4, 3, 2], [])]
)
def test_the_last_epochs_are_enlarged_only_where_that_hides_no_curve(tmp_path, planted_study, losses, enlarged):
    study = with_lead(Study.of([recorded_run(tmp_path, validation_loss=losses)]), planted_study.lead_measurements)
    [axes] = drawn("answers", study).figure.subfigs[2].axes
    assert [loss for inset in axes.child_axes for loss in inset.lines[0].get_ydata()] == enlarged
