"""A home as one zip file, and back: the database, the settings and every file of the user's."""

import errno
import filecmp
import json
import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path, PurePosixPath

from assistant.errors import AssistantError
from assistant.files import replacing
from assistant.store.database import Database

MAX_BYTES = 10 * 10**9
MAX_FILES = 100_000
DATABASE = "assistant.db"

_FORMAT = 1
_MANIFEST = "assistant-backup.json"
_FOLDER = "home"
_STAGING_PREFIX = ".restoring-"
# What belongs to a running process, or is made again when it is missing.
_PASSING = (
    f"{DATABASE}*",
    "assistant.lock",
    "instance.lock",
    "api-token.lock",
    "meetings.lock",
    "control.*",
    f"{_STAGING_PREFIX}*",
)
_BOOKKEEPING_TABLES = ("sqlite_", "_sqlite_", "index_revisions")
_BUSY_TIMEOUT_SECONDS = 30


def back_up(home: Path, target: Path, *, without: Path) -> int:
    """Returns the number of files. It changes nothing in the home, and leaves out the folder `without`."""
    database = home / DATABASE
    if target.resolve() in {each.resolve() for each in (database, home / "config.toml")}:
        raise AssistantError(f"{target} is part of what is backed up. Name another file.")
    files = list(_files_in(home, home, {target.resolve(), without.resolve(), home.resolve()})) if home.is_dir() else []
    if not files and not database.exists():
        raise AssistantError(f"{home} holds nothing to back up.")
    _check_limits(home, [path.stat().st_size for path in [*files, database] if path.exists()])
    count = len(files) + database.exists()
    with (
        replacing(target, private=True) as draft,
        tempfile.TemporaryDirectory(prefix=_STAGING_PREFIX, dir=draft.parent) as scratch,
        draft.open("wb") as file,
    ):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.writestr(_MANIFEST, json.dumps({"format": _FORMAT, "files": count}))
            if database.exists():
                archive.write(_snapshot(database, Path(scratch) / DATABASE), f"{_FOLDER}/{DATABASE}")
            for path in files:
                archive.write(path, f"{_FOLDER}/{path.relative_to(home).as_posix()}")
        file.flush()
        os.fsync(file)
    return count


def restore(source: Path, home: Path, may_replace: Callable[[list[str]], bool]) -> int:
    """Returns the number of files. Nothing changes until all of the backup has been unpacked and checked.

    `may_replace` is asked with the names of what would be lost. Files that the backup lacks stay.
    """
    with tempfile.TemporaryDirectory(prefix=_STAGING_PREFIX, dir=home) as scratch:
        new, old = Path(scratch) / "new", Path(scratch) / "old"
        names = _unpack(source, new)
        if DATABASE in names:
            _upgrade(source, new / DATABASE)
        changed = [name for name in names if name != DATABASE and _differs(new / name, home / name)]
        lost = [name for name in changed if os.path.lexists(home / name)]
        lost += [DATABASE] if DATABASE in names and _holds_data(home / DATABASE) else []
        if lost and not may_replace(lost):
            raise AssistantError("Nothing was restored. In a script, confirm with --yes.")
        with ExitStack() as rollback:
            for name in changed:
                _move_in(new / name, home / name, old / name, rollback)
            if DATABASE in names:
                _replace_database(new / DATABASE, home / DATABASE, old, rollback)
            rollback.pop_all()
    return len(names)


def _files_in(folder: Path, home: Path, skipped: set[Path]) -> Iterator[Path]:
    """Links are followed, since settings and tools often live in a folder of dotfiles."""
    for path in sorted(folder.iterdir()):
        passing = path.name == "__pycache__" or (folder == home and any(map(path.match, _PASSING)))
        if passing or (real := Path(os.path.realpath(path))) in skipped:
            continue
        if path.is_dir():
            yield from _files_in(path, home, skipped | {real})
        elif path.is_file():
            yield path


def _check_limits(name: Path, sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        raise AssistantError(f"{name} holds more than a backup can: {MAX_FILES:,} files, or {MAX_BYTES // 10**9} GB.")


def _connect(path: Path) -> closing[sqlite3.Connection]:
    """Unlike `Database`, it migrates nothing."""
    return closing(sqlite3.connect(path, timeout=_BUSY_TIMEOUT_SECONDS))


def _snapshot(database: Path, copy: Path) -> Path:
    """One moment's state, with what is still in the write-ahead log and without free pages."""
    try:
        with _connect(database) as connection:
            connection.execute("VACUUM INTO ?", [str(copy)])
    except sqlite3.DatabaseError as error:
        raise AssistantError(f"Cannot copy {database}: {error}. No backup was written.") from None
    return copy


def _unpack(source: Path, folder: Path) -> list[str]:
    with source.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                members = [each for each in archive.infolist() if not each.is_dir() and each.filename != _MANIFEST]
                # `zipfile` unpacks no more than the listed sizes.
                _check_limits(source, [each.file_size for each in members])
                with archive.open(_MANIFEST) as listed:
                    manifest = json.loads(listed.read(10_000))
                if manifest["format"] > _FORMAT:
                    raise _newer(source)
                if len(members) != manifest["files"]:
                    raise ValueError(f"it has {len(members)} files, not {manifest['files']}")
                return [_extract(archive, each, folder) for each in members]
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError) as error:
            raise _damaged(source, error) from None
        except OSError as error:
            # A wrong offset in the archive makes a seek fail.
            if error.errno == errno.EINVAL:
                raise _damaged(source, error.strerror) from None
            raise


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path) -> str:
    name = PurePosixPath(member.filename).relative_to(_FOLDER)
    path = folder / name
    if ".." in name.parts or not path.resolve().is_relative_to(folder.resolve()):
        raise ValueError(f"it names {member.filename}")
    _make_folders(path.parent)
    path.touch(mode=0o600 | (member.external_attr >> 16 & 0o100))
    with archive.open(member) as packed, path.open("wb") as unpacked:
        shutil.copyfileobj(packed, unpacked)
        unpacked.flush()
        os.fsync(unpacked)
    return name.as_posix()


def _upgrade(source: Path, path: Path) -> None:
    try:
        with _connect(path) as connection:
            if (verdict := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise _damaged(source, verdict)
            migrated = connection.execute("SELECT 1 FROM sqlite_master WHERE name = '_sqlite_migrations'").fetchone()
            applied = connection.execute("SELECT name FROM _sqlite_migrations").fetchall() if migrated else []
    except sqlite3.DatabaseError as error:
        raise _damaged(source, error) from None
    if any(not (Path(__file__).parent / "migrations" / f"{name}.sql").exists() for (name,) in applied):
        raise _newer(source)
    with closing(Database(path)) as database, database.read() as connection:
        connection.enable_wal()


def _differs(new: Path, present: Path) -> bool:
    return not (present.is_file() and filecmp.cmp(new, present, shallow=False))


def _holds_data(path: Path) -> bool:
    """A damaged database counts, since something may still be rescued from it."""
    if not path.exists():
        return False
    try:
        with _connect(path) as connection:
            tables = [name for _, name, kind, *_ in connection.execute("PRAGMA main.table_list") if kind == "table"]
            own = [name for name in tables if not name.startswith(_BOOKKEEPING_TABLES)]
            return not own or any(connection.execute(f'SELECT 1 FROM "{name}"').fetchone() for name in own)
    except sqlite3.DatabaseError:
        return True


def _move_in(new: Path, place: Path, kept: Path, rollback: ExitStack) -> None:
    _move_out(place, kept, rollback)
    _make_folders(place.parent)
    rollback.callback(place.unlink, missing_ok=True)
    shutil.move(new, place)


def _move_out(place: Path, kept: Path, rollback: ExitStack) -> None:
    if os.path.lexists(place):
        _make_folders(kept.parent)
        shutil.move(place, kept)
        rollback.callback(shutil.move, kept, place)


def _replace_database(new: Path, place: Path, old: Path, rollback: ExitStack) -> None:
    """In one transaction, so that a command which has the file open sees the old state or the new one."""

    def give_up_if_locked(status: int, *_: int) -> None:
        if status == sqlite3.SQLITE_BUSY:
            raise AssistantError(f"Another program keeps {place} locked. Nothing was restored.")

    try:
        if place.exists():
            with _connect(new) as source, _connect(place) as target:
                source.backup(target, progress=give_up_if_locked)
                # The log would keep what was replaced.
                target.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            return
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise AssistantError(f"Cannot write {place}: {error}. Nothing was restored.") from None
    for log in (f"{DATABASE}-wal", f"{DATABASE}-shm"):
        _move_out(place.with_name(log), old / log, rollback)
    _move_in(new, place, old / DATABASE, rollback)


def _make_folders(folder: Path) -> None:
    for each in [*reversed(folder.parents), folder]:
        if not each.exists():
            each.mkdir(mode=0o700)


def _damaged(source: Path, cause: object) -> AssistantError:
    return AssistantError(f"{source} is damaged, or is no backup of Assistant ({cause}). Nothing was restored.")


def _newer(source: Path) -> AssistantError:
    return AssistantError(f"{source} was written by a newer Assistant. Upgrade first. Nothing was restored.")
