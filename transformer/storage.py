"""How the project keeps things on disk: written whole or not at all, versioned, and never pickled."""

import hashlib
import json
import lzma
import math
import os
import tokenize
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import platformdirs

from transformer.errors import HelixError

# A stored file may come from anyone, so nothing is allocated on its word alone.
MAX_TEXT_BYTES = 2**24  # of a record, a history or a vocabulary, which are a hundredth of this
MAX_DEPTH = 32  # of a record's lists and objects
_MAX_EXPANSION, _SMALL_BYTES = 100, 2**26  # arrays may unpack to this many times their file's size, or to this size
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    tokenize.TokenError,  # from an array's header, as the next two are
    SyntaxError,
    TypeError,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


class OutOfMemory(HelixError):
    """A file is larger than the memory that is left, and may be whole."""


def cache_folder() -> Path:
    """Where downloads and prepared corpora go: $HELIX_CACHE, or else the user's cache."""
    return Path(os.environ.get("HELIX_CACHE") or platformdirs.user_cache_path("double-helix"))


def digest(lines: Iterable[str]) -> str:
    """The first 64 bits of the lines' SHA-256, in hexadecimal."""
    total = hashlib.sha256()
    for line in lines:
        total.update(f"{line}\n".encode())
    return total.hexdigest()[:16]


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole and on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def write_record(path: Path, kind: str, version: int, content: Mapping[str, Any]) -> None:
    """Write the JSON file that describes a stored folder, such as a run."""
    record = {"format": kind, "format_version": version, **content}
    write_text(path, json.dumps(record, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_text(path: Path, remedy: str) -> str:
    """A small UTF-8 file that the project wrote."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_TEXT_BYTES + 1)
        if len(content) > MAX_TEXT_BYTES:
            raise HelixError(f"{path} is damaged (it has more than {MAX_TEXT_BYTES:,} bytes). {remedy}")
        return content.decode("utf-8-sig")
    except FileNotFoundError:
        raise HelixError(f"{path} is missing. {remedy}") from None
    except UnicodeDecodeError:
        raise HelixError(f"{path} is damaged (it is not UTF-8 text). {remedy}") from None


def parse_json(text: str | bytes) -> Any:
    """`json.loads`, with a ValueError for nesting so deep that it, or whatever gets the result, would overflow."""
    too_deep = ValueError(f"it is nested more than {MAX_DEPTH} deep")
    try:
        value = json.loads(text)
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(MAX_DEPTH):
        containers = (
            item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)
        )
        level = [inner for container in containers for inner in container]
    if level:
        raise too_deep
    return value


def read_json(path: Path, remedy: str) -> Any:
    try:
        return parse_json(read_text(path, remedy))
    except ValueError as error:
        raise HelixError(f"{path} is damaged ({error}). {remedy}") from None


def read_record(path: Path, kind: str, version: int, remedy: str) -> dict[str, Any]:
    """Read what `write_record` wrote. `version` is the newest that the caller understands."""
    record = read_json(path, remedy)
    try:
        found, newer = record["format"], record["format_version"] > version
    except (KeyError, TypeError) as error:
        raise HelixError(f"{path} is damaged ({error}). {remedy}") from None
    if found != kind:
        raise HelixError(f"{path} has the format {found!r:.40}, not {kind!r}. {remedy}")
    if newer:
        raise HelixError(
            f"{path} has {kind} format version {record['format_version']}, and this release reads up to version "
            f"{version}. Upgrade double-helix to open it."
        )
    return record


def write_arrays(path: Path, arrays: Mapping[str, Any], compress: bool = False) -> None:
    with replacing(path) as file:
        (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, **arrays)


def read_arrays(path: Path, remedy: str) -> dict[str, np.ndarray]:
    """Read a whole .npz file. Its checksums reveal damage."""
    if not path.exists():
        raise HelixError(f"{path} is missing. {remedy}")
    with path.open("rb") as file:
        try:
            _check_sizes(zipfile.ZipFile(file), path.stat().st_size)
            return dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
        except _DAMAGE as error:
            raise HelixError(f"{path} is damaged ({error!s:.200}). {remedy}") from None
        except MemoryError:
            raise OutOfMemory(f"{path} doesn't fit in the memory that is left. Allow the process more.") from None


def _check_sizes(archive: zipfile.ZipFile, packed: int) -> None:
    """NumPy allocates what an array's header claims, and reads no further, so it may never reach the checksum."""
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > max(_SMALL_BYTES, _MAX_EXPANSION * packed):
        raise ValueError(f"its {packed:,} bytes claim to unpack to {unpacked:,}")
    for member in archive.infolist():
        with archive.open(member) as file:
            if np.lib.format.read_magic(file) != (1, 0):
                raise ValueError(f"{member.filename} is not a plain array")
            shape, _, dtype = np.lib.format.read_array_header_1_0(file)
            held = member.file_size - file.tell()
        if not dtype.itemsize or math.prod(shape) * dtype.itemsize != held:
            raise ValueError(f"{member.filename} claims the shape {shape}, and holds {held:,} bytes")
