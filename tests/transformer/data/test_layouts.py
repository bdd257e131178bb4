import gzip
import lzma
import tarfile
import zipfile

import pyarrow
import pyarrow.parquet
import pytest

from tests.transformer.data.corpora import INPUTS, PAIRS, all_pairs, save, side, table, ted_folder
from transformer.data import files
from transformer.data.corpus import CorpusSpec, input_files, read_corpus
from transformer.errors import HelixError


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


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return str(path)


@pytest.mark.parametrize("validation", ["dev", "valid", "validation", "val"])
@pytest.mark.parametrize(
    "pattern", ["{language}.{split}", "{split}.{language}", "{split}.{language}.gz", "{split}.tsv"]
)
def test_splits_by_their_usual_names_in_a_folder_or_a_zip(tmp_path, validation, pattern):
    members = {}
    for split, part in (("train", PAIRS[:-4]), (validation, PAIRS[-4:-2]), ("test", PAIRS[-2:])):
        for index, language in enumerate(("pt", "en")):
            text = table([("pt", "en"), *part], delimiter="\t") if "tsv" in pattern else side(part, index)
            content = gzip.compress(text.encode()) if "gz" in pattern else text
            members[pattern.format(language=language, split=split)] = content
    for name, content in members.items():
        save(tmp_path / "mine" / name, content)
    archive = zipped(tmp_path / "a.zip", {f"mine/{name}": content for name, content in members.items()})
    expected = read_corpus(CorpusSpec(ted_folder(tmp_path / "plain"))).fingerprint
    assert [read_corpus(CorpusSpec(data)).fingerprint for data in (str(tmp_path / "mine"), archive)] == [expected] * 2
    assert len(input_files(CorpusSpec(str(tmp_path / "mine")))) == len(members)


def test_shards_are_joined_whatever_the_order_of_their_columns(tmp_path):
    for number, (part, order) in enumerate([(PAIRS[:9], 1), (PAIRS[9:], -1)]):
        records = [{"translation": dict([("pt", a), ("en", b)][::order])} for a, b in part]
        pyarrow.parquet.write_table(
            pyarrow.Table.from_pylist(records), tmp_path / f"train-0000{number}-of-00002.parquet"
        )
    assert all_pairs(read_corpus(CorpusSpec(str(tmp_path)))) == sorted(PAIRS)


@pytest.mark.parametrize("name", ["trailing_tabs.tsv", "pairs.jsonl", "pairs.parquet", "pairs.tmx"])
def test_gzip_or_zip_around_a_table(tmp_path, name):
    content, plain = (INPUTS / name).read_bytes(), read_corpus(CorpusSpec(str(INPUTS / name)))
    for path in (
        save(tmp_path / f"{name}.gz", gzip.compress(content)),
        zipped(tmp_path / f"{name}.zip", {name: content, "README": "Hello", f"__MACOSX/._{name}": "x"}),
    ):
        assert read_corpus(CorpusSpec(path)) == plain


def test_gzip_or_zip_around_two_files(tmp_path):
    source, target = side(PAIRS, 0), side(PAIRS, 1)
    for spec in (
        CorpusSpec(zipped(tmp_path / "a.zip", {"news.en-pt.pt": source, "news.en-pt.en": target, "LICENSE": ""})),
        CorpusSpec(
            zipped(tmp_path / "news.pt.zip", {"news.pt": source}),
            target_data=save(tmp_path / "news.en.gz", gzip.compress(target.encode())),
        ),
    ):
        corpus = read_corpus(spec)
        assert (corpus.languages, all_pairs(corpus)) == (("pt", "en"), sorted(PAIRS))


def test_the_size_limit_holds_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    text = "pt\ten\n" * 1000
    with pytest.raises(HelixError, match="limit of 1,000 bytes"):
        input_files(CorpusSpec(save(tmp_path / "a.tsv", text)))
    for path in (
        save(tmp_path / "a.tsv.gz", gzip.compress(text.encode())),
        zipped(tmp_path / "a.zip", {"a.tsv": text}),
    ):
        assert input_files(CorpusSpec(path))
        with pytest.raises(HelixError, match="limit of 1,000 bytes"):
            read_corpus(CorpusSpec(path))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv.gz", gzip.compress(b"pt\ten\n", mtime=0)[:-4], "can't be unpacked"),
        ("a.tsv.gz", b"pt\ten\n", "can't be unpacked"),
        ("a.zip", b"<html>", "not a whole zip archive"),
        ("a.tsv.xz", lzma.compress(b"pt\ten\n"), "unpack it"),
        ("a.xlsx", b"PK\x03\x04\x14\x00\x08\xa1", "spreadsheet: save it as CSV"),
        ("a.json", b"[" + b'{"pt": "Sim.", "en": "Yes."},' * 4000 + b"{}]", "not JSON Lines, but a list"),
    ],
    ids=["cut", "plain", "web page", "xz", "spreadsheet", "JSON list"],
)
def test_packing_that_cannot_be_read_is_named(tmp_path, name, content, message):
    with pytest.raises(HelixError, match=message):
        read_corpus(CorpusSpec(save(tmp_path / name, content)))


def test_a_log_or_a_script_beside_the_tables_is_no_language(tmp_path):
    for name, content in {"train.csv": table([("de", "en"), *PAIRS]), "train.log": "Epoch 1", "train.sh": "ls"}.items():
        save(tmp_path / name, content)
    assert all_pairs(read_corpus(CorpusSpec(str(tmp_path)))) == sorted(PAIRS)
