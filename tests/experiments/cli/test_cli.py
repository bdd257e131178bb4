"""The commands as users type them, from training to the report."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from experiments import HelixError, load_study
from experiments.publish import shipping
from tests import ROOT
from tests.experiments.cli.running import helix

pytestmark = pytest.mark.usefixtures("elsewhere")


def test_help_errors_and_drawing_do_not_load_keras():
    script = """
import sys
from experiments.cli import main
def run(*arguments):
    try:
        main(arguments)
    except SystemExit as ended:
        return ended.code
assert run("--help") == 0 and run("train", "--combiner", "sum") == 1
assert not {"matplotlib", "sklearn", "scipy"} & set(sys.modules)
assert run("reproduce", "--figure", "7", "--figure", "5b") == 0
assert not {"keras", "tensorflow"} & set(sys.modules)
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert sorted(path.name[:6] for path in Path("build/figures").glob("*.png")) == ["fig05b", "fig07_"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train --preset huge", "no preset 'huge'. Choose from paper, small, toy"),
        ("reproduce --preset huge", "no preset 'huge'"),
        ("train --combiner sum", "Choose from add, weighted"),
        ("train --w -1", "w is -1.0"),
        ("train --w nan", "w is nan"),
        ("train --combiner add --w inf", "w is inf"),
        ("train --epochs 0", "epochs is 0"),
        ("train --max-steps -3", "max-steps is -3"),
        ("train --seed -1", "seed is -1"),
        ("train --data ./nowhere", "nowhere"),
        ("train --preset toy --runs file/runs", "Not a directory"),
        ("prepare --data uneven", "2 lines"),
        ("prepare --data empty", "no "),
        ("reproduce --runs nowhere", "no finished run in nowhere"),
        ("reproduce --figure 15", "no figure '15'"),
        ("measure empty", "no finished run in empty"),
        ("publish empty", "not a run"),
    ],
)
def test_bad_input_gets_its_cause(arguments, message):
    Path("file").touch()
    for folder, texts in (("uneven", ("um\ndois\n", "one\n")), ("empty", ("", ""))):
        Path(folder).mkdir()
        for language, text in zip(("pt", "en"), texts, strict=True):
            Path(folder, f"{language}.train").write_text(text)
    assert message in helix(*arguments.split(), status=1).stderr
    assert not Path("runs").exists()


def test_asking_for_a_missing_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr("transformer.runtime.on_gpu", lambda: False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "CUDA_VISIBLE_DEVICES hides" in helix("train", "--preset", "toy", "--device", "gpu", status=1).stderr
    assert not Path("runs").exists()


def test_train_and_prepare_print_their_folders(toy_run, toy_corpus):
    assert helix("prepare", "--preset", "toy").stdout == f"{toy_corpus.folder}\n"
    assert helix("train", "--preset", "toy", "--runs", toy_run.folder.parent).stdout == f"{toy_run.folder}\n"


def test_damaged_weights_are_named_before_any_work(toy_run):
    shutil.copytree(toy_run.folder, Path("runs") / toy_run.name)
    (Path("runs") / toy_run.name / "weights.npz").write_bytes(b"PK")
    for command in (["measure", "--runs", "runs"], ["reproduce", "--runs", "runs"], ["train", "--preset", "toy"]):
        assert "weights.npz is damaged" in helix(*command, status=1).stderr


def test_the_published_measurements_give_every_figure_and_the_report():
    result = helix("reproduce")
    assert (result.stdout, "published measurements" in result.stderr) == ("build/report.html\n", True)
    report = Path("build/report.html").read_text()
    for number in range(1, 15):
        (image, *_) = Path("build/figures").glob(f"fig{number:02}*.png")
        assert image.with_suffix(".pdf").stat().st_size and image.name in report
        assert "problem" not in json.loads(image.with_suffix(".json").read_text())["numbers"]
    assert shipping.published_run().description in report and len(report.encode()) < 15e6
    figures = {path.stem for path in Path("build/figures").glob("*.png")}
    claims = json.loads(Path("build/claims.json").read_text())
    assert {claim["figure"] for claim in claims if claim["verdict"] != "not measured"} <= figures


def test_one_figure_measures_only_its_parts(toy_run):
    helix("reproduce", "--runs", toy_run.folder, "--figure", "6")
    measured = load_study(toy_run.folder).lead_measurements
    assert list(measured.parts) == ["positions"]
    replace(measured, weights_digest="another").write(Path("build/measurements") / toy_run.name)
    with pytest.raises(HelixError, match="other weights"):
        load_study(toy_run.folder)


def test_make_passes_its_variables_on_as_text(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/helix").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "bin/helix").chmod(0o755)
    odd = 'my "data" $HOME `id` $(x) it\'s; 100%'
    command = ["make", "-s", f"VENV={tmp_path}", "-o", f"{tmp_path}/.installed", "reproduce", f"DATA={odd}", "OUT=o"]
    clean = {"PATH": "/usr/bin:/bin"}
    printed = subprocess.run(command, cwd=ROOT, env=clean, capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == ["reproduce", "--data", odd, "--out", "o"]
