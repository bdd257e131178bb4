import json

import pyarrow
import pyarrow.parquet
import pytest

from tests.transformer.data.corpora import INPUTS, PAIRS, all_pairs, save
from transformer.data import files
from transformer.data.corpus import CorpusSpec, read_corpus
from transformer.errors import HelixError


def json_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


@pytest.mark.parametrize("name", ["pairs.jsonl", "pairs.parquet", "pairs.tmx"])
@pytest.mark.parametrize("languages", [None, ("en", "pt"), ("pt", "en")])
def test_each_format_gives_the_corpus_of_the_tsv(name, languages):
    expected = read_corpus(CorpusSpec(str(INPUTS / "trailing_tabs.tsv"), languages))
    assert read_corpus(CorpusSpec(str(INPUTS / name), languages)).fingerprint == expected.fingerprint


@pytest.mark.parametrize(
    ("record", "columns"),
    [
        (lambda a, b: {"id": "7", "translation": {"de": "Ja", "en": b, "pt": a}}, None),
        (lambda a, b: {"EN": b, "pt-BR": a, "score": 0.9}, None),
        (lambda a, b: {"target": b, "source": a}, None),
        (lambda a, b: {"english": b, "portuguese": a}, ("portuguese", "english")),
    ],
)
def test_records_as_people_publish_them(tmp_path, record, columns):
    records = [record(*pair) for pair in [*PAIRS, ("only one side", None)]]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), tmp_path / "a.parquet")
    for path in (save(tmp_path / "a.jsonl", json_lines(records)), str(tmp_path / "a.parquet")):
        assert all_pairs(read_corpus(CorpusSpec(path, ("pt", "en"), columns))) == sorted(PAIRS)


def test_tmx_loses_its_markup_and_follows_its_header(tmp_path):
    units = "".join(
        f'<tu><tuv xml:lang="EN-US"><note>no</note><seg>{b}<ph>&lt;br/&gt;</ph></seg></tuv>'
        f'<tuv xml:lang="pt-BR"><seg><bpt i="1">&lt;b&gt;</bpt><hi>{a[:4]}</hi><ept i="1">x</ept>{a[4:]}</seg>'
        "</tuv></tu>"
        for a, b in PAIRS
    )
    start = '<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">'
    text = f'{start}<tmx><header srclang="pt-BR"/><body>{units}</body></tmx>'
    corpus = read_corpus(CorpusSpec(save(tmp_path / "a.tmx", text.encode("utf-16"))))
    assert (corpus.languages, all_pairs(corpus)) == (("pt-br", "en-us"), sorted(PAIRS))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"pt": "a", "en": "A"}\n{"pt": "b"', "line 2: this is not JSON Lines"),
        ("a.json", '[{"pt": "a", "en": "A"}]', "line 1: this is not JSON Lines"),
        pytest.param("a.jsonl", "[" * 50_000, "line 1: this is not JSON Lines", id="deep"),
        ("a.jsonl", '{"pt": ["a"], "en": "A"}', "line 1: pt is"),
        ("a.jsonl", '{"pt": "\\ud800", "en": "A"}', "line 1: pt is"),
        ("a.jsonl", '{"id": "1", "de": "Ja", "fr": "Oui"}', "--columns de,fr"),
        ("a.jsonl", "", "is empty"),
        ("a.parquet", "pt\ten\n", "not a whole Parquet file"),
        ("a.tmx", "<tmx><body><tu>", "not a whole TMX file"),
        ("a.tmx", '<!DOCTYPE tmx [<!ENTITY e SYSTEM "other.txt">]><tmx><tu>&e;</tu></tmx>', "not a whole TMX file"),
    ],
)
def test_bad_records(tmp_path, name, content, message):
    with pytest.raises(HelixError, match=message):
        read_corpus(CorpusSpec(save(tmp_path / name, content)))


def test_the_size_limit_holds_for_what_parquet_stores_once(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10_000)
    pyarrow.parquet.write_table(pyarrow.table({"pt": ["a" * 99] * 999, "en": ["b"] * 999}), tmp_path / "a.parquet")
    assert (tmp_path / "a.parquet").stat().st_size < 10_000
    with pytest.raises(HelixError, match="limit of 10,000 bytes"):
        read_corpus(CorpusSpec(str(tmp_path / "a.parquet")))


def test_a_first_record_without_its_source_doesnt_turn_the_direction(tmp_path):
    records = [{"en": "Alone."}, *({"pt": a, "en": b} for a, b in PAIRS)]
    corpus = read_corpus(CorpusSpec(save(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records)))))
    assert (corpus.languages, all_pairs(corpus)) == (("pt", "en"), sorted(PAIRS))
