import shutil
from dataclasses import replace
from pathlib import Path

import pytest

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
