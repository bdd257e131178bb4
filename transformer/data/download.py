"""Fetch a file into the cache, from the first address that gives the right bytes."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from transformer import storage
from transformer.errors import HelixError
from transformer.progress import progress, say

_TIMEOUT = 30  # seconds of silence
_WAITS = (0, 2, 8)  # seconds before each round of the addresses that may yet answer


@dataclass(frozen=True)
class Download:
    name: str
    sha256: str
    addresses: Sequence[str]

    @property
    def path(self) -> Path:
        return storage.cache_folder() / "downloads" / self.name

    def fetch(self, alternative: str) -> Path:
        return fetch_any([self], alternative)


def fetch_any(downloads: Sequence[Download], alternative: str) -> Path:
    """One of these files, verified: any that is in the cache, or else the first that comes.

    `alternative` tells the user how to do without the download.
    """
    import pooch

    failures = {}
    for download in downloads:
        if download.path.exists():
            if pooch.file_hash(str(download.path)) == download.sha256:
                return download.path
            failures[str(download.path)] = "the file that is there has another checksum"
    pooch.get_logger().setLevel("WARNING")
    hopeful = [(download, address) for download in downloads for address in download.addresses]
    for wait in _WAITS:
        time.sleep(wait if hopeful else 0)
        for download, address in list(hopeful):
            try:
                return _retrieve(download, address)
            except (OSError, ValueError) as error:
                failures[address] = _cause(error)
                if not _may_pass(error):
                    hopeful.remove((download, address))
    first = downloads[0]
    raise HelixError(
        "\n  ".join([f"{first.name} could not be fetched.", *(f"{place}: {why}" for place, why in failures.items())])
        + f"\nGet a copy (SHA-256 {first.sha256}) and save it as {first.path}, or {alternative}."
    )


def _retrieve(download: Download, address: str) -> Path:
    import pooch

    say(f"Downloading {address}")
    download.path.parent.mkdir(parents=True, exist_ok=True)
    with progress(None, download.name, unit="B", unit_scale=True, total=1) as bar:  # pooch sets the total
        downloader = pooch.HTTPDownloader(bar, chunk_size=2**16, timeout=_TIMEOUT)
        pooch.retrieve(address, f"sha256:{download.sha256}", download.name, download.path.parent, downloader=downloader)
    return download.path


def _may_pass(error: Exception) -> bool:
    """A busy server or a broken connection may. A missing page or a wrong file won't."""
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code in (408, 429) or error.response.status_code >= 500
    return isinstance(error, requests.RequestException)


def _cause(error: Exception) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP status {error.response.status_code}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the download was cut short"
    if isinstance(error, requests.RequestException):
        return f"no answer ({type(error).__name__})"
    return "what came has another checksum, and may be a web page" if isinstance(error, ValueError) else str(error)
