import os

import pytest

from tests.pretend_jobs import PretendJob


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch, toy_corpus):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("CUDA_VISIBLE_DEVICES", "SLURM_", "SBATCH_")):
            monkeypatch.delenv(name)


@pytest.fixture
def pretend(monkeypatch):
    monkeypatch.setattr("experiments.jobs.Job", PretendJob)


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Puts a shell script first on the PATH."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def write(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return write
