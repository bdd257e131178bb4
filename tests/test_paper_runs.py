import shutil
import subprocess

from experiments.cli.train import command
from experiments.publish.shipping import PUBLISHED
from experiments.study.presets import preset_config
from tests import ROOT


def queue(project):
    """Run the script, with a `helix` that only notes its arguments."""
    shutil.copytree(ROOT / "scripts", project / "scripts")
    for copy in "work", "work/period":
        (folder := project / copy / "venv/bin").mkdir(parents=True)
        (folder / "helix").write_text('#!/bin/sh\necho "$@"\n')
        (folder / "helix").chmod(0o755)
    subprocess.run(["scripts/paper-runs.sh", ".", "work"], cwd=project, check=True)
    return {log.stem: log.read_text().split()[1:] for log in project.glob("work/logs/*")}


def test_each_line_trains_the_run_that_it_names(tmp_path):
    trained = queue(tmp_path)
    assert len(trained) == 10
    for name, arguments in trained.items():
        given = command.make_context("train", arguments).params
        config = preset_config(**{key: given[key] for key in ("preset", "combiner", "w", "seed")})
        assert config.run_name("").rpartition("-")[0] == name


def test_every_run_is_published_and_so_none_is_trained_again(tmp_path):
    for run in PUBLISHED.iterdir():
        (tmp_path / "experiments/published" / run.name).mkdir(parents=True)
    assert queue(tmp_path) == {}
