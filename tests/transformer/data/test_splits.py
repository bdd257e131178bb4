import random
import re
from dataclasses import replace

from tests.transformer.data.corpora import PAIRS, aligned, all_pairs, natural, side, ted_folder
from transformer.data.corpus import CorpusSpec, read_corpus


def test_held_out_splits_share_no_pair_with_training(tmp_path):
    pairs = PAIRS * 3
    first = read_corpus(aligned(tmp_path, side(pairs, 0), side(pairs, 1)))
    assert [len(part) for part in first.splits.values()] == [108, 6, 6]
    assert sum(len(set(part)) for part in first.splits.values()) == len(PAIRS)
    random.Random(0).shuffle(pairs)
    assert read_corpus(aligned(tmp_path, side(pairs, 0), side(pairs, 1))).splits == first.splits


def test_no_source_is_in_two_splits_however_it_is_written(tmp_path):
    pairs = [each for a, b in PAIRS for each in ((a, b), (a, f"{b}!"), (a.upper().replace(",", " ,"), f"{b}?"))]
    corpus = read_corpus(aligned(tmp_path, side(pairs, 0), side(pairs, 1)))
    numbers = [{re.search(r"\d+", source)[0] for source, _ in part} for part in corpus.splits.values()]
    assert [len(part) for part in numbers] == [36, 2, 2]
    assert len(set.union(*numbers)) == 40
    assert all_pairs(corpus) == sorted(pairs)


def test_given_splits_stay_though_they_share_a_source(tmp_path):
    corpus = read_corpus(CorpusSpec(ted_folder(tmp_path, PAIRS + PAIRS[:4])))
    assert [sorted(part) for part in corpus.splits.values()] == [sorted(PAIRS), PAIRS[:2], PAIRS[2:4]]


def test_a_source_with_many_translations_is_no_likelier_to_be_held_out(tmp_path):
    pairs = natural(400) + [(f"sim {n}", f"yes {n} {copy}") for n in range(20) for copy in range(100)]
    corpus = read_corpus(replace(aligned(tmp_path, side(pairs, 0), side(pairs, 1)), trust_alignment=True))
    assert len({source for source, _ in corpus.splits["train"] if source.startswith("sim")}) >= 15


def test_spaces_hide_no_copy_in_a_script_without_them(tmp_path):
    pairs = [(f"老师{gap}买了{n}个面包", f"he bought {n} loaves{gap}.") for n in range(40) for gap in ("", " ")]
    corpus = read_corpus(aligned(tmp_path, side(pairs, 0), side(pairs, 1)))
    assert [len({source.replace(" ", "") for source, _ in part}) for part in corpus.splits.values()] == [36, 2, 2]
