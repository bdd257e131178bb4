"""Nothing that happens to a run loses work."""

import errno
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import keras
import numpy as np
import pytest

from tests.transformer.training.conftest import CONFIG, assert_same
from transformer import runtime
from transformer.errors import HelixError
from transformer.training import recorder
from transformer.training.checkpoints import Checkpoints
from transformer.training.launch import run_folder, train
from transformer.training.loop import train_to_end
from transformer.training.run import Run
from transformer.training.state import TrainingState
from transformer.training.steps import Steps

SCRIPT = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
from transformer import runtime
runtime.start()
from transformer.training import recorder
from transformer.config import *
from transformer.data.prepared import Prepared
from transformer.training.launch import train
recorder.CHECKPOINT_SECONDS = float(sys.argv[3])
train({CONFIG!r}, Prepared.open(sys.argv[1]), sys.argv[2], lambda step, steps: print(step, flush=True))
"""


def test_a_killed_run_ends_like_one_left_alone(left_alone, toy_corpus, tmp_path):
    checkpoints = Checkpoints(run_folder(CONFIG, toy_corpus, tmp_path))
    # Under SIGKILL every step is saved, so that the kill is likely to land inside a save.
    for number, at, seconds in ((signal.SIGTERM, 5, 300), (signal.SIGKILL, 31, 0), (signal.SIGINT, 40, 300)):
        command = [sys.executable, "-c", SCRIPT, toy_corpus.folder, tmp_path, str(seconds)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            steps = map(int, process.stdout)
            assert next(step for step in steps if step >= at)
            process.send_signal(signal.SIGSTOP)
            with pytest.raises(HelixError, match="Another process is training"):
                train(CONFIG, toy_corpus, tmp_path)
            process.send_signal(signal.SIGCONT)
            time.sleep(0.01)
            process.send_signal(number)
            last = max(steps, default=at)
            assert process.wait() == -number, process.stderr.read()
        assert last - (number == signal.SIGKILL) <= checkpoints.load()[2].step <= last
    run = train(CONFIG, toy_corpus, tmp_path)
    assert_same(run, left_alone)
    assert not list(run.folder.rglob("*.partial"))


def test_a_full_disk_and_a_damaged_checkpoint_fall_back(left_alone, toy_corpus, tmp_path, monkeypatch, capsys):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(HelixError, match=r"disk is full.*falls back.*step-0+4\.npz"):
        patch.setattr(recorder, "CHECKPOINT_SECONDS", -1)
        train(CONFIG, toy_corpus, tmp_path, lambda step, _: step == 5 and patch.setattr(os, "fsync", full))
    newest, before = Checkpoints(run_folder(CONFIG, toy_corpus, tmp_path)).paths()
    content = bytearray(newest.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 400] = bytes([7] * 400)
    newest.write_bytes(content)
    assert_same(train(CONFIG, toy_corpus, tmp_path), left_alone)
    assert before.name in capsys.readouterr().err
    assert newest.with_suffix(".damaged").read_bytes() == content


@pytest.mark.parametrize("what", ["The loss", "A weight"])
def test_divergence_stops_the_run_and_keeps_the_last_good_checkpoint(what, toy_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "CHECKPOINT_SECONDS", -1)
    losses = iter([1, 1, np.nan if what == "The loss" else 1])
    monkeypatch.setattr(Steps, "train", lambda self, batches: np.array([[next(losses), 0, 1]]))
    doomed = TrainingState(CONFIG, toy_corpus)
    bias = doomed.model.output_.bias
    with pytest.raises(HelixError, match=rf"{what} .* is not finite.*step-0+2\.npz"):
        train_to_end(doomed, tmp_path, lambda step, _: step == 3 and bias.assign(bias * np.nan))
    assert all(np.isfinite(array).all() for array in Checkpoints(tmp_path).load()[1].values())
    assert not Run.open(tmp_path).finished


@pytest.mark.parametrize("precision", ["mixed_float16", "mixed_bfloat16"])
def test_16_bits_train_like_float32_and_end_at_max_steps(
    precision, left_alone, toy_corpus, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(runtime, "native_precisions", lambda: ["float32", "mixed_float16"])
    first = left_alone.history()[0]
    training = replace(CONFIG.training, precision=precision, max_steps=first["step"] + 1)
    history = train(replace(CONFIG, training=training), toy_corpus, tmp_path).history()
    assert [row["step"] for row in history] == [first["step"], first["step"] + 1]
    assert history[0]["validation_loss"] == pytest.approx(first["validation_loss"], abs=0.03)
    assert keras.config.dtype_policy().name == "float32"
    assert ("no instructions for bfloat16" in capsys.readouterr().err) == (precision == "mixed_bfloat16")
