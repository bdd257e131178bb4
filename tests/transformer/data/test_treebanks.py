import pytest

from transformer.data.treebanks import TaggedWord, load_treebanks, word_classes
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


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, r"not a folder with \*.conllu"),
        ("", "holds no sentence"),
        ("<html>\n", "line 1: this is not CoNLL-U"),
        (SENTENCE + "5\tcut", "line 8: a word needs"),
        (line(1, "casa"), "line 1: '_' is not a universal tag"),
    ],
)
def test_bad_treebanks(tmp_path, content, message):
    if content is not None:
        (tmp_path / "pt_a.conllu").write_text(content, "utf-8")
    with pytest.raises(HelixError, match=message):
        load_treebanks(tmp_path, ("pt", "en"))
