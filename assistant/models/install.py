"""From a catalogue entry to a folder that is ready to load."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from assistant.errors import AssistantError
from assistant.models.catalogue import CatalogueEntry
from assistant.models.download import download
from assistant.models.integrity import record_sizes
from assistant.threads import Progress


def install(entry: CatalogueEntry, workspace: Path, destination: Path, progress: Progress) -> None:
    """What is in `workspace` survives an interruption, and the next attempt goes on from it."""
    fetched = workspace / "fetched"
    fetched.mkdir(parents=True, exist_ok=True)
    weights = download(entry, fetched, progress)
    if entry.kind in ("segmenter", "voice", "chat"):
        ready = fetched
    else:
        # Named after this process: the converter of one that was killed may still be writing.
        ready = workspace / f"prepared-{os.getpid()}"
        ready.mkdir(exist_ok=True)
        progress(f"Preparing {entry.name}", 0, 1)
        try:
            ready = _unpack(weights, ready) if entry.kind == "vosk" else _convert(entry, fetched, ready)
        finally:
            progress(f"Preparing {entry.name}", 1, 1)
    record_sizes(ready)
    for path in filter(Path.is_file, ready.rglob("*")):
        # A power cut must not leave the folder in place with empty files in it.
        with path.open("r+b") as file:
            os.fsync(file)
    shutil.rmtree(destination, ignore_errors=True)  # A damaged copy.
    ready.rename(destination)
    shutil.rmtree(workspace, ignore_errors=True)


def _unpack(archive: Path, target: Path) -> Path:
    shutil.unpack_archive(archive, target)
    return target / archive.stem


def _convert(entry: CatalogueEntry, source: Path, target: Path) -> Path:
    """In a process of its own, which gives all its memory back."""
    command = [sys.executable, "-P", "-m", "assistant.models.conversion", entry.kind, str(source), str(target)]
    outcome = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if outcome.returncode:
        shutil.rmtree(target)
        cause = outcome.stderr.strip().rpartition("\n")[2] or f"status {outcome.returncode}"
        raise AssistantError(
            f"The model '{entry.name}' could not be converted ({cause}). It needs about {entry.disk_mb:,} MB of free "
            f"disk and memory; 'assistant models remove {entry.name}' starts afresh."
        )
    return target
