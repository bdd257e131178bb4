import pytest

from experiments.jobs import watching
from experiments.jobs.job import Job, Status
from experiments.study.presets import preset_config
from transformer.training.checkpoints import Checkpoints, Progress


@pytest.fixture
def jobs(toy_corpus, tmp_path):
    return [Job.of(preset_config("toy", seed=seed, max_steps=300), toy_corpus, tmp_path, tmp_path) for seed in (0, 1)]


@pytest.mark.parametrize(("slots", "seconds"), [(1, (250 + 100) * 0.2 + 7), (2, 250 * 0.2)])
def test_the_estimate_counts_only_the_steps_and_setups_to_do(slots, seconds, jobs, toy_corpus, monkeypatch):
    monkeypatch.setattr(watching, "duration", (estimates := []).append)
    Checkpoints(jobs[1].folder).save({}, Progress(step=200))
    with watching.Watcher(jobs, len(toy_corpus.train)) as watcher:
        watcher.look(slots)
        jobs[0].report(Status(step=50, setup=7, pace=0.2))
        watcher.look(slots)
    assert estimates == [pytest.approx(seconds)]


def test_each_job_takes_the_first_free_slot():
    assert watching.time_left([10] * 7, slots=3) == 30
    assert watching.time_left([30, 10, 10, 5], slots=2) == 30


def test_whole_lines_of_a_log_are_passed_on_once(jobs, toy_corpus, monkeypatch):
    with watching.Watcher(jobs, len(toy_corpus.train)) as watcher:
        monkeypatch.setattr(watching, "say", (said := []).append)
        for text in ("one\ntw", "one\ntwo\n"):
            jobs[1].log.write_text(text)
            watcher.relay()
    assert said == [f"[{jobs[1].label}] one", f"[{jobs[1].label}] two"]
