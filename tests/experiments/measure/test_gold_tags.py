"""Gold tags reach the words of a run, however its tokenizer spells them."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from experiments.analysis.resampling import resample
from experiments.measure.parts import syntax
from experiments.measure.settings import Settings
from experiments.measure.subject import Subject
from tests.planted_run import TAGS, WORDS, PlantedRun, corpus
from transformer.data.treebanks import NO_TAG, WORD_CLASSES, TaggedWord, word_class


@pytest.mark.parametrize(("tokenizer", "ending"), [("tutorial", "ao"), ("unicode", "ão")])
def test_words_with_marks_get_their_classes(tokenizer, ending):
    treebank = [[TaggedWord(f"{word}ÃO", tag, "dep") for word, tag in zip(WORDS, TAGS, strict=True)]]
    prepared = replace(corpus(words=[word + ending for word in WORDS]), tokenizer=tokenizer)
    words = Subject(PlantedRun(), prepared, {"xx": treebank}, Settings(sentences=150), []).words["encoder"]
    found = {form: WORD_CLASSES[index] for form, index in zip(words.forms, words.classes, strict=True) if index >= 0}
    assert found == {word + ending: word_class(tag) for word, tag in zip(WORDS, TAGS, strict=True)}


@pytest.mark.parametrize("field", ["tag", "relation"])
def test_the_syntax_probe_leaves_out_untagged_words(field):
    kinds, sentences = np.tile(np.arange(3), 60), np.repeat(np.arange(60), 3)
    words = [TaggedWord("run", name, name) for name in np.array(["NOUN", "VERB", NO_TAG])[kinds]]
    deltas = dict.fromkeys(("trained", "untrained"), np.eye(3)[kinds])
    subject = SimpleNamespace(draws=lambda count: resample(count, 5, 0))
    assert syntax._probed(subject, syntax._Table(words, np.full(180, 7), sentences, deltas), field).words == 40
