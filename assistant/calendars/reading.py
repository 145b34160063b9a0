"""Gets a calendar's text from a file, a folder or an address, and has it turned into events.

An address is a secret, so no message here holds more of it than its host.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from assistant.calendars.agenda import YEARS
from assistant.calendars.digests import without_known
from assistant.documents.files import Unreadable, decoded
from assistant.errors import AssistantError
from assistant.locales import Message
from assistant.network import is_loopback

MAX_BYTES = 50_000_000
MAX_EVENTS = 500_000

_EXPAND_SECONDS = 300
_DOWNLOAD_SECONDS = 60
_SILENCE_SECONDS = 5
_SUFFIXES = (".ics", ".ical", ".icalendar")


@dataclass(frozen=True)
class CalendarCopy:
    """`events` are rows for `Calendars.save`, and `skipped` the titles or files that could not be read."""

    name: str
    events: list[Sequence[object]]
    skipped: list[str]


# The rows of an earlier copy, by the digest of the series that they came from.
Known = Mapping[str, Sequence[Sequence[object]]]


def is_address(source: str) -> bool:
    return bool(re.match(r"(?i)(?:https?|webcals?)://", source))


def shown(source: str) -> str:
    if not is_address(source):
        return source
    try:
        return urlsplit(source).hostname or "?"
    except ValueError:
        return "?"


def look_at(source: str, year: int) -> tuple[str, Callable[[Known], CalendarCopy]]:
    """What tells this version from others, and the slow work of reading it."""
    if is_address(source):
        data = _download(source)
        # Google stamps every event with the time of the download.
        version = _digest(year, re.sub(rb"(?m)^DTSTAMP:.*", b"", data))
        return version, partial(_expanded, source, {shown(source): data}, year)
    with _explaining_files():
        files = _files(source)
    _require_size(source, sum(each.st_size for each in files.values()))

    def read(known: Known) -> CalendarCopy:
        with _explaining_files():
            contents = {name: Path(name).read_bytes() for name in files}
        return _expanded(source, contents, year, known)

    stamps = [(name, each.st_ctime_ns, each.st_mtime_ns, each.st_size) for name, each in files.items()]
    return _digest(year, ascii(stamps).encode()), read


@contextmanager
def _explaining_files() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AssistantError(Message("calendars.no_file", source=error.filename, reason=error.strerror)) from None


def _files(source: str) -> dict[str, os.stat_result]:
    if Path(source).is_file():
        return {source: Path(source).stat()}
    found, folders = {}, [source]
    for folder in folders:
        with os.scandir(folder) as entries:
            for entry in sorted(entries, key=lambda each: each.name):
                if entry.name.startswith("."):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif entry.name.lower().endswith(_SUFFIXES) and entry.is_file():
                    found[entry.path] = entry.stat()
    return found


def _download(address: str) -> bytes:
    import httpx2

    host, body, deadline = shown(address), bytearray(), time.monotonic() + _DOWNLOAD_SECONDS
    url = re.sub(r"(?i)^webcals?", "https", address)
    try:
        with httpx2.stream(
            "GET", url, follow_redirects=True, timeout=_SILENCE_SECONDS, trust_env=not is_loopback(url)
        ) as response:
            if not response.is_success:
                raise AssistantError(Message("calendars.refused", source=host, status=response.status_code))
            for chunk in response.iter_bytes():
                body += chunk
                _require_size(address, len(body))
                if time.monotonic() > deadline:
                    raise TimeoutError
    except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError, ValueError):
        raise AssistantError(Message("calendars.unreachable", source=host)) from None
    return bytes(body)


def _expanded(source: str, contents: dict[str, bytes], year: int, known: Known) -> CalendarCopy:
    """In a process of its own, which holds up no listening, and which can be ended if some rule never does."""
    # Each month all is read afresh, since the rules of time zones change.
    salt = f"{year} {time.strftime('%Y-%m')}"
    texts, kept = {}, list[Sequence[object]]()
    for name, data in contents.items():
        texts[name], unchanged = without_known(_text(name, data), known, salt + name)
        kept += [row for digest in unchanged for row in known[digest]]
    limits = {"first_year": year - YEARS, "last_year": year + YEARS, "max_events": MAX_EVENTS - len(kept)}
    child = subprocess.run(
        [sys.executable, "-P", str(Path(__file__).with_name("expander.py"))],
        input=json.dumps({"texts": texts, "timeout_seconds": _EXPAND_SECONDS} | limits).encode(),
        capture_output=True,
    )
    if child.returncode:
        raise AssistantError(Message("calendars.too_slow", source=shown(source), seconds=_EXPAND_SECONDS))
    found = json.loads(child.stdout)
    if found["events"] is None:
        raise AssistantError(Message("calendars.too_many", source=shown(source), limit=MAX_EVENTS))
    if len(found["unreadable"]) == len(texts):
        raise AssistantError(Message("calendars.no_calendar", source=shown(source)))
    name = found["name"] or (shown(source) if is_address(source) else Path(source).stem)
    return CalendarCopy(name, [*kept, *found["events"]], [*found["unreadable"], *found["skipped"]])


def _text(name: str, data: bytes) -> str:
    """Empty if it is no text."""
    try:
        # Long lines are folded by bytes, which may cut a character in two.
        text = decoded(name, re.sub(rb"\r?\n[ \t]", b"", data))
    except Unreadable:
        return ""
    return "\n".join(line.rstrip(" \t") for line in text.strip().split("\n"))


def _require_size(source: str, size: int) -> None:
    if size > MAX_BYTES:
        raise AssistantError(Message("calendars.too_large", source=shown(source), megabytes=MAX_BYTES // 10**6))


def _digest(year: int, data: bytes) -> str:
    return f"{year} {hashlib.sha256(data).hexdigest()}"
