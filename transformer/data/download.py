"""Fetch a file into the cache, from the first address that gives the right bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from transformer import storage
from transformer.errors import HelixError
from transformer.progress import progress, say

_TIMEOUT = 30  # seconds of silence


@dataclass(frozen=True)
class Download:
    name: str
    sha256: str
    addresses: Sequence[str]

    def fetch(self, alternative: str) -> Path:
        """The verified file. `alternative` tells the user how to do without the download."""
        import pooch

        path = storage.cache_folder() / "downloads" / self.name
        failures = []
        if path.exists():
            if pooch.file_hash(str(path)) == self.sha256:
                return path
            failures.append(f"{path}: the file that is there has another checksum")
        path.parent.mkdir(parents=True, exist_ok=True)
        pooch.get_logger().setLevel("WARNING")
        for address in self.addresses:
            say(f"Downloading {address}")
            try:
                with progress(None, self.name, unit="B", unit_scale=True, total=1) as bar:  # pooch sets the total
                    downloader = pooch.HTTPDownloader(bar, chunk_size=2**16, timeout=_TIMEOUT)
                    pooch.retrieve(address, f"sha256:{self.sha256}", self.name, path.parent, downloader=downloader)
                return path
            except (OSError, ValueError) as error:
                failures.append(f"{address}: {_cause(error)}")
        raise HelixError(
            "\n  ".join([f"{self.name} could not be fetched.", *failures])
            + f"\nGet a copy (SHA-256 {self.sha256}) and save it as {path}, or {alternative}."
        )


def _cause(error: Exception) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP status {error.response.status_code}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the download was cut short"
    if isinstance(error, requests.RequestException):
        return f"no answer ({type(error).__name__})"
    return "what came has another checksum, and may be a web page" if isinstance(error, ValueError) else str(error)
