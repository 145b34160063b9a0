"""Opens users' files within limits that keep a hostile or mistaken one from exhausting the machine."""

import io
import re
import zipfile
from pathlib import Path

from assistant.errors import AssistantError

MAX_FILE_BYTES = 100_000_000
MAX_LINES = 2_000_000
_MAX_COMPRESSION = 100
# A name or two with an accent fits many encodings about equally, and this one is by far the most common.
_WESTERN_LEAD = 0.04
# As in a saved terminal session. They would stick to words, or make the file look binary.
_COLOUR_CODE = re.compile(rb"\x1b\[[\d;]*[mK]")


class Unreadable(AssistantError):
    """A file that cannot be read, and why."""

    def __init__(self, name: Path | str, reason: str) -> None:
        super().__init__(f"Cannot read {name}: {reason}.")
        self.reason = reason


def check_size(name: Path | str, size_bytes: int) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise Unreadable(name, f"it holds more than {MAX_FILE_BYTES // 10**6} MB; split it")


def check_count(name: Path | str, count: int, most: int, things: str) -> None:
    if count > most:
        raise Unreadable(name, f"it has more than {most:,} {things}; split it")


def check_archive(path: Path) -> None:
    """The listed sizes can be trusted, because `zipfile` unpacks no more than they say."""
    with zipfile.ZipFile(path) as archive:
        unpacked_bytes = sum(member.file_size for member in archive.infolist())
    check_size(path, unpacked_bytes)
    if unpacked_bytes > _MAX_COMPRESSION * max(path.stat().st_size, 20_000):
        raise Unreadable(path, f"it unpacks to over {_MAX_COMPRESSION} times its size, which no real document does")


def read_text(path: Path) -> str:
    check_size(path, path.stat().st_size)
    with path.open("rb") as file:
        return decoded(path, file.read(MAX_FILE_BYTES + 1))


def decoded(name: Path | str, data: bytes) -> str:
    """The text, with every kind of line end as a newline."""
    import chardet

    check_size(name, len(data))
    data = _COLOUR_CODE.sub(b"", data)
    era = chardet.EncodingEra.MODERN_WEB
    guesses = chardet.detect_all(data, ignore_threshold=True, encoding_era=era, max_bytes=MAX_FILE_BYTES)
    found = max(guesses, key=lambda each: each["confidence"] + _WESTERN_LEAD * (each["encoding"] == "Windows-1252"))
    if not found["encoding"]:
        raise Unreadable(name, "it is not plain text; save it as UTF-8, without control characters")
    text = io.TextIOWrapper(io.BytesIO(data), found["encoding"], errors="replace").read()
    check_count(name, text.count("\n"), MAX_LINES, "lines")
    # Fixed-width exports pad with NULs.
    return text.replace("\0", "")
