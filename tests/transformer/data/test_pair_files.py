import re
import unicodedata
from dataclasses import replace

import pytest

from tests.transformer.data.corpora import INPUTS, PAIRS, aligned, all_pairs, natural, save, side
from transformer.data.corpus import CorpusSpec, read_corpus
from transformer.errors import HelixError


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.rstrip(),
        lambda text: "\t" + text.replace("\n", "\n\t"),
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


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("a\nb\nc\n", "A\nB\n", r"news.pt has 3 lines and .*news.en has 2"),
        ("a\n\nb\nc\n", "A\nB\nC\n\n", r"news.pt, line 2: the line is empty"),
        ("a\nb\nc\n", "A\nB\n\nC\n", r"news.en, line 3: the line is empty"),
        ("", "", "is empty"),
        ("a\na\n", "A\nA\n", r"too few different source sentences \(1\)"),
        ("a\nação\n".encode("cp1252"), "A\nB\n", "line 2: this is not UTF-8"),
        ("a\nb\n".encode("utf-16-le"), "A\nB\n", "line 1: a NUL"),
        pytest.param("a\n" + "b" * 100_001, "A\nB\n", "line 2: 100,001 characters", id="long"),
    ],
)
def test_bad_aligned_files(tmp_path, source, target, message):
    with pytest.raises(HelixError, match=message):
        read_corpus(aligned(tmp_path, source, target))


def test_missing_translations_on_both_sides_drop_their_pairs():
    corpus = read_corpus(CorpusSpec(str(INPUTS / "gaps.en"), target_data=str(INPUTS / "gaps.pt")))
    whole = read_corpus(CorpusSpec(str(INPUTS / "trailing_tabs.tsv")))
    assert len(all_pairs(corpus)) == 198
    assert set(all_pairs(corpus)) < set(all_pairs(whole))


@pytest.mark.parametrize(("in_source", "in_target"), [([20], []), ([150], [20]), (range(200, 0, -1), [])])
def test_spare_empty_lines_put_no_pair_out_of_line(tmp_path, in_source, in_target):
    pairs = natural(200)
    sides = [side(pairs, index).splitlines(keepends=True) for index in (0, 1)]
    for lines, places in zip(sides, (in_source, in_target), strict=True):
        for place in places:
            lines.insert(place, "\n")
    assert all_pairs(read_corpus(aligned(tmp_path, *map("".join, sides)))) == sorted(pairs)


@pytest.mark.parametrize("seed", range(8))
def test_lengths_that_say_nothing_settle_no_empty_line(tmp_path, seed):
    sources, targets = [a for a, _ in natural(200, seed)], [b for _, b in natural(200, seed + 100)]
    sources[20] = targets[150] = ""
    spec = aligned(tmp_path, "\n".join(sources), "\n".join(targets))
    with pytest.raises(HelixError, match=r"news\.pt, line 21:"):
        read_corpus(spec)
    trusted = all_pairs(read_corpus(replace(spec, trust_alignment=True)))
    assert trusted == sorted(pair for pair in zip(sources, targets, strict=True) if all(pair))


@pytest.mark.parametrize("ending", ["", "one more\n"])
def test_a_slip_is_refused_near_its_line_whether_or_not_the_counts_agree(tmp_path, ending):
    pairs = natural(400)
    with pytest.raises(HelixError) as error:
        read_corpus(aligned(tmp_path, side(pairs, 0), side(pairs[:200] + pairs[201:], 1) + ending))
    assert int(re.search(r"about line (\d+)", str(error.value))[1]) == pytest.approx(201, abs=4)
    assert "news.pt come 1 late" in str(error.value)


def test_unrelated_files_are_refused_unless_they_are_trusted(tmp_path):
    spec = aligned(tmp_path, side(natural(300), 0), side(natural(300, seed=1), 1))
    with pytest.raises(HelixError, match="unrelated"):
        read_corpus(spec)
    assert len(all_pairs(read_corpus(replace(spec, trust_alignment=True)))) == 300


def test_a_file_of_ids_is_refused(tmp_path):
    with pytest.raises(HelixError, match=r"news\.en holds ids"):
        read_corpus(aligned(tmp_path, side(PAIRS, 0), "".join(f"talk-{n}.xml\n" for n in range(40))))


def test_a_slip_is_found_among_sentences_of_nearly_one_length(tmp_path):
    sides = ((INPUTS / f"gaps.{language}").read_text("utf-8").replace("\n\n", "\n") for language in ("pt", "en"))
    with pytest.raises(HelixError) as error:
        read_corpus(aligned(tmp_path, *sides))
    assert int(re.search(r"about line (\d+)", str(error.value))[1]) == pytest.approx(21, abs=3)


@pytest.mark.parametrize(
    ("ending", "line", "message"),
    [("tsv", "{}\t{}\n", "an id or a label before each sentence"), ("jsonl", '{{"id": {}, "text": "{}"}}\n', "markup")],
)
def test_two_files_with_more_than_sentences_on_their_lines_are_refused(tmp_path, ending, line, message):
    source, target = (
        save(tmp_path / f"{name}.{ending}", "".join(line.format(*row) for row in enumerate(sentences)))
        for name, sentences in zip(("pt", "en"), zip(*natural(50), strict=True), strict=True)
    )
    with pytest.raises(HelixError, match=message):
        read_corpus(CorpusSpec(source, target_data=target))
