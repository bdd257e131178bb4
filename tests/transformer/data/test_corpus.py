import pytest

from tests.transformer.data.corpora import PAIRS, aligned, all_pairs, save, side, ted_folder
from transformer.data.corpus import CorpusSpec, read_corpus
from transformer.errors import HelixError


def test_order_of_the_pairs_changes_nothing(tmp_path):
    first = read_corpus(CorpusSpec(ted_folder(tmp_path / "a")))
    second = read_corpus(CorpusSpec(ted_folder(tmp_path / "b", PAIRS[-5::-1] + PAIRS[-4:])))
    assert first.splits == second.splits
    assert sorted(first.splits["validation"]) == PAIRS[-4:-2]
    assert first.fingerprint == second.fingerprint != read_corpus(CorpusSpec("toy")).fingerprint


def test_languages_reverse_a_folder(tmp_path):
    forward, back = (read_corpus(CorpusSpec(ted_folder(tmp_path), order)) for order in (None, ("en", "pt")))
    assert (forward.languages, back.languages) == (("pt", "en"), ("en", "pt"))
    assert back.splits["train"] == [(target, source) for source, target in forward.splits["train"]]
    assert back.fingerprint != forward.fingerprint


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": "pairs.tsv"}, "--data pairs.tsv is not a file"),
        ({"data": "ted/missing"}, "--data ted/missing is not a file"),
        ({"data": "huggingface:pairs"}, "is not a file"),
        ({"data": "ted", "languages": ("de", "en")}, r"has no de\.train"),
        ({"data": "ted", "languages": ("en", "en")}, "--languages takes two different"),
        ({"data": "ted", "languages": ("pt", "a/b")}, "--languages takes short names"),
        ({"data": "ted", "columns": ("pt", "en")}, "--columns is for"),
        ({"data": "ted", "target_data": "ted/en.dev"}, "--target-data needs"),
        ({"data": "ted/pt.dev", "target_data": "en.dev"}, "--target-data en.dev is not a file"),
        ({"data": "ted/pt.dev", "target_data": "ted/pt.dev"}, "are both"),
        ({"data": "ted"}, r"has no en\.test"),
        ({"data": "other"}, "--languages de,fr"),
    ],
)
def test_bad_options(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    ted_folder(tmp_path / "ted")
    (tmp_path / "ted/en.test").unlink()
    for language in ("de", "fr"):
        save(tmp_path / f"other/{language}.train", "a\n")
    with pytest.raises(HelixError, match=message):
        read_corpus(CorpusSpec(**options))


def test_moses_escapes_are_the_marks_that_they_stand_for(tmp_path):
    escaped = [(a.replace('"', "&quot;"), b.replace('"', "&quot;") + " &amp; &#91;&copy;") for a, b in PAIRS]
    corpus = read_corpus(aligned(tmp_path, side(escaped, 0), side(escaped, 1)))
    assert all_pairs(corpus) == sorted((a, f"{b} & [&copy;") for a, b in PAIRS)


def test_the_toy_corpus_keeps_its_fingerprint_and_tokenizer():
    corpus = read_corpus(CorpusSpec("toy"))
    assert (corpus.fingerprint, corpus.tokenizer) == ("b892c9c53f53bacb", "tutorial")
