"""Tells a whole model from one that a full disk or an interrupted copy has cut short."""

import functools
import hashlib
import json
import os
import struct
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from assistant.files import replacing
from assistant.models.catalogue import CatalogueEntry

_RECORD = "SIZES"
_CTRANSLATE_FILES = ("model.bin", "config.json", "vocabulary.json")
_CONVERTED_FILES = {
    "whisper": [*_CTRANSLATE_FILES, "tokenizer.json"],
    "reranker": [*_CTRANSLATE_FILES, "tokenizer.json", "classifier.npz"],
    "embedder": [f"{part}/{name}" for part in ("all", "core") for name in (*_CTRANSLATE_FILES, "pieces.model")],
}


def record_sizes(folder: Path) -> None:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != _RECORD)
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in files if path.name[0] != "."}
    with replacing(folder / _RECORD) as draft:
        draft.write_text(json.dumps(sizes))


def is_whole(entry: CatalogueEntry, folder: Path) -> bool:
    """Each file has the size that it had when the model was made. A model from 0.1.0 has no record, and is examined."""
    try:
        if (folder / _RECORD).exists():
            sizes = json.loads((folder / _RECORD).read_bytes())
            return all((folder / name).stat().st_size == size for name, size in sizes.items())
        if not (folder.is_dir() and _passes_examination(entry, folder)):
            return False
    except (OSError, ValueError, struct.error):
        return False
    with suppress(OSError):
        record_sizes(folder)
    return True


def _passes_examination(entry: CatalogueEntry, folder: Path) -> bool:
    if entry.kind in _CONVERTED_FILES:
        return all(_is_complete(folder / name) for name in _CONVERTED_FILES[entry.kind])
    if entry.kind in ("voice", "chat"):
        *others, weights = (folder / Path(name).name for name in entry.files)
        return all(map(_is_complete, others)) and _digest(weights, weights.stat().st_mtime_ns) == entry.sha256
    # Only the archive has a checksum, so the sum of the sizes has to do. The catalogue rounds it up.
    megabytes = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
    return entry.kind == "vosk" and megabytes > entry.disk_mb - 1.5


def _is_complete(path: Path) -> bool:
    with path.open("rb") as file:
        match path.suffix:
            case ".json":
                return json.load(file) is not None
            case ".npz":
                return zipfile.is_zipfile(file)
            case ".bin":
                return _ctranslate_bytes(file) == path.stat().st_size
        return _is_sentencepiece(file.read())


def _is_sentencepiece(content: bytes) -> bool:
    from google.protobuf.message import DecodeError
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    try:
        return bool(ModelProto.FromString(content).HasField("normalizer_spec"))  # It is written last.
    except DecodeError:
        return False


def _ctranslate_bytes(file: BinaryIO) -> int:
    """The length that the file's own headers add up to: a name, then the tensors, then their other names."""

    def number(code: str) -> int:
        return int(struct.unpack(code, file.read(struct.calcsize(code)))[0])

    def skip(count: int) -> None:
        file.seek(count, os.SEEK_CUR)

    skip(4)
    skip(number("<H") + 4)
    for _ in range(number("<I")):
        skip(number("<H"))
        skip(4 * number("B") + 1)
        skip(number("<I"))
    for _ in range(2 * number("<I")):
        skip(number("<H"))
    return file.tell()


@functools.cache
def _digest(path: Path, modified_ns: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
