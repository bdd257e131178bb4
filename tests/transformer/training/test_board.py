import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from transformer.training.board import FOLDER, Board
from transformer.training.checkpoints import Progress


def read(folder, tag):
    """As TensorBoard does."""
    return [(event.step, event.value) for event in EventAccumulator(str(folder / FOLDER)).Reload().Scalars(tag)]


def test_a_runs_log_has_its_history(left_alone):
    expected = [(row["step"], pytest.approx(row["validation_loss"])) for row in left_alone.history()]
    assert read(left_alone.folder, "epochs/validation_loss") == expected


def test_a_resumed_log_has_each_step_once_and_the_epochs_from_before_it(tmp_path):
    history = [{"epoch": 1, "step": 10, "train_loss": 7, "encoder_ratio": None}]
    board = Board(tmp_path, Progress(10, history=history))
    for step, sums in ((59, [1, 0, 1]), (60, [50, 0, 10]), (110, [999, 0, 20])):
        board.steps(Progress(step, sums))
    Board(tmp_path, Progress(60, [50, 0, 10], history=history)).steps(Progress(110, [80, 0, 20]))
    assert read(tmp_path, "steps/train_loss") == [(60, 5), (110, 3)]
    assert read(tmp_path, "epochs/train_loss") == [(10, 7)]
