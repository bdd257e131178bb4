import unicodedata

import pytest

from transformer.data import tokenizer
from transformer.data.sentences import END, RESERVED, START, UNK
from transformer.data.tokenizer import TUTORIAL, UNICODE, spelling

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
    vocabulary = [*RESERVED, *(spelling(form, TUTORIAL) for form in forms)]
    assert tokenizer.Tokenizer(vocabulary).encode([" ".join(forms)]).ids.tolist() == [START, *range(4, 11), END]


def test_frequent_words_are_learned_whole_in_any_order():
    sentences = ["Maçã verde"] * 20 + ["verdade"]
    vocabulary = tokenizer.learn_vocabulary(sentences)
    assert vocabulary == tokenizer.learn_vocabulary(sentences[::-1])
    assert vocabulary[:4] == list(RESERVED)
    assert {"maca", "verde", "verdade"} & set(vocabulary) == {"maca", "verde"}


SCRIPTS = [
    "o país dos pais , não ?",
    "선생님은 오늘 빵을 삽니다 .",
    "老师今天买3个iphone。",
    "老师 今天 买 面包 。",
    "がっこうでパンを買います。",
    "น้ำแข็งที่นี่ ดีมาก",
    "ខ្ញុំស្រឡាញ់អ្នក",
    "मैं किताब पढ़ता हूँ ।",
    "நான் புத்தகம் படிக்கிறேன்",
    "ශ්\u200dරී ලංකාව",
    "می\u200cخواهم كِتَاب",
    "שָׁלוֹם עוֹלָם",
    "tiếng việt ọ̀rọ̀ ёлка й οδός straße",
    "პასუხისმგებლობისუნარიანობისთვისაცაა" * 2,
]


@pytest.fixture(scope="module")
def every_script():
    return tokenizer.Tokenizer(tokenizer.learn_vocabulary(SCRIPTS, UNICODE), UNICODE)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_every_script_comes_back_as_it_was_written(every_script, form):
    sentences = every_script.encode([unicodedata.normalize(form, text) for text in SCRIPTS])
    assert [every_script.decode(ids) for ids in sentences] == [unicodedata.normalize("NFC", text) for text in SCRIPTS]


def test_case_spaces_and_invisible_characters_make_no_difference(every_script):
    plain, *others = every_script.encode(["o país ?", "O\u2028PAÍS?", "\ufeffo pa\xadís\u200b ?\x07"])
    assert [ids.tolist() for ids in others] == [plain.tolist()] * 2
    assert every_script.encode(["", "\u200b \u0301"]).lengths.tolist() == [2, 2]
    assert not {0, 2, 3, 4} & set(every_script.encode(["[PAD] [START] [END] [SPACE]"])[0][1:-1])


def test_thousands_of_characters_all_get_entries():
    han, hangul = "".join(map(chr, range(0x4E00, 0x4E00 + 9000))), " ".join(map(chr, range(0xAC00, 0xAC00 + 1500)))
    wordpiece = tokenizer.Tokenizer(tokenizer.learn_vocabulary([han, hangul], UNICODE), UNICODE)
    assert [wordpiece.decode(ids) for ids in wordpiece.encode([han, hangul])] == [han, hangul]


def test_gold_forms_are_spelt_as_the_unicode_tokenizer_spells_them():
    forms = ["País", "Straße", "İstanbul", "ΟΔΟΣ", "किताब", unicodedata.normalize("NFD", "빵을")]
    wordpiece = tokenizer.Tokenizer([*RESERVED, *(spelling(form, UNICODE) for form in forms)], UNICODE)
    assert wordpiece.encode([" ".join(forms)]).ids.tolist() == [START, *range(4, 10), END]


def test_the_tutorials_tokenizer_writes_composed_text():
    jamo = unicodedata.normalize("NFD", "빵")
    assert tokenizer.Tokenizer([*RESERVED, jamo[0], f"##{jamo[1:]}"]).decode([4, 5]) == "빵"


def test_unknown_words_are_named_once_each(wordpiece, every_script):
    assert wordpiece.unknown_words(["Não 🙂 é casa? 🙂", "", "ativos"]) == [["🙂", "casa"], [], []]
    assert every_script.unknown_words(["老师 买米。"]) == [["米"]]
