"""Keeps the stored passages in step with the files in the added folders."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from assistant.documents.files import Unreadable
from assistant.documents.passages import Block
from assistant.documents.readers import is_document, read_passages
from assistant.errors import AssistantError
from assistant.retrieval.terms import index_terms
from assistant.store.bulk import insert_rows
from assistant.store.database import Database
from assistant.text import printable
from assistant.threads import Progress, no_progress

# Raised when the readers change what they make of a file, so that every file is read again.
_READERS_VERSION = 3
# What a search reads by itself of the files that have changed.
_QUICK_SECONDS = 0.5
_QUICK_FILE_BYTES = 300_000
_SKIPPED_FOLDERS = {"node_modules", "__pycache__", "__MACOSX", "site-packages"}
_LEAVES = "it is a link that leaves the added folders"


@dataclass
class Report:
    """`skipped` and `partly_read` give the reason for each path."""

    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    partly_read: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Folder:
    path: str
    files: int
    passages: int
    skipped: dict[str, str]
    partly_read: dict[str, str]


def stamp_of(path: str) -> str:
    """Differs whenever the file may have changed; empty if it is gone."""
    try:
        status = os.lstat(path)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {_READERS_VERSION}"


class Folders:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, folder: Path) -> None:
        folder = folder.expanduser().resolve()
        if not folder.is_dir():
            remedy = "Add the folder that holds it" if folder.exists() else "Check the path"
            raise AssistantError(f"{folder} is not a folder. {remedy}.")
        if printable(str(folder)) != str(folder):
            raise AssistantError(f"The name of {folder} is not valid text. Rename the folder.")
        with self._database.write() as connection:
            connection.execute("INSERT OR IGNORE INTO folders VALUES (?)", [str(folder)])

    def remove(self, folder: Path) -> None:
        """Erases its passages, except those that another added folder holds too."""
        path = printable(str(folder.expanduser().resolve()))
        with self._database.write() as connection:
            if not connection.execute("DELETE FROM folders WHERE path = ?", [path]).rowcount:
                raise AssistantError(f"{path} was not added. 'assistant docs list' shows the folders.")
            roots = self._roots()
            self._drop([each for each in self._known() if not _is_inside(each, roots)])

    def described(self) -> list[Folder]:
        query = """SELECT path, problem, count(passages.id) FROM documents LEFT JOIN passages ON document = documents.id
                   GROUP BY documents.id ORDER BY path"""
        with self._database.read() as connection:
            documents = connection.execute(query).fetchall()
        described = []
        for root in self._roots():
            inside = [row for row in documents if _is_inside(row[0], [root])]
            counts = [count for _, _, count in inside if count]
            skipped = {path: problem for path, problem, count in inside if problem and not count}
            partly_read = {path: problem for path, problem, count in inside if problem and count}
            described.append(Folder(root, len(counts), sum(counts), skipped, partly_read))
        return described

    def refresh(self, progress: Progress = no_progress, *, quickly: bool = False) -> Report:
        """Reads the files that are new or changed, and drops those that are gone. Each file is committed alone."""
        report, roots, known = Report(), self._roots(), self._known()
        found = dict(item for root in roots for item in _walk(root, roots, report))
        # A folder that cannot be listed may be on a drive that comes back.
        gone = [path for path in known.keys() - found.keys() if not _is_inside(path, list(report.skipped))]
        self._drop(gone)
        report.removed = len(gone)
        changed = [path for path, stamp in found.items() if known.get(path, ("",))[0] != stamp]
        for path in found.keys() - changed:
            _, problem, has_passages = known[path]
            if problem:
                (report.partly_read if has_passages else report.skipped)[path] = problem
            report.unchanged += has_passages or not problem
        deadline = time.monotonic() + _QUICK_SECONDS
        for done, path in enumerate(changed, 1):
            if not quickly or (time.monotonic() < deadline and int(found[path].split()[0]) <= _QUICK_FILE_BYTES):
                self._index(path, found[path], report)
                progress("Reading documents", done, len(changed))
        return report

    def read_again(self, path: str, old_stamp: str) -> None:
        """A file that a search has found out of date: if it is small, or if only the readers have changed."""
        stamp = stamp_of(path)
        is_plain_file = stamp and os.path.realpath(path) == path and Path(path).is_file()
        if is_plain_file and (stamp.split()[:3] == old_stamp.split()[:3] or int(stamp.split()[0]) <= _QUICK_FILE_BYTES):
            self._index(path, stamp, Report())

    def _index(self, path: str, stamp: str, report: Report) -> None:
        try:
            blocks = read_passages(Path(path))
            passages, problem = [each for each in blocks if each.text], "".join(each.left_out for each in blocks)
            report.indexed += 1
            if problem:
                report.partly_read[path] = problem
        except Unreadable as error:
            passages, problem = [], printable(error.reason)
            report.skipped[path] = problem
        rows = [_row(Path(path).stem, passage) for passage in passages]
        with self._database.write(durable=False) as connection:
            # The folder may have been removed while the file was read.
            if not _is_inside(path, self._roots()):
                return
            # A passage that an edit left alone keeps its vector.
            vectors = connection.execute(
                """SELECT vector, context, text FROM documents JOIN passages ON document = documents.id
                   JOIN passages_vectors ON passages_vectors.id = passages.id WHERE path = ?""",
                [path],
            )
            kept = {(context, text): vector for vector, context, text in vectors}
            self._drop([path])
            insert = "INSERT INTO documents (path, stamp, problem) VALUES (?, ?, ?)"
            document = connection.conn.execute(insert, [path, stamp, problem]).lastrowid
            ids = insert_rows(connection, "passages", [row | {"document": document} for row in rows])
            unchanged = zip(ids, (kept.get((row["context"], row["text"])) for row in rows), strict=True)
            insert_rows(connection, "passages_vectors", [{"id": each, "vector": old} for each, old in unchanged if old])

    def _drop(self, paths: list[str]) -> None:
        if paths:
            with self._database.write(durable=False) as connection:
                connection.conn.executemany("DELETE FROM documents WHERE path = ?", zip(paths))

    def _roots(self) -> list[str]:
        with self._database.read() as connection:
            return [path for (path,) in connection.execute("SELECT path FROM folders ORDER BY path")]

    def _known(self) -> dict[str, tuple[str, str, bool]]:
        """Each file's stamp, its problem, and whether it has passages."""
        query = (
            "SELECT path, stamp, problem, EXISTS (SELECT 1 FROM passages WHERE document = documents.id) FROM documents"
        )
        with self._database.read() as connection:
            return {path: (stamp, problem, bool(read)) for path, stamp, problem, read in connection.execute(query)}


def _walk(root: str, roots: list[str], report: Report) -> Iterator[tuple[str, str]]:
    """Each document with its stamp. No link is followed: what one leads to inside the folders is found anyway."""
    folders = [root]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            report.skipped[folder] = str(error.strerror).lower()
            continue
        for entry in entries:
            if entry.name.startswith((".", "~$")) or entry.name in _SKIPPED_FOLDERS:
                continue
            if entry.is_symlink() or printable(entry.name) != entry.name:
                _explain_skipping(entry.path, roots, report)
            elif entry.is_dir():
                folders.append(entry.path)
            elif entry.is_file() and is_document(entry.name) and (stamp := stamp_of(entry.path)):
                yield entry.path, stamp


def _explain_skipping(path: str, roots: list[str], report: Report) -> None:
    if printable(path) != path:
        report.skipped[printable(path)] = "its name is not valid text; rename it"
    elif not _is_inside(os.path.realpath(path), roots):
        # With the arrow it names no stored path, so whatever was indexed under the link's name is dropped.
        report.skipped[f"{path} -> {os.path.realpath(path)}"] = _LEAVES


def _is_inside(path: str, folders: list[str]) -> bool:
    return any(f"{path}{os.sep}".startswith(folder.rstrip(os.sep) + os.sep) for folder in folders)


def _row(name: str, passage: Block) -> dict[str, str]:
    heading = passage.place or (passage.headings[-1] if passage.headings else "")
    context = " > ".join([name.replace("_", " "), *passage.headings])
    heading, context, text = map(printable, (heading, context, passage.text))
    return {"heading": heading, "context": context, "text": text, "terms": index_terms(f"{context} {text}")}
