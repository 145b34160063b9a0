"""The one SQLite file, shared safely between threads and processes."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from assistant.errors import AssistantError, CannotWrite, TemporaryError
from assistant.store.imports import as_if_missing

# It loads them only to know their number types, which is a fifth of the time that a typed command takes.
with as_if_missing("numpy", "pandas"):
    import sqlite_utils

Connection = sqlite_utils.Database

_BUSY_TIMEOUT_SECONDS = 30
_DISK_FULL = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_MIGRATIONS_FOLDER = Path(__file__).parent / "migrations"


class Database:
    """Opens on first use. Blocks may nest in one thread, and must not span an `await`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[Connection] = []
        self._held = threading.local()
        self._opening = threading.Lock()
        self._migrated = False

    @contextmanager
    def read(self) -> Iterator[Connection]:
        if held := getattr(self._held, "connection", None):
            yield held
            return
        try:
            with self._borrowed() as self._held.connection:
                yield self._held.connection
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error
        finally:
            self._held.connection = None

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Connection]:
        """One transaction. Any commit survives a killed process; a `durable` one survives a power cut too."""
        with self.read() as connection:
            if connection.conn.in_transaction:
                yield connection
                return
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with _transaction(connection):
                yield connection

    def purge_log(self) -> None:
        """Deleted rows are zeroed in the file, but the write-ahead log keeps copies until it is emptied."""
        with self.read() as connection:
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise TemporaryError(f"Another program is reading {self.path}; erased text stays until it closes it.")

    def close(self) -> None:
        with self._opening:
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def _borrowed(self) -> Iterator[Connection]:
        try:
            with self._opening:
                connection = self._idle.pop() if self._idle else self._connect()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in _DISK_FULL or not self.path.stat().st_size:
                raise
            # Sharing the file takes an index on disk, for which there is no room. So users take turns with it.
            with FileLock(self.path.with_suffix(".turn"), mode=0o600), closing(self._connect(alone=True)) as connection:
                yield connection
            return
        try:
            yield connection
        finally:
            self._idle.append(connection)

    def _connect(self, *, alone: bool = False) -> Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(mode=0o600)
        raw = sqlite3.connect(self.path, timeout=_BUSY_TIMEOUT_SECONDS, check_same_thread=False)
        try:
            raw.execute(f"PRAGMA locking_mode = {'EXCLUSIVE' if alone else 'NORMAL'}")
            # A first read, so that trouble with opening shows here.
            raw.execute("PRAGMA schema_version")
            connection = Connection(raw, execute_plugins=False)
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")
            if not self._migrated:
                self._migrate(connection)
                self._migrated = True
        except BaseException:
            raw.close()
            raise
        return connection

    def _migrate(self, connection: Connection) -> None:
        migrations = sqlite_utils.Migrations("assistant")
        scripts = {script.stem: script for script in sorted(_MIGRATIONS_FOLDER.glob("*.sql"))}
        applied = {migration.name for migration in migrations.applied(connection)}
        if applied - scripts.keys():
            raise AssistantError(f"{self.path} was written by a newer Assistant. Upgrade; the file is untouched.")
        if applied == scripts.keys():
            return
        for name, script in scripts.items():
            migrations(name=name)(_Script(script))
        # SQLite does not wait for its own lock when two first starts both switch to the write-ahead log.
        with FileLock(self.path.with_suffix(".lock"), mode=0o600):
            connection.enable_wal()
            with _transaction(connection):
                migrations.apply(connection)

    def _explain(self, error: sqlite3.DatabaseError) -> Exception:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                return AssistantError(f"{self.path} is damaged ({error}). Restore a backup, or move it away.")
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                return CannotWrite(f"Cannot write {self.path}: {error}. Free some disk space and try again.")
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                return CannotWrite(f"Cannot use {self.path}: {error}. Check its permissions and its folder's.")
            case sqlite3.SQLITE_BUSY:
                return TemporaryError(f"Another program keeps {self.path} locked. Close it and try again.")
        return error


class _Script:
    def __init__(self, path: Path) -> None:
        self.__name__ = path.stem
        self._path = path

    def __call__(self, connection: Connection) -> None:
        connection.executescript(self._path.read_text(encoding="utf-8"))


@contextmanager
def _transaction(connection: Connection) -> Iterator[None]:
    # Taking the write lock up front makes read-then-write atomic across processes.
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.commit()
    except BaseException:
        connection.rollback()
        raise
