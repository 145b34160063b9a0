"""Opens the source of an answer. Its text may come from a model or a document, so it is not trusted."""

import os
from pathlib import Path

from assistant.errors import AssistantError

# Kinds that a desktop shows and never runs.
_DOCUMENT_SUFFIXES = {".md", ".markdown", ".txt", ".rst", ".pdf", ".docx", ".csv", ".tsv", ".srt", ".vtt", ".json"}


def safe_target(source: str) -> str:
    """A web address or a document as it is; for any other file, the folder that holds it."""
    if source.lower().startswith(("https://", "http://")):
        return source.partition(" # ")[0]
    # A file's name may itself contain the separator.
    parts = source.split(" # ")
    for count in range(len(parts), 0, -1):
        path = Path(" # ".join(parts[:count]))
        # Windows signs in to the host of a network path merely to look at it.
        if path.is_absolute() and not source.startswith(("\\\\", "//")) and os.path.isfile(path):  # noqa: PTH113
            path = path.resolve()
            if path.suffix.lower() in _DOCUMENT_SUFFIXES:
                return str(path)
            if not path.parent.suffix:  # On macOS a folder such as Mail.app is a program.
                return str(path.parent)
    raise AssistantError(f"Cannot open {source}: it is neither a web address nor a document on this machine.")
