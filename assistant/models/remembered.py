"""Results that are slow to get and safe to lose. They live beside the models, so that every home shares them."""

import hashlib
from contextlib import suppress
from pathlib import Path

from assistant.config import models_folder
from assistant.files import replacing


def fingerprint(file: Path, *facts: object) -> str:
    """Changes when the file or any of the facts does."""
    status = file.stat()
    return hashlib.sha256(ascii((file.resolve(), status.st_size, status.st_mtime_ns, facts)).encode()).hexdigest()[:24]


def remembered_path(name: str, file: Path, *facts: object) -> Path:
    return models_folder() / ".remembered" / f"{fingerprint(file, *facts)}-{name}"


def remember(path: Path, content: bytes) -> None:
    """Other processes see all of it or none. A read-only cache only costs the time again."""
    with suppress(OSError), replacing(path) as draft:
        draft.write_bytes(content)
