"""Fetches a model's files, going on from wherever an earlier attempt stopped."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import httpx2
from huggingface_hub import constants as hub

from assistant.errors import AssistantError, TemporaryError
from assistant.models.catalogue import CatalogueEntry
from assistant.threads import Progress

_MEGABYTE = 1_000_000
_CONNECT_SECONDS = 10


def download(entry: CatalogueEntry, folder: Path, progress: Progress) -> Path:
    """Returns the file of weights, checked against the catalogue."""
    remedy = f"Run 'assistant models pull {entry.name}' while online, or copy the models folder from another machine."
    if hub.HF_HUB_OFFLINE:
        raise AssistantError(f"The model '{entry.name}' is not downloaded, and HF_HUB_OFFLINE is set. {remedy}")
    repository = f"{hub.ENDPOINT}/{entry.source}/resolve/{entry.revision}"
    urls = [f"{repository}/{path}" for path in entry.files] or [entry.source]
    label, reported_mb = f"Downloading {entry.name} ({entry.download_mb:,} MB)", -1

    def report(file_bytes: int) -> None:
        nonlocal reported_mb
        # Reaching the total would tell watchers that the download is over.
        if (done_mb := min(file_bytes // _MEGABYTE, entry.download_mb - 1)) > reported_mb:
            progress(label, reported_mb := done_mb, entry.download_mb)

    timeout = httpx2.Timeout(hub.HF_HUB_DOWNLOAD_TIMEOUT, connect=_CONNECT_SECONDS)
    try:
        # Uncompressed, so that a range counts the bytes that are on disk.
        with httpx2.Client(headers={"Accept-Encoding": "identity"}, follow_redirects=True, timeout=timeout) as client:
            *_, weights = [_fetch(client, url, folder, report) for url in urls]
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:  # The last is a proxy of an unknown kind.
        cause = f"HTTP {error.response.status_code}" if isinstance(error, httpx2.HTTPStatusError) else str(error)
        mirror = f" If {hub.ENDPOINT} is out of reach, as in mainland China, set HF_ENDPOINT to a mirror." * bool(
            entry.files
        )
        raise TemporaryError(f"The model '{entry.name}' could not be downloaded ({cause}). {remedy}{mirror}") from None
    finally:
        if reported_mb >= 0:
            progress(label, entry.download_mb, entry.download_mb)
    with weights.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() == entry.sha256:
            return weights
    shutil.rmtree(folder)
    raise TemporaryError(f"The download of '{entry.name}' was damaged, and has been deleted. {remedy}")


def _fetch(client: httpx2.Client, url: str, folder: Path, report: Callable[[int], None]) -> Path:
    target = folder / PurePosixPath(url).name
    part = target.with_name(f"{target.name}.part")
    furthest_bytes = 0
    while not target.exists():
        try:
            _append(client, url, part, report)
            part.rename(target)
        except httpx2.TransportError:
            # A connection that drops is tried again for as long as each attempt gets further.
            if part.stat().st_size <= furthest_bytes:
                raise
            furthest_bytes = part.stat().st_size
    return target


def _append(client: httpx2.Client, url: str, part: Path, report: Callable[[int], None]) -> None:
    with part.open("ab") as file:
        headers = {"Range": f"bytes={file.tell()}-"} if file.tell() else {}
        with client.stream("GET", url, headers=headers) as response:
            if response.status_code == httpx2.codes.RANGE_NOT_SATISFIABLE:
                return  # Nothing is missing.
            if response.raise_for_status().status_code != httpx2.codes.PARTIAL_CONTENT:
                file.truncate(file.seek(0))
            for block in response.iter_bytes():
                file.write(block)
                report(file.tell())
