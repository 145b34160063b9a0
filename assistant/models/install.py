"""From a catalogue entry to a folder that is ready to load."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from assistant.errors import AssistantError
from assistant.models.catalogue import Entry
from assistant.models.download import download
from assistant.threads import Progress


def install(entry: Entry, workspace: Path, destination: Path, progress: Progress) -> None:
    """What is in `workspace` survives an interruption, and the next attempt goes on from it."""
    fetched = workspace / "files"
    fetched.mkdir(parents=True, exist_ok=True)
    download(entry, fetched, progress)
    ready = fetched
    if entry.kind in ("whisper", "encoder"):
        ready = Path(tempfile.mkdtemp(dir=workspace)) / "model"
        ready.mkdir()
        progress(f"Preparing {entry.name}", 0, 0)
        # In a process of its own, which gives all its memory back.
        command = [sys.executable, "-P", "-m", "assistant.models.convert", entry.kind, str(fetched), str(ready)]
        outcome = subprocess.run(command, capture_output=True, text=True)
        if outcome.returncode:
            raise AssistantError(outcome.stderr)
        progress(f"Preparing {entry.name}", 1, 1)
    ready.rename(destination)
    shutil.rmtree(workspace)
