import os
from types import SimpleNamespace

import filelock

from experiments.jobs import job as jobs
from experiments.jobs.job import Job, Status, environment
from experiments.study.presets import preset_config
from tests.pretend_jobs import plant
from transformer.training.run import Run


def test_a_job_waits_for_a_run_that_another_process_trains(toy_corpus, tmp_path, monkeypatch):
    job = Job.of(preset_config("toy"), toy_corpus, tmp_path / "runs", tmp_path)
    job.folder.mkdir(parents=True)
    (lock := filelock.FileLock(job.folder / ".lock")).acquire()
    waits = []

    def sleep(seconds):
        waits.append(seconds)
        if len(waits) == 3:
            plant(job.config, toy_corpus, job.folder.parent)
            lock.release()

    monkeypatch.setattr(jobs, "time", SimpleNamespace(sleep=sleep, monotonic=jobs.time.monotonic))
    assert job.run("auto", threads=1) and len(waits) == 3 and Run.open(job.folder).finished


def test_the_pace_leaves_out_steps_that_compile(toy_corpus, tmp_path, monkeypatch):
    job = Job.of(preset_config("toy"), toy_corpus, tmp_path, tmp_path)
    clock = iter([100, 107, 107.5, 117.5, 118, 118.5])

    def train(config, prepared, runs, on_step):
        for step in range(1, 6):
            on_step(step, 5)

    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setattr(jobs, "train", train)
    assert job.run("auto", threads=1) and job.status() == Status(step=5, setup=7, pace=0.5)


def test_variables_are_put_back(monkeypatch):
    monkeypatch.setenv("HELIX_OLD", "1")
    before = dict(os.environ)
    with environment(HELIX_OLD=None, HELIX_NEW="2"):
        assert (os.getenv("HELIX_OLD"), os.getenv("HELIX_NEW")) == (None, "2")
    assert dict(os.environ) == before
