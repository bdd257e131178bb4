import json
import shutil
import subprocess
import sys

import pytest

from experiments.cli.train import command
from experiments.publish.shipping import published_run
from experiments.study.presets import preset_config
from tests import ROOT


@pytest.fixture
def queue(tmp_path):
    """Runs the script, with a `helix` that only notes its arguments."""
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for copy in "work", "work/period":
        (folder := tmp_path / copy / "venv/bin").mkdir(parents=True)
        for name, line in ("helix", 'echo "$@"'), ("python", f'PYTHONPATH="{ROOT}" exec "{sys.executable}" "$@"'):
            (folder / name).write_text(f"#!/bin/sh\n{line}\n")
            (folder / name).chmod(0o755)

    def run():
        done = subprocess.run(["scripts/paper-runs.sh", ".", "work"], cwd=tmp_path, capture_output=True, text=True)
        return {log.stem: log.read_text().split()[1:] for log in tmp_path.glob("work/logs/*")}, done.stderr

    return run


def publish_control(project, seed, verdict):
    folder = project / f"experiments/published/small-linear-add-seed{seed}-0/measurements"
    shutil.copytree(published_run().folder / "measurements", folder)
    record = json.loads((folder / "measurements.json").read_text())
    record["parts"]["shapes"]["values"]["whole"]["long"]["encoder.4"]["verdict"] = verdict
    (folder / "measurements.json").write_text(json.dumps(record))


def test_variants_wait_for_the_controls(queue):
    trained, said = queue()
    assert sum(name.startswith("paper") for name in trained) == 8
    assert {name for name in trained if name.startswith("small")} == {f"small-linear-add-seed{n}" for n in (3, 4)}
    assert "Publish small-linear-add-seed3" in said


def test_one_control_without_a_helix_ends_the_queue(queue, tmp_path):
    publish_control(tmp_path, 3, "helix")
    publish_control(tmp_path, 4, "not a helix")
    trained, said = queue()
    assert not any(name.startswith("small") for name in trained) and "seed 4 has no helix" in said


def test_each_line_trains_the_run_that_it_names(queue, tmp_path):
    for seed in 3, 4:
        publish_control(tmp_path, seed, "helix")
    trained, said = queue()
    assert len(trained) == 20 and not said
    for name, arguments in trained.items():
        given = command.make_context("train", arguments).params
        settings = "preset", "combiner", "w", "seed", "positions", "without_periods", "max_length"
        assert preset_config(**{key: given[key] for key in settings}).run_name("").rpartition("-")[0] == name
