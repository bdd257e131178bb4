import json
import os
import signal
import subprocess
import sys
import time

import filelock
import psutil  # comes with tensorflow-datasets
import pytest
from click.testing import CliRunner

from experiments.cli import main
from experiments.jobs import processes, slurm, train_all
from experiments.jobs.job import Job, Status
from experiments.jobs.watching import Watcher, time_left
from experiments.study.presets import preset_config
from experiments.study.sweeps import W_GRID, comparison_configs, sweep_configs
from tests import pretend_jobs
from tests.pretend_jobs import PretendJob, plant
from transformer.training.checkpoints import Checkpoints, Progress
from transformer.training.launch import run_folder
from transformer.training.run import Run, find_runs


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch, toy_corpus):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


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


def helix(command, *arguments):
    return CliRunner().invoke(main, [command, "--preset", "toy", *arguments], catch_exceptions=False)


def drawn(tmp_path):
    [path] = tmp_path.glob("build/figures/fig05*.json")
    [numbers] = json.loads(path.read_text())["numbers"].values()
    return numbers


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_two_commands_take_seven_runs_a_seed():
    sweep, comparison = sweep_configs(W_GRID, [0, 1], preset="paper"), comparison_configs([], [0, 1], preset="paper")
    assert (len(sweep), len(comparison), len({*sweep, *comparison})) == (12, 6, 14)
    assert comparison_configs(["add", "weighted"], [0, 1, 1], preset="paper") == comparison


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("sweep-w --w 0.3,-1", "semantic weight w is -1"),
        ("sweep-w --w nan", "semantic weight w is nan"),
        ("sweep-w --w ,", "not a list"),
        ("sweep-w --seeds 0,1.5", "not a list"),
        ("sweep-w --seeds 0,-1", "seed is -1"),
        ("sweep-w --preset huge", "no preset 'huge'"),
        ("sweep-w --jobs 0", "--jobs"),
        ("compare --epochs 0", "epochs is 0"),
        ("compare --combiner product", "no combiner 'product'"),
        ("compare --combiner nowhere:Mine", "can't be imported"),
        ("compare --combiner json:loads", "is no combiner"),
        ("compare --slurm", "not on the PATH"),
        ("compare --slurm --jobs 2", "Leave out --jobs"),
        ("compare --slurm-option qos=low", "Add --slurm"),
        ("compare --slurm --slurm-option array=1-9", "can't set array"),
        ("compare --slurm --slurm-option cpus-per-task=x", "whole number"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_work(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("experiments.study.sweeps.preset_corpus", lambda *_: pytest.fail("prepared"))
    result = helix(*arguments.split())
    assert result.exit_code and cause in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("chosen", "gpus"), [(None, "0 1 2"), ("2, 0", "2 0"), ("", ""), ("-1", ""), ("1,7,2", "1"), ("GPU-a1", "GPU-a1")]
)
def test_visible_gpus(chosen, gpus, program, monkeypatch):
    program("nvidia-smi", "for n in 0 1 2; do echo GPU $n: Tesla V100; done")
    if chosen is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", chosen)
    assert processes.visible_gpus() == gpus.split()


def test_each_gpu_gets_a_worker_with_its_share_of_threads(pretend, program, monkeypatch, tmp_path):
    program("nvidia-smi", "for n in 0 1 2; do echo GPU $n: Tesla V100; done")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,1")
    monkeypatch.setattr("transformer.runtime.cores", lambda: 8)
    monkeypatch.setattr(processes, "_gpu_works", lambda: True)
    result = helix("sweep-w", "--preset", "small", "--data", "toy", "--w", "0.1 1", "--seeds", "0 1")
    assert result.exit_code == 0 and "This will take about" in result.stderr
    seen = [json.loads(path.read_text()) for path in tmp_path.glob("runs/*/environment")]
    assert len(seen) == 4 and len({job["pid"] for job in seen}) == 2
    assert {(job["CUDA_VISIBLE_DEVICES"], job["TF_NUM_INTRAOP_THREADS"]) for job in seen} == {("2", "4"), ("1", "4")}
    assert drawn(tmp_path)["validation_loss"] == [{"0": 1.1, "1": 1.1}, {"0": 2, "1": 2}]
    assert not (tmp_path / "build/jobs").exists()


def test_gpus_that_the_backend_cannot_use_get_no_workers(pretend, program, monkeypatch):
    program("nvidia-smi", "for n in 0 1 2; do echo GPU $n: Tesla V100; done")
    monkeypatch.setattr(processes, "_gpu_works", lambda: False)
    said = helix("sweep-w", "--preset", "small", "--data", "toy", "--w", "0.1 1").stderr
    assert "Training on the CPU" in said and "Running 1 at a time" in said and "on GPU" not in said


def test_failures_stop_no_other_run(pretend, toy_corpus, tmp_path):
    plant(damaged := preset_config("toy", w=0.5), toy_corpus, "runs")
    (run_folder(damaged, toy_corpus, "runs") / "history.csv").write_text("")
    result = helix("sweep-w", "--jobs", "1", "--w", f"{pretend_jobs.RAISES},0.1,{pretend_jobs.IS_KILLED},0.5,2")
    assert result.exit_code == 1 and "3 of 5 runs failed" in result.stderr
    rows = result.stdout.splitlines()[1:]
    for row, part in zip(rows, ["ZeroDivisionError: planted", "1.1000", "SIGKILL", "damaged", "3.0000"], strict=True):
        assert part in row
    assert drawn(tmp_path)["w"] == [0.1, 2]
    assert "planted" in next(tmp_path.glob("build/jobs/*/*.traceback")).read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_every_job_saves_when_the_command_is_ended(number, pretend, tmp_path):
    arguments = ["--jobs", "2", "--w", "{},{},2".format(*pretend_jobs.ENDLESS)]
    command = [sys.executable, pretend_jobs.__file__, "sweep-w", "--preset", "toy", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as parent:
        wait_for(lambda: len(list(tmp_path.glob("runs/*/started"))) == 2 or parent.poll() is not None)
        (os.killpg if number == signal.SIGINT else os.kill)(parent.pid, number)  # Ctrl-C reaches the whole group
        said = parent.communicate(timeout=100)[0]  # its end comes once no orphan is left
    assert len(list(tmp_path.glob("runs/*/saved"))) == 2
    assert "Traceback" not in said and "Warning" not in said
    if number == signal.SIGKILL:
        assert helix("sweep-w", *arguments).stdout.count("finished") == 3
    else:
        assert parent.returncode == 128 + number and said.count("  stopped") == 3


def test_a_job_waits_for_a_run_that_another_process_trains(pretend, toy_corpus, tmp_path, monkeypatch):
    config = preset_config("toy")
    (folder := run_folder(config, toy_corpus, "runs")).mkdir(parents=True)
    (lock := filelock.FileLock(folder / ".lock")).acquire()
    monkeypatch.setattr("experiments.jobs.watching.say", lambda line: "Waiting for another" in line and lock.release())
    [outcome], _ = train_all([config], toy_corpus, tmp_path / "runs", processes.Processes(), tmp_path / "logs")
    assert outcome.run and not lock.is_locked


def test_finished_runs_are_skipped_without_tensorflow(toy_corpus):
    for config in comparison_configs(["mine:Mine"], [0], preset="toy"):
        plant(config, toy_corpus, "runs")
    command = ["-X", "importtime", "-m", "experiments.cli", "compare", "--preset", "toy", "--combiner", "mine:Mine"]
    result = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    assert result.stdout.count("finished") == 4 and "To train" not in result.stderr
    assert "matplotlib" in result.stderr and " tensorflow" not in result.stderr and " keras" not in result.stderr


def test_the_estimate_counts_only_the_steps_to_do(toy_corpus, tmp_path, capsys):
    jobs = [Job.of(preset_config("toy", seed=seed, max_steps=300), toy_corpus, tmp_path, tmp_path) for seed in (0, 1)]
    Checkpoints(jobs[1].folder).save({}, Progress(step=200))
    jobs[0].report(Status(step=50, setup=7, pace=0.2))
    with Watcher(jobs, len(toy_corpus.train)) as watcher:
        watcher.look(slots=1)
    said = capsys.readouterr().err
    assert "400 steps" in said and "about 77 s" in said  # (250 + 100) steps, and one setup
    assert time_left([10] * 7, slots=3) == 30


def test_a_combiner_of_the_users_own_is_trained_into_figure_5b(toy_corpus, tmp_path, monkeypatch):
    (tmp_path / "my_own.py").write_text(
        "from transformer.combiners import PositionalCombiner\n"
        "class ProductCombiner(PositionalCombiner):\n"
        "    def call(self, semantic, positional, training=False):\n"
        "        return semantic * (1 + positional)\n"
    )
    monkeypatch.setattr("multiprocessing.process.ORIGINAL_DIR", str(tmp_path))  # as if the command had started here
    for config in comparison_configs(["linear"], [0], preset="toy", epochs=1, max_steps=3):
        plant(config, toy_corpus, "runs")
    others = ["--combiner", "my_own:ProductCombiner", "--combiner", "linear"]
    result = helix("compare", "--epochs", "1", "--max-steps", "3", "--device", "cpu", *others)
    assert result.exit_code == 0 and "[product, seed 0] Training" in result.stderr and "on CPU" in result.stderr
    assert list(drawn(tmp_path)) == ["add", "weighted, w = 0.3", "linear-add", "linear", "product"]


def test_a_preempted_job_saves_and_goes_on(toy_corpus, tmp_path, monkeypatch):
    """The real trainer, on submitit's local executor."""
    pool, preempted = slurm.Slurm("cpu", ["cpus-per-task=1"], cluster="local"), []

    def ended():
        for job, submitted in pool.submitted.items():
            if job.status().step and not preempted:
                preempted.extend(psutil.Process(int(submitted.job_id)).children())
                preempted[0].send_signal(signal.SIGUSR2)
        return slurm.Slurm.ended(pool)

    said = []
    monkeypatch.setattr(pool, "ended", ended)
    monkeypatch.setattr("experiments.jobs.watching.say", said.append)
    config = preset_config("toy", max_steps=100)
    [outcome], _ = train_all([config], toy_corpus, tmp_path / "runs", pool, tmp_path / "logs")
    assert outcome.run == Run.open(run_folder(config, toy_corpus, tmp_path / "runs")), (outcome.error, said)
    [saved] = [line.split("at step ")[1].split(".")[0] for line in said if "Stopped and saved" in line]
    assert any("Resuming" in line and f"from step {saved} of 100" in line for line in said)
    assert not list(tmp_path.rglob("*.pkl"))


def test_what_slurm_is_asked_and_a_job_that_vanishes(program, tmp_path):
    program("sbatch", 'cp "$1" script; echo Submitted batch job 7')
    program("srun", "")
    program("squeue", "echo 6")
    result = helix("sweep-w", "--w", "1", "--device", "gpu", "--slurm", "--slurm-option", "partition=v100 a")
    assert result.exit_code == 1 and "job 7 ended before the run did" in result.stdout
    asked = {line.removeprefix("#SBATCH --") for line in (tmp_path / "script").read_text().splitlines()}
    assert {"partition='v100 a'", "gres=gpu:1", "requeue", "dependency=singleton", "time=240"} <= asked
    assert not list(tmp_path.rglob("*.pkl")) and not find_runs("runs")

    program("sbatch", "echo invalid partition >&2; exit 1")
    result = helix("sweep-w", "--slurm")
    assert result.exit_code == 1 and "invalid partition" in result.stderr
