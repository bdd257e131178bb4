import os
import re
import signal
from functools import partial
from pathlib import Path

import psutil  # comes with tensorflow-datasets
import pytest
import submitit
from submitit.core.submission import process_job

from experiments.jobs import slurm, train_all
from experiments.jobs.job import Job
from experiments.study.presets import preset_config
from transformer.errors import HelixError
from transformer.training.run import find_runs


@pytest.fixture
def job(toy_corpus, tmp_path):
    return Job.of(preset_config("toy"), toy_corpus, tmp_path / "runs", tmp_path)


@pytest.fixture(autouse=True)
def commands(program, monkeypatch):
    """Stand-ins, for which job 7 is queued on the cluster `far`. Each leaves its variables in a file."""
    monkeypatch.setattr(slurm, "_ASK_SECONDS", 0)
    program("sbatch", 'env > sbatch.env; cp "$1" script; echo Submitted batch job 7')
    program("squeue", 'env > squeue.env; echo 6; test "$SLURM_CLUSTERS" != far || echo 7')
    program("scancel", 'env > scancel.env; echo "$SLURM_CLUSTERS $*" > cancelled')
    program("scontrol", 'echo "$*" >> requeued')
    program("srun", "")


def asked():
    lines = Path("script").read_text().splitlines()
    return dict(line.removeprefix("#SBATCH --").partition("=")[::2] for line in lines if line.startswith("#SBATCH"))


def variables(command):
    return {line.partition("=")[0] for line in Path(f"{command}.env").read_text().splitlines()}


def test_what_sbatch_is_asked_by_default(job):
    slurm.Slurm("gpu").start([job])
    options = asked()
    assert options.pop("job-name").startswith(job.name) and Path(options.pop("output")).parent == job.log.parent
    assert options == {
        **{"time": "240", "cpus-per-task": "2", "mem": "8G", "gres": "gpu:1", "nodes": "1"},
        **{"requeue": "", "signal": "USR2@90", "dependency": "singleton", "open-mode": "append"},
    }


def test_options_replace_the_defaults(job):
    slurm.Slurm("gpu", ["time=1:00:00", "--mem_per_cpu=2G", "gpus=1", "wckey=mine", "comment=a b"]).start([job])
    expected = {"time": "1:00:00", "mem-per-cpu": "2G", "gpus": "1", "wckey": "mine", "comment": "'a b'"}
    assert expected.items() <= asked().items() and not {"mem", "gres"} & set(asked())


@pytest.mark.parametrize(
    "option", ["array=1-9", "no-requeue", "parsable", "-p gpu", "cpus-per-task=x", "clusters=a,b", "clusters=all"]
)
def test_an_option_that_cannot_work_is_refused(option):
    with pytest.raises(HelixError):
        slurm.Slurm(options=[option])


@pytest.mark.parametrize(
    ("options", "environment"),
    [
        (["clusters=far"], {}),
        (["cluster=far"], {"SLURM_CLUSTERS": "all", "SBATCH_CLUSTERS": "near"}),
        ([], {"SLURM_CLUSTERS": "far"}),
        ([], {"SBATCH_CLUSTERS": "far"}),
    ],
)
def test_a_job_is_watched_and_cancelled_on_its_own_cluster(options, environment, job, monkeypatch):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    pool = slurm.Slurm(options=options)
    pool.start([job])
    assert asked()["clusters"] == "far" and pool.ended() == {}
    pool.stop()
    assert Path("cancelled").read_text() == "far 7\n" and not list(Path().rglob("*.pkl"))


def test_the_users_variables_undo_no_option(job, monkeypatch):
    kept = {"SBATCH_ACCOUNT", "SLURM_CONF", "SLURM_JWT"}
    dropped = {"SBATCH_PARTITION", "SBATCH_TIMELIMIT", "SBATCH_JOB_NAME", "SBATCH_NO_REQUEUE", "SLURM_JOB_ID"}
    dropped |= {"SQUEUE_STATES", "SCANCEL_PARTITION"}
    for name in kept | dropped:
        monkeypatch.setenv(name, "1")
    pool = slurm.Slurm(options=["clusters=far", "partition=gpu", "time=10"])
    pool.start([job])
    pool.ended()
    pool.stop()
    assert [variables(command) & (kept | dropped) for command in ("sbatch", "squeue", "scancel")] == [kept] * 3
    assert dropped <= set(os.environ)


@pytest.mark.parametrize(("login", "node"), [("3", "2"), ("0", "0")])
def test_a_job_shows_the_backends_errors(login, node, job, monkeypatch):
    monkeypatch.setenv("TF_CPP_MIN_LOG_LEVEL", login)
    slurm.Slurm("gpu").start([job])
    assert f"TF_CPP_MIN_LOG_LEVEL={node}" in Path("sbatch.env").read_text().splitlines()


def test_a_job_that_vanishes_has_failed(job, toy_corpus):
    [outcome], _ = train_all([job.config], toy_corpus, Path("runs"), slurm.Slurm(), Path("logs"))
    assert "7_0_log.out" in outcome.error and not list(Path().rglob("*.pkl")) and not find_runs("runs")


def test_a_controller_that_does_not_answer_ends_no_job(job, program):
    program("squeue", "exit 1")
    pool = slurm.Slurm()
    pool.start([job])
    assert pool.ended() == {}


def test_a_refusal_gives_slurms_reason(job, program):
    program("sbatch", "echo invalid partition >&2; exit 1")
    with pytest.raises(HelixError, match="invalid partition"):
        slurm.Slurm().start([job])


def test_a_job_with_a_short_time_limit_requeues_itself_100_times(job, monkeypatch, request):
    """submitit's own side of a job runs here, and the time limit's warning comes at once."""
    slurm.Slurm(options=["time=5"]).start([job])
    for number in (signal.SIGTERM, signal.SIGCONT, signal.SIGUSR2):
        request.addfinalizer(partial(signal.signal, number, signal.getsignal(number)))
    monkeypatch.setenv("SUBMITIT_EXECUTOR", "slurm")
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    monkeypatch.setattr(Job, "run", lambda *_: signal.raise_signal(signal.SIGUSR2))
    for _ in range(100):
        with pytest.raises(SystemExit):
            process_job(job.log.parent)
    with pytest.raises(HelixError):
        process_job(job.log.parent)
    assert Path("requeued").read_text() == "requeue 7\n" * 100 and "100" in job.status().error


class Local(submitit.LocalExecutor):
    def update_parameters(self, **_):
        super().update_parameters(timeout_min=30)


def test_a_preempted_job_saves_and_goes_on(toy_corpus, tmp_path, monkeypatch):
    """The real trainer, on submitit's local executor."""
    pool, preempted, saved = slurm.Slurm("cpu", ["cpus-per-task=1"]), [], set()

    def alive():
        for job, submitted in pool.submitted.items():
            saved.update(int(path.stem.removeprefix("step-")) for path in job.folder.rglob("step-*.npz"))
            if job.status().step and not preempted:
                preempted.extend(psutil.Process(int(submitted.job_id)).children())
                preempted[0].send_signal(signal.SIGUSR2)
        return {submitted.job_id for submitted in pool.submitted.values() if not submitted.done()}

    monkeypatch.setattr(submitit, "SlurmExecutor", Local)
    monkeypatch.setattr(pool, "_alive", alive)
    monkeypatch.setattr("experiments.jobs.watching.say", (said := []).append)
    config = preset_config("toy", max_steps=100, layers=1)
    [outcome], _ = train_all([config], toy_corpus, tmp_path / "runs", pool, tmp_path / "logs")
    assert outcome.run and outcome.run.history()[-1]["step"] == 100, (outcome.error, said)
    logged = [int(number) for line in said for number in re.findall(r"step (\d+)", line)]
    assert any(0 < step < 100 and logged.count(step) == 2 for step in saved), said  # on saving, and on resuming
    assert not list(tmp_path.rglob("*.pkl"))
