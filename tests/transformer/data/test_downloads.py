"""The real loading code, TFDS included, against a server on loopback."""

import hashlib
import io
import socket
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from transformer.data import download as downloading
from transformer.data import tfds_sets, treebanks
from transformer.data.corpus import CorpusSpec, read_corpus
from transformer.data.download import Download
from transformer.data.prepared import prepare
from transformer.data.tokenizer import require_tensorflow
from transformer.errors import HelixError

WORD = b"1\tcasa\t_\tNOUN\t_\t_\t0\troot\t_\t_\n"


def make_archive():
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for suffix, count in (("train", 30), ("dev", 3), ("test", 4)):
            for language, word in (("pt", "ação"), ("en", "action")):
                text = "".join(f"{word} {suffix} {n}\n" for n in range(count)).encode()
                member = tarfile.TarInfo(f"datasets/pt_to_en/{language}.{suffix}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text))
    return content.getvalue()


ARCHIVE = make_archive()
SHA256 = hashlib.sha256(ARCHIVE).hexdigest()


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """An empty cache, addresses that fail in each way, and no way out to any other host."""
    asked, outside = [], []
    pages = {"/good": ARCHIVE, "/cut": ARCHIVE, "/html": b"<html>For sale</html>", "/word": WORD, "/busy": ARCHIVE}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            page = pages.get(self.path, b"")
            self.send_response(503 if self.path == "/busy" and asked.count("/busy") < 3 else 200 if page else 404)
            self.send_header("Content-Length", str(len(page)))
            self.end_headers()
            self.wfile.write(page[:100] if self.path == "/cut" else page)

        def log_message(self, *_):
            pass

    def resolve(host, *arguments, real=socket.getaddrinfo, **options):
        if host != "127.0.0.1":
            outside.append(host)
            raise OSError("not loopback")
        return real(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(downloading, "_WAITS", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HELIX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "tensorflow_datasets"))
    with HTTPServer(("127.0.0.1", 0), Handler) as http, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()

        def address(name):
            return f"http://127.0.0.1:{deaf.getsockname()[1] if name == 'dead' else http.server_port}/{name}"

        def download(*names, file="ted.tar.gz"):
            return Download(file, SHA256, [address(name) for name in names])

        monkeypatch.setattr(tfds_sets, "_PT_EN_ARCHIVE", download("dead", "good"))
        monkeypatch.setattr(tfds_sets, "_TED_ARCHIVE", download("dead", file="whole.tar.gz"))
        yield SimpleNamespace(address=address, download=download, asked=asked)
        http.shutdown()
    assert not outside


@pytest.fixture
def tfds(server, monkeypatch):
    """TFDS, with TED's address and checksum replaced by the test's. Any look at Google's storage fails the test."""
    require_tensorflow()
    import tensorflow_datasets as tfds
    from tensorflow_datasets.core.utils import gcs_utils
    from tensorflow_datasets.datasets.ted_hrlr_translate import ted_hrlr_translate_dataset_builder as ted

    known = tfds.download.checksums.UrlInfo(tfds.core.utils.Size(len(ARCHIVE)), SHA256, "ted.tar.gz")
    monkeypatch.setattr(ted, "_DATA_URL", server.address("dead"))
    monkeypatch.setattr(ted.Builder, "url_infos", {server.address("dead"): known})
    monkeypatch.setattr(gcs_utils, "exists", lambda path: pytest.fail(f"TFDS looked at {path}"))
    return tfds


def test_the_first_good_address_is_used_once(server):
    download = server.download("dead", "gone", "html", "cut", "good")
    path = download.fetch("")
    assert download.fetch("").read_bytes() == ARCHIVE
    assert server.asked == ["/gone", "/html", "/cut", "/good"]
    assert list(path.parent.iterdir()) == [path]
    path.write_bytes(b"damaged")
    assert download.fetch("").read_bytes() == ARCHIVE


def test_only_what_may_pass_is_tried_again(server):
    assert server.download("gone", "html", "cut", "busy").fetch("").read_bytes() == ARCHIVE
    assert server.asked == ["/gone", "/html", "/cut", "/busy", "/cut", "/busy", "/cut", "/busy"]


def test_the_whole_archive_serves_if_the_small_one_is_gone(server, tfds, monkeypatch):
    monkeypatch.setattr(tfds_sets, "_PT_EN_ARCHIVE", server.download("gone"))
    monkeypatch.setattr(tfds_sets, "_TED_ARCHIVE", server.download("good", file="whole.tar.gz"))
    assert [len(read_corpus(CorpusSpec()).splits["train"]) for _ in range(2)] == [30, 30]
    assert server.asked == ["/gone", "/good"]


def test_with_no_good_address_the_user_learns_what_to_put_where(server, tfds, tmp_path, monkeypatch):
    monkeypatch.setattr(tfds_sets, "_PT_EN_ARCHIVE", server.download("dead", "gone", "html", "cut"))
    with pytest.raises(HelixError) as error:
        prepare(CorpusSpec())
    place = tmp_path / "cache/downloads/ted.tar.gz"
    for part in ("no answer", "status 404", "another checksum", "cut short", SHA256, f"save it as {place}", "--data"):
        assert part in str(error.value)
    assert not list(place.parent.iterdir())
    place.write_bytes(ARCHIVE)
    assert len(read_corpus(CorpusSpec()).splits["train"]) == 30


def test_ted_is_the_same_from_the_archive_from_tfds_and_from_the_cache(server, tfds, tmp_path, monkeypatch, capsys):
    first = prepare(CorpusSpec())
    assert (first.name, first.languages, len(first.train), len(first.test)) == ("ted_pt_en", ("pt", "en"), 30, 4)
    assert not capsys.readouterr().out
    assert first.fingerprint == read_corpus(CorpusSpec(str(tmp_path / "cache/downloads/ted.tar.gz"))).fingerprint

    monkeypatch.setattr(tfds_sets, "_TED_ARCHIVE", server.download("dead"))  # which is the file in the cache
    assert read_corpus(CorpusSpec(f"{tfds_sets.TED}:1.0.0")).fingerprint == first.fingerprint  # TFDS builds it
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "cache/tfds"))  # as if the tutorial had left it there
    monkeypatch.setenv("HELIX_CACHE", str(tmp_path / "empty"))
    assert ("action dev 0", "ação dev 0") in read_corpus(CorpusSpec(languages=("en", "pt"))).splits["validation"]

    monkeypatch.setenv("HELIX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(tfds_sets, "read_tfds", lambda *_: pytest.fail("TFDS was loaded"))
    assert prepare(CorpusSpec()).folder == first.folder
    assert server.asked == ["/good"]


def test_another_tfds_set(server, tfds):
    class LoopbackPairs(tfds.core.GeneratorBasedBuilder):
        VERSION = tfds.core.Version("1.0.0")
        page = "gone"

        def _info(self):
            features = tfds.features.Translation(("de", "fr"))
            return tfds.core.DatasetInfo(builder=self, features=features, supervised_keys=("fr", "de"))

        def _split_generators(self, manager):
            return {"train": self._generate_examples(manager.download(server.address(self.page)))}

        def _generate_examples(self, path):
            return ((n, {"de": f"Haus {n}", "fr": f"{path.read_text().split()[1]} {n}"}) for n in range(20))

    with pytest.raises(HelixError, match="could not fetch or build loopback_pairs"):
        read_corpus(CorpusSpec("loopback_pairs"))
    LoopbackPairs.page = "word"
    corpus = read_corpus(CorpusSpec("loopback_pairs"))
    assert (corpus.languages, [len(pairs) for pairs in corpus.splits.values()]) == (("fr", "de"), [18, 1, 1])
    assert all(source.replace("casa", "Haus") == target for source, target in corpus.splits["train"])


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (CorpusSpec("no_such_set"), "not a file, a folder or a TFDS set"),
        (CorpusSpec("ted_hrlr_translate/xx_to_en"), "TFDS can't open"),
        (CorpusSpec("mnist"), "doesn't hold sentence pairs"),
        (CorpusSpec(languages=("de", "en")), "holds pt and en, not de and en"),
    ],
)
def test_a_wrong_set_is_refused_before_any_download(server, tfds, spec, message):
    with pytest.raises(HelixError, match=message):
        read_corpus(spec)
    assert not server.asked


def test_only_the_wanted_treebanks_are_downloaded(server, monkeypatch):
    sha256 = hashlib.sha256(WORD).hexdigest()
    downloads = [Download(f"{a}_x.conllu", sha256, [server.address(b)]) for a, b in (("pt", "word"), ("en", "html"))]
    monkeypatch.setattr(treebanks, "_DOWNLOADS", downloads)
    assert treebanks.load_treebanks(None, ("pt", "de")) == {"pt": [[treebanks.TaggedWord("casa", "NOUN", "root")]]}
    with pytest.raises(HelixError, match=r"(?s)en_x\.conllu could not be fetched.*--treebanks"):
        treebanks.load_treebanks(None, ("pt", "en"))
