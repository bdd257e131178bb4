import pytest

from transformer.data.treebanks import NO_TAG, TaggedWord, load_treebanks, word_classes
from transformer.errors import HelixError


def line(number, form, tag="_", relation="_"):
    return f"{number}\t{form}\t_\t{tag}\t_\t_\t_\t{relation}\t_\t_\n"


SENTENCE = (
    "# text = Saiu do país\n"
    + line(1, "Saiu", "VERB", "root")
    + line("2-3", "do")
    + line(2, "de", "ADP", "case")
    + line(3, "o", "DET", "det")
    + line("3.1", "elided")
    + line(4, "país", "NOUN", "obl")
)
WORDS = [TaggedWord("Saiu", "VERB", "root"), TaggedWord("do", "ADP", "case"), TaggedWord("país", "NOUN", "obl")]


def test_every_file_of_a_language_is_read_with_its_surface_forms(tmp_path, capsys):
    (tmp_path / "pt_a.conllu").write_text(f"{SENTENCE}\n{SENTENCE}\n", "utf-8")
    (tmp_path / "PT_b.CONLLU").write_text(SENTENCE.rstrip(), "utf-8-sig", newline="\r\n")
    (tmp_path / "enm_a.conllu").write_text(SENTENCE, "utf-8")
    assert load_treebanks(tmp_path, ("pt-BR", "en")) == {"pt-BR": [WORDS] * 3}
    assert "No treebank for en" in capsys.readouterr().err


def test_a_word_takes_the_class_of_its_commonest_tag():
    tagged = ["País NOUN", "pais NOUN", "pais VERB", "é AUX", "Rio PROPN", "bom ADJ", "não ADV", "a VERB", "a ADP"]
    classes = word_classes([[TaggedWord(*word.split(), "dep") for word in tagged]])
    assert classes == {
        "pais": "noun",
        "e": "verb",
        "rio": "noun",
        "bom": "adjective",
        "nao": "adjuvant",
        "a": "adjuvant",
    }


def test_words_that_differ_by_a_mark_are_two_words_to_the_unicode_tokenizer():
    sentence = [TaggedWord("É", "AUX", "cop"), TaggedWord("e", "CCONJ", "cc"), TaggedWord("किताब", "NOUN", "obj")]
    assert word_classes([sentence], "unicode") == {"é": "verb", "e": "adjuvant", "किताब": "noun"}


def test_a_word_without_a_tag_stays_in_its_sentence_and_has_no_vote(tmp_path):
    untagged = line(1, "País") + line(2, "país") + line(3, "novo")
    (tmp_path / "pt_a.conllu").write_text(f"{untagged}\n{SENTENCE}", "utf-8")
    treebank = load_treebanks(tmp_path, ["pt"])["pt"]
    assert [word.tag for word in treebank[0]] == [NO_TAG] * 3
    assert word_classes(treebank) == {"saiu": "verb", "do": "adjuvant", "pais": "noun"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, r"not a folder with \*.conllu"),
        ("", "holds no sentence"),
        ("<html>\n", "line 1: this is not CoNLL-U"),
        (SENTENCE + "5\tcut", "line 8: a word needs"),
        (line(1, "casa"), "no word with a universal tag"),
        (line(1, "casa", "NN"), "line 1: 'NN' is not a universal tag"),
    ],
)
def test_bad_treebanks(tmp_path, content, message):
    if content is not None:
        (tmp_path / "pt_a.conllu").write_text(content, "utf-8")
    with pytest.raises(HelixError, match=message):
        load_treebanks(tmp_path, ("pt", "en"))
