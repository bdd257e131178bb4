import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from experiments.analysis.errors import TooLittleData
from experiments.analysis.resampling import resample
from experiments.measure.spreading import spread
from tests import ROOT
from transformer.errors import HelixError


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)


def test_many_draws_go_to_other_processes_and_come_back_in_order():
    sums, processes = zip(*spread(lambda row: (row.sum(), os.getpid()), np.arange(24).reshape(12, 2), ""), strict=True)
    assert list(sums) == [4 * row + 1 for row in range(12)] and os.getpid() not in processes
    assert spread(lambda _: os.getpid(), range(3), "") == [os.getpid()] * 3


def test_a_draws_complaint_keeps_its_kind():
    with pytest.raises(TooLittleData, match="the corpus gives 2"):
        spread(partial(resample, resamples=3, seed=0), [10] * 11 + [2], "")


def test_a_killed_worker_is_explained():
    with pytest.raises(HelixError, match="LOKY_MAX_CPU_COUNT"):
        spread(lambda _: os._exit(9), range(12), "")


def test_workers_end_with_a_killed_parent():
    script = """
import joblib, os, time
from experiments.measure.spreading import spread
joblib.cpu_count, parent = lambda: 2, os.getpid()
spread(lambda draw: draw or os.kill(parent, 9) or time.sleep(100), range(12), "")
"""
    # This returns only when every process has closed the pipes.
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, timeout=90).returncode == -9


def test_workers_leave_ctrl_c_to_the_parent_even_while_they_start():
    script = """
import joblib, multiprocessing, os, signal, threading, time
from experiments.measure.spreading import spread
def interrupt():
    while len(multiprocessing.active_children()) < 2:
        time.sleep(0.01)
    for _ in range(5):  # over the time that their imports take
        for worker in multiprocessing.active_children():
            os.kill(worker.pid, signal.SIGINT)
        time.sleep(0.05)
joblib.cpu_count = lambda: 2
threading.Thread(target=interrupt, daemon=True).start()
print(sum(spread(abs, range(12), "")))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, timeout=90)
    assert done.stdout == "66\n" and "Traceback" not in done.stderr
