"""Finds files by name, kind and age. It reads folders only, never a file's content."""

import contextlib
import os
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

# These hold the files of programs, by the hundred thousand.
_SKIPPED_FOLDERS = frozenset({"node_modules", "__pycache__", "site-packages", "venv", "AppData", "snap"})


class FoundFile(NamedTuple):
    path: str
    changed_at: float
    size: int


@dataclass(frozen=True)
class FileQuery:
    """A file fits if its name has all of `words`, folded, and ends in one of `endings` if there are any."""

    words: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()
    folders: bool = False
    since: float = float("-inf")
    before: float = float("inf")


def folded(name: str) -> str:
    """Without case and accents, so that "resume" finds "Résumé"."""
    if name.isascii():
        return name.lower()
    return "".join(each for each in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(each))


def find_files(folder: str, query: FileQuery, should_stop: Callable[[], bool]) -> tuple[list[FoundFile], bool]:
    """The files that fit, and whether the search was complete. It looks at the least deep folders first."""
    found: list[FoundFile] = []
    for entry in _entries(folder):
        if should_stop():
            return found, False
        name = folded(entry.name)
        if all(word in name for word in query.words) and name.endswith(query.endings or ""):
            with contextlib.suppress(OSError):  # It is a broken link, or has just gone.
                if entry.is_dir() if query.folders else entry.is_file():
                    facts = entry.stat()
                    if query.since <= facts.st_mtime < query.before:
                        found.append(FoundFile(entry.path, facts.st_mtime, facts.st_size))
    return found, True


def _entries(top: str) -> Iterator[os.DirEntry[str]]:
    """All that is not hidden. A link to a folder is followed only directly in `top`, so there is no circle."""
    waiting = deque([top])
    while waiting:
        folder = waiting.popleft()
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if not entry.name.startswith("."):
                    yield entry
                    if entry.name not in _SKIPPED_FOLDERS and _leads_on(entry, top, is_direct=folder == top):
                        waiting.append(entry.path)


def _leads_on(entry: os.DirEntry[str], top: str, *, is_direct: bool) -> bool:
    if not (is_direct and entry.is_symlink()):
        return entry.is_dir(follow_symlinks=False)
    # Such as Documents on another disk. A link into `top`, or to a folder around it, would give its files twice.
    target, own = Path(os.path.realpath(entry.path)), Path(os.path.realpath(top))
    return os.path.isdir(target) and not (target.is_relative_to(own) or own.is_relative_to(target))  # noqa: PTH112
