"""Keeps what was trained on the bundled phrasing beside the models, so that it is trained only once."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from assistant.config import models_folder
from assistant.files import replacing

# So many results for other versions of the phrasing are kept, for those who run several versions.
_MAX_KEPT = 3


def trained(name: str, sources: Iterable[Path], train: Callable[[], bytes]) -> bytes:
    """What `train` gives for these files, the code among them."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    path = models_folder() / "commands" / f"{name}.{digest}"
    with suppress(OSError):
        saved = path.read_bytes()
        # The checksum at its end tells a damaged file, which is trained again.
        if saved[-32:] == hashlib.sha256(memoryview(saved)[:-32]).digest():
            return saved[:-32]
    result = train()
    with suppress(OSError):  # The next start then trains again.
        with replacing(path) as draft:
            draft.write_bytes(result + hashlib.sha256(result).digest())
        for stale in sorted(path.parent.glob(f"{name}.*"), key=lambda each: -each.stat().st_mtime)[_MAX_KEPT:]:
            stale.unlink()
    return result
