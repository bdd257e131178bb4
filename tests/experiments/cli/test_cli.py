"""The commands as users type them, from training to the report."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from experiments.cli import main
from experiments.measure.settings import Settings
from experiments.publish import shipping, tables
from experiments.study import selection
from tests import ROOT
from transformer.data.corpus import CorpusSpec
from transformer.data.prepared import prepare
from transformer.training.run import Run, find_runs


def helix(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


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
    assert shipping.published_run().description in report


def test_the_docs_show_the_published_numbers():
    blocks = tables.tables(shipping.PUBLISHED)
    pages = [(ROOT / page).read_text() for page in tables.PAGES]
    assert [tables.filled(page, blocks) for page in pages] == pages
    assert all(block in "".join(pages) for block in blocks.values())


def test_a_run_is_published_and_measured_afresh(toy_run, monkeypatch):
    few = Settings(sentences=100, epoch_sentences=20, tsne_iterations=260, resamples=2, validation_sentences=16)
    monkeypatch.setattr(Settings, "for_preset", lambda _: few)
    published = Path(shutil.copytree(shipping.PUBLISHED, "experiments/published"))
    Path("docs").mkdir()
    for page in tables.PAGES:
        shutil.copy(ROOT / page, page)
    finished, unfinished = (find_runs(ROOT / "tests/data/runs_v1" / name)[0] for name in ("finished", "unfinished"))
    assert "not finished" in helix("publish", unfinished.folder, status=1).stderr
    helix("publish", finished.folder)
    assert sorted(path.name for path in (published / finished.name).iterdir()) == ["history.csv", "run.json"]
    assert finished.name in Path("docs/results.md").read_text()
    row = next(line for line in Path("README.md").read_text().splitlines() if line.startswith("| toy |"))
    assert f" --epochs {finished.config.training.epochs} " in row and f"--data {finished.corpus_name} " in row
    helix("publish", toy_run.folder, "--weights")
    for name in ("weights.npz", "scores.json", "measurements"):
        assert list(published.glob(f"*/{name}")) == [published / toy_run.name / name]
    assert Run.open(published / toy_run.name).weights_digest() == toy_run.weights_digest()
    assert toy_run.description in Path("README.md").read_text()

    monkeypatch.setattr(shipping, "PUBLISHED", published.resolve())
    assert "your own runs" in helix("reproduce", "--runs", toy_run.folder.parent, "--figure", "7").stderr
    fresh = helix("reproduce", "--data", "toy", "--out", "fresh", "--figure", "epochs")
    assert "Measured afresh" in fresh.stderr and "Every value agrees" in fresh.stderr
    again = helix("reproduce", "--data", "toy", "--out", "fresh", "--figure", "epochs")
    assert "afresh" not in again.stderr and "measured earlier" in again.stderr
    assert "recorded" in json.loads(Path("fresh/figures/epochs.json").read_text())["source"]
    assert "another corpus" in helix("reproduce", "--data", ROOT / "tests/data/prepared_v1", status=1).stderr


def test_a_runs_corpus_is_read_in_the_runs_direction(toy_run):
    Path("pairs.tsv").write_text("de\tfi\n" + "".join(f"haus {n}\ttalo {n}\n" for n in range(40)))
    reverse = prepare(CorpusSpec("pairs.tsv", ("fi", "de")))
    run = replace(toy_run, fingerprint=reverse.fingerprint, languages=reverse.languages)
    assert selection.corpus_of(run, CorpusSpec("pairs.tsv")).languages == ("fi", "de")


def test_make_passes_its_variables_on_as_text(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/helix").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "bin/helix").chmod(0o755)
    odd = 'my "data" $HOME `id` $(x) it\'s; 100%'
    command = ["make", "-s", f"VENV={tmp_path}", "-o", f"{tmp_path}/.installed", "reproduce", f"DATA={odd}", "OUT=o"]
    clean = {"PATH": "/usr/bin:/bin"}
    printed = subprocess.run(command, cwd=ROOT, env=clean, capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == ["reproduce", "--data", odd, "--out", "o"]
