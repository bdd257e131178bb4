"""A user's files, on the disk or in an archive. The name says how a file is packed, and the limit holds unpacked."""

import gzip
import hashlib
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from transformer.errors import HelixError

MAX_BYTES = 2**30  # of one file
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")

_BLOCK = 2**20
# zipfile raises RuntimeError for a password, and for a method of compression that it lacks.
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)


@dataclass(frozen=True)
class File:
    where: str  # for messages
    path: PurePosixPath  # within its folder or archive
    opener: Callable[[], Any]  # gives a binary stream

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls(str(path), PurePosixPath(path.name), partial(path.open, "rb"))

    @property
    def name(self) -> PurePosixPath:
        """As it is called once it is unpacked: news.en, for news.en.gz."""
        return PurePosixPath(self.path.stem if self.path.suffix.lower() in (".gz", ".zip") else self.path.name)

    def content(self) -> bytes:
        try:
            with self.opener() as stream:
                match self.path.suffix.lower():
                    case ".gz":
                        return _limited(gzip.GzipFile(fileobj=stream), self.where)
                    case ".zip":
                        return self._only_member(zipfile.ZipFile(stream))
                    case _:
                        return _limited(stream, self.where)
        except _DAMAGE as error:
            raise HelixError(f"{self.where} can't be unpacked ({error}). Fetch it again, or unpack it.") from None
        except OSError as error:
            cause = error.strerror or error
            raise HelixError(f"{self.where} can't be read ({cause}). Check its name and permissions.") from None

    def _only_member(self, archive: zipfile.ZipFile) -> bytes:
        members = _zipped(archive, self.where)
        if len(members) != 1:
            raise HelixError(f"{self.where} holds {len(members)} files, where one is expected. Unpack it.")
        return _limited(members[0].opener(), self.where)


def check_size(name: Path | str, size: int) -> None:
    if size > MAX_BYTES:
        raise HelixError(f"{name} holds more than the limit of {MAX_BYTES:,} bytes. Use a part of it.")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def files_in(path: Path) -> Iterator[list[File]]:
    """The visible files of a folder, or those of an archive at any depth. Nothing is unpacked to the disk."""
    if path.is_dir():
        yield [File.at(file) for file in sorted(path.glob("[!.]*")) if file.is_file()]
        return
    kind = "zip" if path.suffix.lower() == ".zip" else "tar"
    try:
        if kind == "zip":
            with zipfile.ZipFile(path) as zipped:
                yield _zipped(zipped, path)
        else:
            with tarfile.open(path) as tar:
                members = [member for member in tar if member.isfile()]
                while tar.fileobj and tar.fileobj.read(_BLOCK):  # the checksum comes last
                    pass
                yield _visible(path, {member.name: partial(tar.extractfile, member) for member in members})
    except (*_DAMAGE, OSError):
        raise HelixError(f"{path} is not a whole {kind} archive. It may be a cut download: fetch it again.") from None


def _zipped(archive: zipfile.ZipFile, where: Path | str) -> list[File]:
    return _visible(where, {name: partial(archive.open, name) for name in archive.namelist() if name[-1:] != "/"})


def _visible(where: Path | str, openers: dict[str, Callable[[], Any]]) -> list[File]:
    files = (File(f"{where}/{PurePosixPath(name)}", PurePosixPath(name), openers[name]) for name in sorted(openers))
    return [file for file in files if not file.path.name.startswith(".")]  # macOS adds a ._NAME for each file


def _limited(stream: Any, where: str) -> bytes:
    blocks, size = [], 0
    while block := stream.read(_BLOCK):
        size += len(block)
        check_size(where, size)
        blocks.append(block)
    return b"".join(blocks)
