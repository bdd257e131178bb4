"""Publishing runs into a checkout, and reproducing from what was published."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from experiments.measurements import Measurements
from experiments.publish import shipping, slimming, tables
from tests import DATA, ROOT
from tests.copied_run import copy_run
from tests.experiments.cli.running import helix
from transformer.training.run import Run, find_runs


@pytest.fixture
def published(elsewhere, small_samples, monkeypatch):
    """The folder of published runs, in an empty checkout."""
    Path("docs").mkdir()
    for page in tables.PAGES:
        shutil.copy(ROOT / page, page)
    (folder := Path("experiments/published").resolve()).mkdir(parents=True)
    monkeypatch.setattr(shipping, "PUBLISHED", folder)
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_runs_are_published_side_by_side_and_measured_afresh(toy_run, published):
    helix("publish", toy_run.folder, "--weights")
    assert Run.open(published / toy_run.name).weights_digest() == toy_run.weights_digest()
    assert toy_run.description in Path("docs/results.md").read_text() and Path("docs/answers.png").stat().st_size
    first = contents(published)

    finished, unfinished = (find_runs(DATA / "runs_v1" / name)[0] for name in ("finished", "unfinished"))
    assert "not finished" in helix("publish", unfinished.folder, status=1).stderr
    helix("publish", finished.folder)
    assert sorted(path.name for path in (published / finished.name).iterdir()) == ["history.csv", "run.json"]
    assert finished.name in Path("docs/results.md").read_text()

    other = copy_run(toy_run, replace(toy_run.config, seed=1))
    helix("publish", other.folder, "--measurements", "brief")
    assert set(Measurements.open(published / other.name / "measurements").parts) == set(slimming.SIZES["brief"])
    assert not (published / other.name / "weights.npz").exists()
    assert first.items() <= contents(published).items()

    fresh = helix("reproduce", "--data", "toy", "--out", "fresh", "--figure", "epochs")
    assert "Measured afresh" in fresh.stderr and "Every value agrees" in fresh.stderr
    again = helix("reproduce", "--data", "toy", "--out", "fresh", "--figure", "epochs")
    assert "afresh" not in again.stderr and "measured earlier" in again.stderr
    assert "recorded" in json.loads(Path("fresh/figures/epochs.json").read_text())["source"]
    assert "another corpus" in helix("reproduce", "--data", DATA / "prepared_v1", status=1).stderr
