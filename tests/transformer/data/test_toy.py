from collections import defaultdict

import numpy as np

from transformer.data.corpus import CorpusSpec
from transformer.data.prepared import prepare
from transformer.data.toy import toy_treebanks
from transformer.data.treebanks import WORD_CLASSES, word_classes


def test_toy_corpus_has_long_sentences_and_whole_tagged_words():
    toy = prepare(CorpusSpec("toy"))
    assert (toy.name, toy.fingerprint) == ("toy", "b892c9c53f53bacb")  # stored runs record the fingerprint
    sides = ((toy.train.source, toy.source_vocabulary), (toy.train.target, toy.target_vocabulary))
    for language, (sentences, vocabulary) in zip(toy.languages, sides, strict=True):
        assert (len(sentences), np.count_nonzero(sentences.lengths >= 80)) == (2000, 60)
        assert sentences.lengths.max() <= 100
        classes = word_classes(toy_treebanks()[language])
        assert {vocabulary[token] for token in np.unique(sentences.ids)} == {*classes, "[START]", "[END]"}
        assert set(classes.values()) == set(WORD_CLASSES)


def test_toy_languages_have_ambiguous_words_and_differ_in_order():
    for language, verb_first in (("alpha", True), ("beta", False)):
        tags = defaultdict(set)
        for sentence in toy_treebanks()[language]:
            relations = [word.relation for word in sentence]
            if "obj" in relations and "conj" not in relations:
                assert (relations.index("root") < relations.index("obj")) == verb_first
            for word in sentence:
                tags[word.form].add(word.tag)
        assert [found for found in tags.values() if len(found) > 1] == [{"NOUN", "VERB"}] * 5
