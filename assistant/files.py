"""Writing a file so that readers see all of it or none."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path, *, private: bool = False) -> Iterator[Path]:
    """Yields a draft beside the target, which takes its place if the block succeeds and has not moved the draft."""
    target = target.resolve()
    target.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(8)}.partial")
    draft.touch(mode=0o600 if private else 0o666)
    try:
        yield draft
        if draft.exists():
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
