import csv
import io
import random
import tarfile
import unicodedata

import pytest

from transformer.data import text_files
from transformer.data.corpus import CorpusSpec, input_files, read_corpus
from transformer.errors import HelixError

PAIRS = [(f'ação {n}, disse "não"; fim', f'"No," said action {n}') for n in range(40)]


def save(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return str(path)


def aligned(folder, source, target):
    return CorpusSpec(save(folder / "news.pt", source), target_data=save(folder / "news.en", target))


def side(pairs, index):
    return "".join(f"{pair[index]}\n" for pair in pairs)


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def ted_folder(folder, pairs=PAIRS):
    for suffix, part in (("train", pairs[:-4]), ("dev", pairs[-4:-2]), ("test", pairs[-2:])):
        for index, language in enumerate(("pt", "en")):
            save(folder / f"{language}.{suffix}", side(part, index))
    return str(folder)


def all_pairs(corpus):
    return sorted(pair for pairs in corpus.splits.values() for pair in pairs)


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


def test_archive_gives_its_folder(tmp_path):
    folder, other, path = ted_folder(tmp_path / "a"), ted_folder(tmp_path / "b", PAIRS[:9]), tmp_path / "ted.tar.gz"
    with tarfile.open(path, "w:gz") as archive:
        archive.add(other, "datasets/gl_pt_to_en")
        archive.add(folder, "datasets/pt_to_en")
    for languages in (None, ("en", "pt")):
        assert read_corpus(CorpusSpec(str(path), languages)).splits == read_corpus(CorpusSpec(folder, languages)).splits
    with pytest.raises(HelixError, match=r"0 folders with de\.train"):
        read_corpus(CorpusSpec(str(path), ("de", "en")))
    whole = path.read_bytes()
    for content in (whole[: len(whole) // 2], whole[:-8] + bytes(8), b"<html>Moved</html>"):
        with pytest.raises(HelixError, match="not a whole tar archive"):
            read_corpus(CorpusSpec(save(path, content)))


def test_held_out_splits_share_no_pair_with_training(tmp_path):
    pairs = PAIRS * 3
    first = read_corpus(aligned(tmp_path, side(pairs, 0), side(pairs, 1)))
    assert [len(part) for part in first.splits.values()] == [108, 6, 6]
    assert sum(len(set(part)) for part in first.splits.values()) == len(PAIRS)
    random.Random(0).shuffle(pairs)
    assert read_corpus(aligned(tmp_path, side(pairs, 0), side(pairs, 1))).splits == first.splits


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.rstrip(),
        lambda text: text + "\n \n",
        lambda text: unicodedata.normalize("NFD", text),
        *(lambda text, space=space: text.replace(" ", space, 1) for space in "\u2028\x85\x0c\r\xa0\t"),
    ],
)
def test_aligned_files_as_people_save_them(tmp_path, change):
    corpus = read_corpus(aligned(tmp_path, change(side(PAIRS, 0)), side(PAIRS, 1)))
    assert (corpus.languages, all_pairs(corpus)) == (("pt", "en"), sorted(PAIRS))


def test_dropped_pairs_are_reported(tmp_path, capsys):
    corpus = read_corpus(aligned(tmp_path, "a\n\nb\nc\nd\n", "A\n\n\nC\nD\n"))
    assert all_pairs(corpus) == [("a", "A"), ("c", "C"), ("d", "D")]
    notes = capsys.readouterr().err
    assert "dropped 1 where one side is empty, the first at line 3" in notes
    assert "dropped 1 where both sides are empty, the first at line 2" in notes


def test_a_slip_that_keeps_the_count_is_noticed(tmp_path, capsys):
    chance = random.Random(0)
    lines = [f"{'x' * chance.randrange(1, 80)}\n" for _ in range(400)]
    read_corpus(aligned(tmp_path, "".join(lines), "".join(lines)))
    assert "out of line" not in capsys.readouterr().err
    read_corpus(aligned(tmp_path, "".join(lines), "".join([*lines[:200], *lines[201:], "one more\n"])))
    assert "out of line near lines 201 to 300" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("a\nb\nc\n", "A\nB\n", r"news.pt has 3 lines and .*news.en has 2"),
        ("a\n\nb\nc\n", "A\nB\nC\n\n", r"news.pt, line 2: the line is empty"),
        ("a\nb\nc\n", "A\nB\n\nC\n", r"news.en, line 3: the line is empty"),
        ("", "", "is empty"),
        ("a\na\n", "A\nA\n", r"too few different pairs \(1\)"),
        ("a\nação\n".encode("cp1252"), "A\nB\n", "line 2: this is not UTF-8"),
        ("a\nb\n".encode("utf-16-le"), "A\nB\n", "line 1: a NUL"),
        pytest.param("a\n" + "b" * 100_001, "A\nB\n", "line 2: 100,001 characters", id="long"),
    ],
)
def test_bad_aligned_files(tmp_path, source, target, message):
    with pytest.raises(HelixError, match=message):
        read_corpus(aligned(tmp_path, source, target))


def test_a_huge_file_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_BYTES", 5)
    with pytest.raises(HelixError, match=r"news\.pt has 6 bytes, and the limit is 5"):
        input_files(aligned(tmp_path, "a\nb\nc\n", "A"))


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (table([("pt", "en"), *PAIRS]), None),
        ("\ufeff" + table([("PT ", " En"), *PAIRS], delimiter=";"), ("pt", "en")),
        (table([("pt", "en"), *PAIRS], delimiter="\t"), None),
        (table([("pt", "en"), *PAIRS], delimiter="\t", quoting=csv.QUOTE_ALL), None),
        ("".join(f"{a}\t{b}\n" for a, b in [("pt", "en"), *PAIRS]), None),
        (table([("id", "en", "pt"), *((7, b, a) for a, b in PAIRS)]), ("pt", "en")),
        (table([("My pairs",), (), ("pt", "en"), *PAIRS[:9], ("", ""), (), ("pt", "en"), *PAIRS[9:]]), None),
        (table([("pt", "en"), *((a.replace(" ", "\n", 1), b) for a, b in PAIRS)], delimiter="\t"), None),
        (table(PAIRS), ("1", "2")),
        (table(PAIRS, delimiter=";"), ("1", "2")),
    ],
    ids=["csv", "semicolon", "tsv", "all quoted", "plain tsv", "wide", "untidy", "line breaks", "bare", "bare ;"],
)
def test_tables_as_people_save_them(tmp_path, content, columns):
    corpus = read_corpus(CorpusSpec(save(tmp_path / "pairs.csv", content), columns=columns))
    assert all_pairs(corpus) == sorted(PAIRS)
    assert corpus.languages == (("source", "target") if columns == ("1", "2") else ("pt", "en"))


def test_joined_files_lose_their_headers_and_invisible_sides(tmp_path):
    first, second = (table([("pt", "en"), *part], delimiter="\t") for part in (PAIRS[:9], PAIRS[9:]))
    path = save(tmp_path / "joined.tsv", f"\ufeff{first}\u200b\thalf\n\ufeff{second}")
    assert all_pairs(read_corpus(CorpusSpec(path))) == sorted(PAIRS)


def test_a_missing_tab_is_named_beside_quotes_that_are_text(tmp_path):
    with pytest.raises(HelixError, match="mend line 3"):
        read_corpus(CorpusSpec(save(tmp_path / "a.tsv", 'de\ten\n"Nein", sagte sie\tno\nja yes\n')))


def test_a_stray_quote_merges_no_rows_of_a_plain_tsv(tmp_path):
    path = save(tmp_path / "pairs.tsv", 'source\ttarget\n"a\tA\nb"\tB\nc\tC\n')
    corpus = read_corpus(CorpusSpec(path, ("de", "fr")))
    assert (corpus.languages, all_pairs(corpus)) == (("de", "fr"), [('"a', "A"), ('b"', "B"), ("c", "C")])


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("pt,en\na,A\nb, mas,B\n", None, "line 3: 3 cells, where 2"),
        ('pt,en\n"a\na",A\nb\n', None, "line 4: 1 cells"),
        ('pt,en\na,A\n"b,B\nc,C\n', None, "line 3: a quoted cell"),
        ("pt,en\na,A\n", ("pt", "de"), "no header with the columns pt and de. It starts with 'pt,en'"),
        ("pt,en,en\na,A,B\n", ("pt", "en"), "must each name one column"),
        ("bom dia\tgood day\nsim\tyes\n", None, "--columns 1,2"),
        ("bom dia\tgood day\noi\thi\n", None, "--columns 1,2"),
        ("pt,en\n", None, "is empty"),
        ("\n", None, "is empty"),
    ],
)
def test_bad_tables(tmp_path, content, columns, message):
    with pytest.raises(HelixError, match=message):
        read_corpus(CorpusSpec(save(tmp_path / "pairs.csv", content), columns=columns))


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
