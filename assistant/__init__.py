"""A local voice assistant that never acts on half a sentence."""

import importlib
import os
from typing import TYPE_CHECKING

# These libraries read their telemetry switches once, on import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# By default OpenMP threads spin so long for each other that a busy machine slows decoding many times over.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")

if TYPE_CHECKING:
    from assistant.errors import AssistantError, TemporaryError
    from assistant.speech.transcription.job import transcribe
    from assistant.tools.context import Context
    from assistant.tools.definition import NeedsAnswer, NothingFound, Result, tool

__all__ = ["AssistantError", "Context", "NeedsAnswer", "NothingFound", "Result", "TemporaryError", "tool", "transcribe"]

_MODULES = {
    "AssistantError": "errors",
    "Context": "tools.context",
    "NeedsAnswer": "tools.definition",
    "NothingFound": "tools.definition",
    "Result": "tools.definition",
    "TemporaryError": "errors",
    "tool": "tools.definition",
    "transcribe": "speech.transcription.job",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'assistant' has no attribute {name!r}")
    return getattr(importlib.import_module(f"assistant.{_MODULES[name]}"), name)
