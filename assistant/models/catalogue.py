"""The models that can be downloaded, as `models/catalogue.toml` lists them."""

import functools
import tomllib
from dataclasses import dataclass, field
from typing import Literal

from assistant.config import bundled_folder
from assistant.errors import AssistantError, suggestion


@dataclass(frozen=True)
class CatalogueEntry:
    name: str
    kind: Literal["parakeet", "whisper", "vosk", "segmenter", "embedder", "reranker", "reader", "voice", "chat"]
    about: str
    source: str
    revision: str
    sha256: str
    download_mb: int
    disk_mb: int
    licence: str
    # Paths in the repository. A source without them is a zip archive.
    files: list[str] = field(default_factory=list)


@functools.cache
def catalogue() -> dict[str, CatalogueEntry]:
    tables = tomllib.loads((bundled_folder("models") / "catalogue.toml").read_text(encoding="utf-8"))
    return {name: CatalogueEntry(name, **table) for name, table in tables.items()}


def entry_for(name: str) -> CatalogueEntry:
    if name not in catalogue():
        hint = suggestion(name, catalogue()) or " 'assistant models list' shows them."
        raise AssistantError(f"There is no model '{name}'.{hint}")
    return catalogue()[name]
