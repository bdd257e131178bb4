"""A run's record says which tokenizer it was trained with."""

import json
import shutil
from dataclasses import replace

import pytest

from tests import DATA
from transformer import storage
from transformer.data.tokenizer import TUTORIAL, UNICODE
from transformer.errors import HelixError
from transformer.training.run import Run, find_runs, stored_fingerprints


@pytest.fixture
def run(tmp_path):
    return find_runs(shutil.copytree(DATA / "runs_v1/finished", tmp_path / "runs"))[0]


def test_a_reader_of_version_1_refuses_a_run_with_the_unicode_tokenizer(run):
    assert run.tokenizer == TUTORIAL
    replace(run, tokenizer=UNICODE).save_record()
    assert Run.open(run.folder).tokenizer == UNICODE
    with pytest.raises(HelixError, match="format version"):
        storage.read_record(run.folder / "run.json", "run", 1, "")


@pytest.mark.parametrize("change", [{"tokenizer": "other"}, {"tokenizer": []}, {"format_version": 2}])
def test_a_tokenizer_is_never_guessed(run, change):
    path = run.folder / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(HelixError, match="damaged"):
        Run.open(run.folder)


def test_stored_fingerprints_are_those_of_the_same_settings(run):
    assert stored_fingerprints(run.folder.parent, [run.config]) == {"b6d7e1f2f5637d4a"}
    assert stored_fingerprints(run.folder.parent, [replace(run.config, seed=9)]) == set()
