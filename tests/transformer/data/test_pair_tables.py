import csv
import re

import pytest

from tests.transformer.data.corpora import INPUTS, PAIRS, all_pairs, natural, save, table
from transformer.data.corpus import CorpusSpec, read_corpus
from transformer.errors import HelixError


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


@pytest.mark.parametrize("tabs", [(0, 1), (1, 0), (2, 3)])
def test_trailing_tabs_make_no_difference(tmp_path, tabs):
    rows = "".join(f"{a}\t{b}" + "\t" * tabs[1] * (n % 2) + "\n" for n, (a, b) in enumerate(PAIRS))
    assert all_pairs(
        read_corpus(CorpusSpec(save(tmp_path / "a.tsv", "pt\ten" + "\t" * tabs[0] + "\n" + rows)))
    ) == sorted(PAIRS)


@pytest.mark.parametrize("content", ["pt,en,note\na,A,\nb, mas,B,\n", "pt\ten\na\tA\nb\t\tB\n"])
def test_a_cell_too_many_inside_a_row_is_still_refused(tmp_path, content):
    with pytest.raises(HelixError, match="line 3"):
        read_corpus(CorpusSpec(save(tmp_path / "a.csv", content), ("pt", "en")))


def test_columns_of_ids_are_refused_and_the_advice_gives_the_sentences():
    path = str(INPUTS / "id_columns.tsv")
    for columns in (None, ("1", "2"), ("2", "3")):
        with pytest.raises(HelixError) as error:
            read_corpus(CorpusSpec(path, columns=columns))
        assert re.findall(r"--columns (\d,\d)", str(error.value)) == ["2,4"]
    pairs = all_pairs(read_corpus(CorpusSpec(path, columns=("2", "4"))))
    assert len(pairs) == 200
    assert pairs == all_pairs(read_corpus(CorpusSpec(str(INPUTS / "trailing_tabs.tsv"))))


@pytest.mark.parametrize("labels", [["por"], ["news", "talk"]])
def test_a_column_of_labels_is_refused(tmp_path, labels):
    rows = ((labels[n % len(labels)], *pair) for n, pair in enumerate(PAIRS))
    path = save(tmp_path / "a.csv", table([("lang", "a", "b"), *rows]))
    with pytest.raises(HelixError, match="--columns a,b"):
        read_corpus(CorpusSpec(path, columns=("lang", "b")))


def test_a_column_that_has_slipped_is_refused(tmp_path):
    sources, targets = zip(*natural(200), strict=True)
    rows = zip(sources, targets[:100] + targets[102:], strict=False)
    with pytest.raises(HelixError, match="column pt come 2 late"):
        read_corpus(CorpusSpec(save(tmp_path / "a.csv", table([("pt", "en"), *rows]))))


def test_a_cell_of_two_lines_stays_whole_before_an_empty_column(tmp_path):
    rows = [(a, b, "") for a, b in [("pt", "en"), *PAIRS, ("um dois", "one\ntwo")]]
    corpus = read_corpus(CorpusSpec(save(tmp_path / "a.tsv", table(rows, delimiter="\t"))))
    assert all_pairs(corpus) == sorted([*PAIRS, ("um dois", "one two")])
