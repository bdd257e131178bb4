"""TED is known by its sentences. A small corpus stands in for it here, since TED can't be shipped."""

import pytest

from experiments.publish.shipping import published_run
from tests.transformer.data.corpora import PAIRS, save, ted_folder
from transformer.data import vocabularies
from transformer.data.corpus import CorpusSpec, read_corpus
from transformer.data.prepared import prepare
from transformer.data.tokenizer import learn_vocabulary
from transformer.errors import HelixError
from transformer.storage import digest

SIDES = [sorted(pair[side] for pair in PAIRS[:-4]) for side in (0, 1)]


@pytest.fixture(scope="module")
def learned():
    return [learn_vocabulary(sentences) for sentences in SIDES]


@pytest.fixture
def ted(tmp_path, monkeypatch, learned):
    monkeypatch.setenv("HELIX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(vocabularies, "_TED", {digest(a): digest(b) for a, b in zip(SIDES, learned, strict=True)})
    for name, tokens in zip(("source", "target"), learned, strict=True):
        save(tmp_path / f"run/{name}_vocabulary.txt", "\n".join(tokens))
    return ted_folder(tmp_path / "talks")


def test_the_vocabularies_that_ship_are_those_that_learning_must_give():
    source, target = published_run().vocabularies()
    assert (len(source), len(target)) == (7765, 7010)
    assert vocabularies.is_ted_vocabulary(source) and vocabularies.is_ted_vocabulary(target)


def test_only_ted_keeps_the_tutorials_tokenizer(ted, tmp_path):
    specs = CorpusSpec(ted), CorpusSpec(ted, ("en", "pt")), CorpusSpec(ted_folder(tmp_path / "other", PAIRS[1:]))
    assert [read_corpus(spec).tokenizer for spec in specs] == ["tutorial", "tutorial", "unicode"]


def test_shipped_vocabularies_spare_learning_in_either_direction(ted, learned, tmp_path, monkeypatch):
    monkeypatch.setattr(vocabularies, "learn_vocabulary", lambda *_: pytest.fail("learned"))
    back = prepare(CorpusSpec(ted, ("en", "pt")), shipped=tmp_path)
    assert [back.target_vocabulary, back.source_vocabulary] == learned


def test_a_changed_vocabulary_is_learned_again_and_learning_is_checked(ted, learned, tmp_path, monkeypatch):
    save(tmp_path / "run/source_vocabulary.txt", "\n".join(learned[0][::-1]))
    with monkeypatch.context() as patch:
        patch.setattr(vocabularies, "learn_vocabulary", lambda *_: learned[0][:-1])
        with pytest.raises(HelixError, match="not the tutorial's"):
            prepare(CorpusSpec(ted), shipped=tmp_path)
    assert prepare(CorpusSpec(ted), shipped=tmp_path).source_vocabulary == learned[0]
