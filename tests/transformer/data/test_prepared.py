import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests import DATA
from transformer import storage
from transformer.data import vocabularies
from transformer.data.corpus import CorpusSpec
from transformer.data.prepared import Prepared, prepare
from transformer.data.tokenizer import Tokenizer
from transformer.errors import HelixError

STORED = DATA / "prepared_v1"


@pytest.fixture
def spec(tmp_path, monkeypatch):
    monkeypatch.setenv("HELIX_CACHE", str(tmp_path / "cache"))
    rows = [f"casa {n}\thouse number {n}\n" for n in range(40)]
    (tmp_path / "homes.tsv").write_text("".join(["pt\ten\n", *rows, f"{'casa ' * 127}\tbig house\n"]))
    return CorpusSpec(str(tmp_path / "homes.tsv"))


def test_ids_spell_the_text_and_long_pairs_are_reported(spec, capsys):
    corpus = prepare(spec)
    assert (corpus.name, corpus.languages, corpus.train.source.lengths.max()) == ("homes", ("pt", "en"), 129)
    assert "which training cuts there: 1." in capsys.readouterr().err
    decode = Tokenizer(corpus.target_vocabulary, corpus.tokenizer).decode
    assert [decode(ids) for ids in corpus.validation.target] == [target for _, target in corpus.texts("validation")]


def test_text_that_the_tokenizer_cannot_split_is_reported(spec, capsys):
    Path(spec.data).write_text("pt\ten\n" + "".join(f"{'casa' * (101 + n)}\thouse {n}\n" for n in range(9)))
    prepare(spec)
    assert "33% of the pt tokens are [UNK]" in capsys.readouterr().err


def test_a_cached_corpus_opens_without_tensorflow(spec):
    script = (
        "import sys; from transformer.data.corpus import CorpusSpec; from transformer.data.prepared import prepare;"
        "print(prepare(CorpusSpec(sys.argv[1])).fingerprint, 'tensorflow' in sys.modules)"
    )
    fingerprint = prepare(spec).fingerprint
    assert subprocess.check_output([sys.executable, "-c", script, spec.data], text=True) == f"{fingerprint} False\n"


def test_the_cache_follows_the_file_and_mends_itself(spec, monkeypatch):
    first = prepare(spec)
    with monkeypatch.context() as patch:
        patch.setattr(vocabularies, "learn_vocabulary", lambda *_: pytest.fail("learned again"))
        assert prepare(CorpusSpec(spec.data, ("en", "pt"))).source_vocabulary == first.target_vocabulary
        (first.folder / "ids.npz").write_bytes(b"damaged")
        assert prepare(spec).train.source.ids.tolist() == first.train.source.ids.tolist()
    path = Path(spec.data)
    path.write_text(path.read_text().replace("casa 7", "casa 8"))
    assert prepare(spec).fingerprint != first.fingerprint


def test_a_cache_that_cannot_be_written_is_explained(spec, monkeypatch):
    monkeypatch.setenv("HELIX_CACHE", spec.data)
    with pytest.raises(HelixError, match="HELIX_CACHE moves the cache"):
        prepare(spec)


def test_format_version_1_opens():
    stored = prepare(CorpusSpec(str(STORED)))
    assert (stored.name, stored.languages) == ("example", ("alpha", "beta"))
    assert [len(pairs) for pairs in (stored.train, stored.validation, stored.test)] == [18, 1, 1]
    pieces = [stored.target_vocabulary[token] for token in stored.test.target[0]]
    assert " ".join(pieces).replace(" ##", "") == f"[START] {stored.texts('test')[0][1]} [END]"
    with pytest.raises(HelixError, match="already prepared, alpha to beta"):
        prepare(CorpusSpec(str(STORED), ("beta", "alpha")))


def test_format_version_2_opens_and_is_what_its_text_gives():
    stored, fresh = (
        prepare(CorpusSpec(str(DATA / "prepared_v2"))),
        prepare(CorpusSpec(str(DATA / "own_corpus/pairs.tsv"))),
    )
    assert (stored.fingerprint, stored.tokenizer) == (fresh.fingerprint, "unicode")
    assert stored.source_vocabulary == fresh.source_vocabulary
    assert stored.train.source.ids.tolist() == fresh.train.source.ids.tolist()
    with pytest.raises(HelixError, match="format version 2"):
        storage.read_record(fresh.folder / "prepared.json", "prepared corpus", 1, "")


def test_trust_is_not_remembered(spec):
    Path(spec.data).write_text("pt\ten\n" + "".join(f"{n}\thouse {n}\n" for n in range(9)))
    trusted = prepare(replace(spec, trust_alignment=True))
    with pytest.raises(HelixError, match="ids"):
        prepare(spec)
    assert prepare(spec, [trusted.fingerprint]).folder == trusted.folder


def test_a_newer_format_is_refused_by_name(tmp_path):
    record = json.loads((STORED / "prepared.json").read_bytes())
    (tmp_path / "prepared.json").write_text(json.dumps(record | {"format_version": 3}))
    with pytest.raises(HelixError, match="prepared corpus format version 3"):
        prepare(CorpusSpec(str(tmp_path)))


@pytest.mark.parametrize("name", ["prepared.json", "ids.npz", "source_vocabulary.txt", "test.tsv"])
def test_a_damaged_file_is_named(tmp_path, name):
    path = shutil.copytree(STORED, tmp_path / "copy") / name
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(HelixError, match=f"{name} is .*damaged"):
        Prepared.open(path.parent)
