"""How the project keeps things on disk: written whole or not at all, versioned, and never pickled."""

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import platformdirs

from transformer.errors import HelixError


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


def read_record(path: Path, kind: str, version: int, remedy: str) -> dict[str, Any]:
    """Read what `write_record` wrote. `version` is the newest that the caller understands."""
    try:
        record = json.loads(path.read_bytes())
        found, newer = record["format"], record["format_version"] > version
    except FileNotFoundError:
        raise HelixError(f"{path} is missing. {remedy}") from None
    except (ValueError, KeyError, TypeError) as error:
        raise HelixError(f"{path} is damaged ({error}). {remedy}") from None
    if found != kind:
        raise HelixError(f"{path} has the format {found!r}, not {kind!r}. {remedy}")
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
            archive = zipfile.ZipFile(file)
            if (
                name := archive.testzip()
            ):  # first, since NumPy trusts an array's header and may never reach the checksum
                raise zipfile.BadZipFile(f"the checksum of {name} is wrong")
            return dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError) as error:
            raise HelixError(f"{path} is damaged ({error}). {remedy}") from None
