import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from experiments.jobs import processes, train_all
from experiments.study.presets import preset_config
from tests import pretend_jobs
from transformer.training.run import find_runs


@pytest.fixture
def three_gpus(program):
    program("nvidia-smi", "for n in 0 1 2; do echo GPU $n: Tesla V100; done")


@pytest.mark.parametrize(
    ("chosen", "gpus"), [(None, "0 1 2"), ("2, 0", "2 0"), ("", ""), ("-1", ""), ("1,7,2", "1"), ("GPU-a1", "GPU-a1")]
)
def test_visible_gpus(chosen, gpus, three_gpus, monkeypatch):
    if chosen is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", chosen)
    assert processes.visible_gpus() == gpus.split()


@pytest.mark.parametrize(("usable", "workers"), [(True, {("2", "4"), ("1", "4")}), (False, {("2,1", "8")})])
def test_each_usable_gpu_gets_a_worker_and_its_threads(usable, workers, pretend, three_gpus, toy_corpus, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,1")
    monkeypatch.setattr("transformer.runtime.cores", lambda: 8)
    monkeypatch.setattr(processes, "_gpu_works", lambda: usable)
    configs = [preset_config("small", seed=seed) for seed in range(3)]
    outcomes, _ = train_all(configs, toy_corpus, Path("runs"), processes.Processes(), Path("logs"))
    seen = [json.loads((outcome.run.folder / "environment").read_text()) for outcome in outcomes]
    assert len({job["pid"] for job in seen}) == len(workers)
    assert {(job["CUDA_VISIBLE_DEVICES"], job["TF_NUM_INTRAOP_THREADS"]) for job in seen} == workers
    assert not Path("logs").exists()


@pytest.mark.parametrize("start", ["_Worker('cpu', None, 1).give(None)", "Elsewhere().submit(time.sleep, 100)"])
def test_ctrl_c_ends_a_process_quietly_while_it_starts(start, tmp_path):
    (tmp_path / "script.py").write_text(f"""
import multiprocessing, os, signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)
if __name__ != "__main__":
    os.kill(os.getpid(), signal.SIGINT)
else:
    from experiments.jobs.processes import Elsewhere, _Worker
    {start}
""")
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=90)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_every_job_saves_when_the_command_is_ended(number, pretend, toy_corpus, tmp_path):
    weights = (*pretend_jobs.ENDLESS, 2)
    arguments = ["--preset", "toy", "--jobs", "2", "--w", ",".join(map(str, weights))]
    command = [sys.executable, "-P", pretend_jobs.__file__, "sweep-w", *arguments]  # tests/ would hide the source
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as parent:
        deadline = time.monotonic() + 300
        while len(list(tmp_path.glob("runs/*/started"))) < 2 and parent.poll() is None and time.monotonic() < deadline:
            time.sleep(0.05)
        (os.killpg if number == signal.SIGINT else os.kill)(parent.pid, number)  # Ctrl-C reaches the whole group
        said = parent.communicate(timeout=100)[0]  # its end comes once no orphan is left
    assert parent.returncode == (-number if number == signal.SIGKILL else 128 + number)
    assert len(list(tmp_path.glob("runs/*/saved"))) == 2 and not find_runs("runs")
    assert "Traceback" not in said and "Warning" not in said
    if number == signal.SIGKILL:  # which leaves nothing in the way of the next command
        configs = [preset_config("toy", combiner="weighted", w=w) for w in weights]
        train_all(configs, toy_corpus, Path("runs"), processes.Processes(count=1), Path("logs"))
        assert len(list(Path("runs").iterdir())) == sum(run.finished for run in find_runs("runs")) == 3
