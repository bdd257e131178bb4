"""A run from before the Unicode tokenizer and the split by source, with its text and an empty cache.

Release 0.1.0 wrote own_corpus/runs_v1, and stopped it after its first epoch. Never make it again.
"""

import shutil
from dataclasses import replace

import pytest
from click.testing import CliRunner

from experiments.cli import main
from experiments.study.presets import PRESETS
from experiments.study.selection import choose_run, corpus_of, study_of
from tests import DATA
from tests.transformer.data.corpora import natural, save, side, ted_folder
from transformer.data.corpus import EDITIONS, CorpusSpec, read_corpus
from transformer.data.prepared import matching_fingerprint, prepare
from transformer.errors import HelixError
from transformer.training.run import find_runs

SPEC = CorpusSpec(str(DATA / "own_corpus/pairs.tsv"))


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HELIX_CACHE", str(tmp_path / "cache"))


def test_train_takes_the_run_to_the_loss_that_its_own_release_reached_and_its_files_select_it(tmp_path, monkeypatch):
    runs = shutil.copytree(DATA / "own_corpus/runs_v1", tmp_path / "runs")
    (run,) = find_runs(runs)
    monkeypatch.setitem(PRESETS, "toy", run.config)
    result = CliRunner().invoke(main, ["train", "--preset", "toy", "--data", SPEC.data, "--runs", str(runs)])
    (finished,) = find_runs(runs)
    assert (result.stdout.strip(), finished.tokenizer) == (str(run.folder), "tutorial")
    assert finished.history()[-1]["validation_loss"] == pytest.approx(3.926182817, abs=1e-4)

    prepared = corpus_of(finished, SPEC)
    assert (prepared.fingerprint, prepared.tokenizer) == ("e2120c4bad8624b2", "tutorial")
    assert (prepared.source_vocabulary, prepared.target_vocabulary) == run.vocabularies()
    assert prepare(SPEC).fingerprint != prepared.fingerprint

    other = find_runs(shutil.copytree(DATA / "runs_v1/finished", runs, dirs_exist_ok=True))[0]
    assert choose_run(runs, spec=SPEC).folder == run.folder
    assert choose_run(runs, spec=CorpusSpec(str(DATA / "prepared_v1"))).folder == other.folder != run.folder


def test_files_select_a_run_that_was_trained_in_the_other_direction(tmp_path):
    (old,) = find_runs(DATA / "runs_v1/finished")
    back = read_corpus(replace(SPEC, languages=("en", "pt")), EDITIONS[-1])
    run = replace(old, fingerprint=back.fingerprint, languages=back.languages)
    assert study_of([old, run], tmp_path, None, SPEC).lead is run
    assert not (tmp_path / "cache/prepared-v1").exists()


def test_a_corpus_that_is_now_refused_opens_for_its_run(tmp_path):
    for name, pairs in (("train", natural(200)), ("valid", natural(9))):
        save(tmp_path / f"mine/pt.{name}", side(pairs[1:], 0))
        save(tmp_path / f"mine/en.{name}", side(pairs[:-1], 1))
    spec = CorpusSpec(str(tmp_path / "mine"))
    with pytest.raises(HelixError, match="out of line"):
        prepare(spec, ["another"])
    old = read_corpus(CorpusSpec(spec.data, trust_alignment=True), EDITIONS[-1])
    prepared = prepare(spec, [old.fingerprint])
    assert [len(pairs) for pairs in (prepared.train, prepared.validation, prepared.test)] == [181, 9, 9]


@pytest.mark.parametrize("names", [["test.en"], ["test.pt", "test.en"], ["pt.test.gz"]])
def test_files_that_its_release_ignored_dont_change_a_runs_corpus(tmp_path, names):
    spec = CorpusSpec(ted_folder(tmp_path / "mine"))
    for path in (tmp_path / "mine").glob("*.test"):
        path.unlink()
    old = read_corpus(spec, EDITIONS[-1]).fingerprint
    for name in names:
        save(tmp_path / "mine" / name, "a translation\n")
    assert matching_fingerprint(spec, [old]) == old
