"""Models on disk. A model's folder appears in one rename, and one that is damaged later is fetched again."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from assistant.config import models_folder
from assistant.errors import AssistantError
from assistant.models.catalogue import entry_for
from assistant.models.integrity import is_whole
from assistant.models.runtime import require_runtime
from assistant.threads import Progress, no_progress

_WAIT_REPORT_SECONDS = 0.5


def folder_of(name: str) -> Path:
    entry = entry_for(name)
    return models_folder() / f"{entry.name}-{entry.revision[:8]}"


def is_cached(name: str) -> bool:
    return is_whole(entry_for(name), folder_of(name))


def ensure(name: str, progress: Progress = no_progress) -> Path:
    """The model's folder, ready to load. Only the first call uses the network."""
    require_runtime()
    folder = folder_of(name)
    if is_cached(name):
        return folder
    from assistant.models.install import install

    try:
        with _exclusive(name, progress):
            if not is_cached(name):
                install(entry_for(name), _unfinished(folder), folder, progress)
    except AssistantError as error:
        if folder.exists():
            raise type(error)(
                f"The copy of '{name}' in {folder} is damaged, and must be fetched again. {error}"
            ) from None
        raise
    except OSError as error:
        raise AssistantError(
            f"The model '{name}' cannot be saved in {models_folder()}: {error.strerror or error}. "
            "Make room there, or set ASSISTANT_MODELS to another folder."
        ) from None
    return folder


def remove(name: str) -> bool:
    """Deletes the model and any unfinished download of it. False if there was neither."""
    folder = folder_of(name)
    unfinished = _unfinished(folder)
    if not (folder.exists() or unfinished.exists()):
        return False
    with _exclusive(name, no_progress):
        shutil.rmtree(unfinished, ignore_errors=True)
        if folder.exists():
            # Renamed first, so that an interruption cannot leave half a model in place.
            shutil.rmtree(folder.rename(unfinished))
    return True


def _unfinished(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.partial")


@contextmanager
def _exclusive(name: str, progress: Progress) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(models_folder() / ".locks" / name, timeout=_WAIT_REPORT_SECONDS)
    label, waited = f"Waiting for another download of {name}", False
    while not lock.is_locked:
        try:
            lock.acquire()
        except Timeout:
            waited = True
            progress(label, 0, 1)
    try:
        if waited:
            progress(label, 1, 1)
        yield
    finally:
        lock.release()
