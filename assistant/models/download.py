"""Fetches a model's files, resuming where an earlier attempt stopped."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath

import httpx
from huggingface_hub import constants, hf_hub_url
from huggingface_hub.utils import build_hf_headers

from assistant.errors import AssistantError, TemporaryError
from assistant.models.catalogue import Entry
from assistant.threads import Progress

MEGABYTE = 1_000_000


def download(entry: Entry, folder: Path, progress: Progress) -> None:
    remedy = f"run 'assistant models pull {entry.name}' while online, or copy the models folder from another machine"
    if constants.HF_HUB_OFFLINE:
        raise AssistantError(f"The model '{entry.name}' is not downloaded and HF_HUB_OFFLINE is set: {remedy}.")
    urls = [hf_hub_url(entry.source, path, revision=entry.revision) for path in entry.files] or [entry.source]
    headers = build_hf_headers() if entry.files else {}
    label = f"Downloading {entry.name} ({entry.download_mb:,} MB)"
    done_bytes, reported_mb = sum(path.stat().st_size for path in folder.iterdir()), -1

    def count(byte_count: int) -> None:
        nonlocal done_bytes, reported_mb
        done_bytes += byte_count
        # The catalogue's size is rounded, and reaching the total would tell watchers that the download is over.
        if (done_mb := min(done_bytes // MEGABYTE, entry.download_mb - 1)) != reported_mb:
            progress(label, reported_mb := done_mb, entry.download_mb)

    try:
        with httpx.Client(headers=headers, follow_redirects=True, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT) as client:
            for url in urls:
                _fetch(client, url, folder / PurePosixPath(url).name, count)
    except httpx.HTTPError as error:
        raise TemporaryError(f"The model '{entry.name}' could not be downloaded ({error}): {remedy}.") from None
    progress(label, entry.download_mb, entry.download_mb)


def _fetch(client: httpx.Client, url: str, target: Path, count: Callable[[int], None]) -> None:
    if target.exists():
        return
    part = target.with_name(f"{target.name}.part")
    with part.open("ab") as file:
        with client.stream("GET", url) as response:
            response.raise_for_status()
            file.truncate(0)
            for block in response.iter_bytes():
                count(file.write(block))
    part.rename(target)
