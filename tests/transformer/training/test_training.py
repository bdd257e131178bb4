"""A run describes itself, and nothing that happens to it loses work."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np
import pytest

from experiments.study.presets import preset_config
from transformer import storage
from transformer.config import ModelConfig, RunConfig, TrainingConfig
from transformer.errors import HelixError
from transformer.fast.optimizer import WarmUp, make_optimizer
from transformer.training import trainer
from transformer.training.checkpoints import Checkpoints
from transformer.training.launch import run_folder, train
from transformer.training.run import COLUMNS, Run
from transformer.training.steps import Steps

CONFIG = RunConfig(
    "toy",
    model=ModelConfig(layers=1, d_model=16, heads=2, key_dim=16, dff=16),
    training=TrainingConfig(epochs=2, batch_size=64, warmup_steps=20, peak_rate=0.01),
)
SCRIPT = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
from transformer import runtime
runtime.start()
from transformer.training import trainer
from transformer.config import *
from transformer.data.prepared import Prepared
from transformer.training.launch import train
trainer.CHECKPOINT_SECONDS = float(sys.argv[3])
train({CONFIG!r}, Prepared.open(sys.argv[1]), sys.argv[2], lambda step, steps: print(step, flush=True))
"""


@pytest.fixture(scope="module")
def left_alone(toy_corpus, tmp_path_factory):
    return train(CONFIG, toy_corpus, tmp_path_factory.mktemp("alone"))


def assert_same(run, other):
    """Bit for bit: the losses, the float32 weights, the optimizer and the dropout states."""
    assert [row | {"seconds": 0} for row in run.history()] == [row | {"seconds": 0} for row in other.history()]
    (_, ours, _), (_, theirs, _) = Checkpoints(run.folder).load(), Checkpoints(other.folder).load()
    assert ours.keys() == theirs.keys()
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)
    assert run.weights_digest() == other.weights_digest()


def test_a_run_describes_itself_and_learns(toy_run, toy_corpus):
    run, history = Run.open(toy_run.folder), toy_run.history()
    assert (run.config, run.fingerprint, run.finished) == (preset_config("toy"), toy_corpus.fingerprint, True)
    assert run.vocabularies() == (toy_corpus.source_vocabulary, toy_corpus.target_vocabulary)
    assert run.epochs_kept() == list(range(run.config.training.epochs + 1))
    assert run.environments[0]["versions"]["keras"] == keras.__version__
    assert run.environments[0]["device"].startswith(("CPU", "GPU"))
    assert tuple(history[0]) == COLUMNS
    assert history[-1]["validation_loss"] < 0.7 * history[0]["validation_loss"]
    assert {array.dtype for array in run.weights().values()} == {np.dtype(np.float16)}


def test_a_finished_run_is_left_as_it_is(left_alone, toy_corpus, capsys):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in left_alone.folder.rglob("*")}

    before = stamps()
    assert train(CONFIG, toy_corpus, left_alone.folder.parent) == left_alone
    assert stamps() == before
    assert "finished already" in capsys.readouterr().err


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
        patch.setattr(trainer, "CHECKPOINT_SECONDS", -1)
        train(CONFIG, toy_corpus, tmp_path, lambda step, _: step == 5 and patch.setattr(os, "fsync", full))
    newest, before = Checkpoints(run_folder(CONFIG, toy_corpus, tmp_path)).paths()
    content = bytearray(newest.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 400] = bytes([7] * 400)
    newest.write_bytes(content)
    assert_same(train(CONFIG, toy_corpus, tmp_path), left_alone)
    assert f"is damaged. Falling back to the one before, {before.name}" in capsys.readouterr().err


def test_with_every_checkpoint_damaged_nothing_is_touched(left_alone, tmp_path):
    checkpoints = Checkpoints(Path(shutil.copytree(left_alone.folder, tmp_path / "run")))
    (only,) = checkpoints.paths()
    only.write_bytes(only.read_bytes()[:999])
    with pytest.raises(HelixError, match=r"Every checkpoint .* is damaged"):
        checkpoints.load()
    assert checkpoints.paths() == [only]


def test_no_flipped_bit_in_a_header_changes_an_array(tmp_path):
    path, array = tmp_path / "arrays.npz", np.arange(3000.0)
    storage.write_arrays(path, {"a": array})
    whole = path.read_bytes()
    for place in (*range(140), *range(-80, 0)):  # the zip's header, the array's, and the zip's directory
        for bit in range(8):
            content = bytearray(whole)
            content[place] ^= 1 << bit
            path.write_bytes(content)
            with suppress(HelixError):
                assert all(np.array_equal(found, array) for found in storage.read_arrays(path, "").values())


@pytest.mark.parametrize("lost", ["checkpoints are", "run.json is"])
def test_a_run_that_lost_its_checkpoints_is_not_trained_over(lost, left_alone, toy_corpus, tmp_path):
    folder = Path(shutil.copytree(left_alone.folder, run_folder(CONFIG, toy_corpus, tmp_path)))
    shutil.rmtree(folder / "checkpoints")
    replace(left_alone, folder=folder, finished=False).save_record()
    (folder / ("run.json" if "run.json" in lost else "weights.npz")).unlink()
    with pytest.raises(HelixError, match=f"{lost} missing"):
        train(CONFIG, toy_corpus, tmp_path)
    assert (folder / "history.csv").read_text() == (left_alone.folder / "history.csv").read_text()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("combiner", "message"), [("weighted", "overflows"), ("add", "takes no w")])
def test_a_w_that_cannot_be_used_is_refused(combiner, message, toy_corpus, tmp_path):
    with pytest.raises(HelixError, match=message):
        train(replace(CONFIG, model=replace(CONFIG.model, combiner=combiner, w=1e39)), toy_corpus, tmp_path)


@pytest.mark.parametrize("what", ["The loss", "A weight"])
def test_divergence_stops_the_run_and_keeps_the_last_good_checkpoint(what, toy_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", -1)
    losses = iter([1, 1, np.nan if what == "The loss" else 1])
    monkeypatch.setattr(Steps, "train", lambda self, batch: np.array([next(losses), 0, 1]))
    doomed = trainer.Trainer(CONFIG, toy_corpus, tmp_path)
    bias = doomed.model.output_.bias
    with pytest.raises(HelixError, match=rf"{what} .* is not finite.*step-0+2\.npz"):
        doomed.finish(lambda step, _: step == 3 and bias.assign(bias * np.nan))
    assert all(np.isfinite(array).all() for array in Checkpoints(tmp_path).load()[1].values())
    assert not Run.open(tmp_path).finished


def test_float16_trains_like_float32_and_ends_at_max_steps(left_alone, toy_corpus, tmp_path):
    first = left_alone.history()[0]
    training = replace(CONFIG.training, precision="mixed_float16", max_steps=first["step"] + 1)
    history = train(replace(CONFIG, training=training), toy_corpus, tmp_path).history()
    assert [row["step"] for row in history] == [first["step"], first["step"] + 1]
    assert history[0]["validation_loss"] == pytest.approx(first["validation_loss"], abs=0.03)
    assert keras.config.dtype_policy().name == "float32"


def test_the_rate_is_the_tutorials():
    config = TrainingConfig()
    rate = WarmUp(config.peak_rate, config.warmup_steps)
    assert float(rate(0)) == 0
    for step in (1, 3999, 4000, 16200):
        assert float(rate(step)) == pytest.approx(128**-0.5 * min(step**-0.5, step * 4000**-1.5), rel=1e-5)


def test_the_fused_adam_is_kerass():
    stock = keras.optimizers.Adam(WarmUp(0.01, 20), beta_1=0.9, beta_2=0.98, epsilon=1e-9)
    gradients = np.random.default_rng(0).normal(size=(6, 5)).astype(np.float32) * np.logspace(0, -9, 5, dtype="f")
    results = []
    for optimizer in (stock, make_optimizer(CONFIG.training)):
        weight = keras.Variable(np.zeros(5, np.float32))
        for gradient in gradients:
            optimizer.apply([keras.ops.convert_to_tensor(gradient)], [weight])
        results.append(weight.numpy())
    np.testing.assert_allclose(*results, rtol=1e-4)


@pytest.mark.parametrize("name", ["run.json", "history.csv", "weights.npz", "source_vocabulary.txt"])
@pytest.mark.parametrize("damage", ["missing", "cut", "binary"])
def test_a_missing_or_damaged_file_is_named(left_alone, tmp_path, name, damage):
    path = Path(shutil.copytree(left_alone.folder, tmp_path / "run")) / name
    content = path.read_bytes()
    path.unlink()
    if damage != "missing":
        path.write_bytes(content[: len(content) // 2] if damage == "cut" else b"\xff\xfe\x00")
    with pytest.raises(HelixError, match=name):
        run = Run.open(path.parent)
        run.history(), run.load_model()


def test_a_history_saved_from_a_spreadsheet_reads_the_same(left_alone, tmp_path):
    path = Path(shutil.copytree(left_alone.folder, tmp_path / "run")) / "history.csv"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert Run.open(path.parent).history() == left_alone.history()


def test_a_newer_format_is_refused_by_name(left_alone, tmp_path):
    record = json.loads((left_alone.folder / "run.json").read_text())
    storage.write_text(tmp_path / "run.json", json.dumps(record | {"format_version": 99}))
    with pytest.raises(HelixError, match="run format version 99"):
        Run.open(tmp_path)
