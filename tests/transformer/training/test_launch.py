import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import tensorflow as tf

from tests.transformer.training.conftest import CONFIG
from transformer.errors import HelixError
from transformer.training.launch import run_folder, train


def test_a_finished_run_is_left_as_it_is(left_alone, toy_corpus):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in left_alone.folder.rglob("*")}

    before = stamps()
    assert train(CONFIG, toy_corpus, left_alone.folder.parent) == left_alone
    assert stamps() == before


@pytest.mark.parametrize("lost", ["checkpoints are", "run.json is"])
def test_a_run_that_lost_its_checkpoints_is_not_trained_over(lost, left_alone, toy_corpus, tmp_path):
    folder = Path(shutil.copytree(left_alone.folder, run_folder(CONFIG, toy_corpus, tmp_path)))
    shutil.rmtree(folder / "checkpoints")
    replace(left_alone, folder=folder, finished=False).save_record()
    (folder / ("run.json" if "run.json" in lost else "weights.npz")).unlink()
    with pytest.raises(HelixError, match=f"{lost} missing"):
        train(CONFIG, toy_corpus, tmp_path)
    assert (folder / "history.csv").read_text() == (left_alone.folder / "history.csv").read_text()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("combiner", "message"), [("weighted", "overflows"), ("add", "takes no w")])
def test_a_w_that_cannot_be_used_is_refused(combiner, message, toy_corpus, tmp_path):
    with pytest.raises(HelixError, match=message):
        train(replace(CONFIG, model=replace(CONFIG.model, combiner=combiner, w=1e39)), toy_corpus, tmp_path)


def test_a_batch_that_cannot_fit_is_refused_though_the_weights_would(toy_corpus, tmp_path):
    model = replace(CONFIG.model, layers=1, d_model=2, key_dim=1, heads=10**7)
    with pytest.raises(HelixError, match="takes over"):
        train(replace(CONFIG, model=model, training=replace(CONFIG.training, batch_size=4096)), toy_corpus, tmp_path)


@pytest.mark.parametrize(
    "error",
    [MemoryError(), tf.errors.ResourceExhaustedError(None, None, "OOM"), RuntimeError("RESOURCE_EXHAUSTED: 9 GiB")],
)
def test_running_out_of_memory_is_explained(error, toy_corpus, tmp_path, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr("transformer.training.state.TrainingState", fail)
    with pytest.raises(HelixError, match="ran out of memory"):
        train(CONFIG, toy_corpus, tmp_path)
