import pytest

from transformer.data import tokenizer
from transformer.data.sentences import END, RESERVED, START, UNK
from transformer.data.treebanks import normalise

VOCABULARY = [*RESERVED, "nao", "e", "ativo", "##s", "?", "[", "]", "end"]


@pytest.fixture(scope="module")
def wordpiece():
    return tokenizer.Tokenizer(VOCABULARY)


def test_sentences_keep_their_ids_across_chunks(wordpiece, monkeypatch):
    monkeypatch.setattr(tokenizer, "_CHUNK", 2)
    sentences = wordpiece.encode(["NÃO é\u2028ativos?", "", "[END]", "🙂", "e\u0301"])
    expected = [[4, 5, 6, 7, 8], [], [9, 11, 10], [UNK], [5]]
    assert [ids.tolist() for ids in sentences] == [[START, *ids, END] for ids in expected]
    assert wordpiece.decode(sentences[0]) == "nao e ativos ?"
    assert len(wordpiece.encode([])) == 0


def test_gold_forms_are_spelt_as_the_tokenizer_spells_them():
    forms = ["Coração", "Straße", "ﬁm", "İstanbul", "ΟΔΟΣ", "Ёлка", "1º"]
    vocabulary = [*RESERVED, *map(normalise, forms)]
    assert tokenizer.Tokenizer(vocabulary).encode([" ".join(forms)]).ids.tolist() == [START, *range(4, 11), END]


def test_frequent_words_are_learned_whole_in_any_order():
    sentences = ["Maçã verde"] * 20 + ["verdade"]
    vocabulary = tokenizer.learn_vocabulary(sentences)
    assert vocabulary == tokenizer.learn_vocabulary(sentences[::-1])
    assert vocabulary[:4] == list(RESERVED)
    assert {"maca", "verde", "verdade"} & set(vocabulary) == {"maca", "verde"}
