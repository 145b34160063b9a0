"""The process that converts one model. Its arguments are the kind, the download's folder and the target folder."""

import os
import sys
from pathlib import Path

from assistant.models.conversion.ctranslate import convert_embedder, convert_reader, convert_reranker, convert_whisper
from assistant.models.conversion.parakeet import convert_parakeet

_CONVERTERS = {
    "parakeet": convert_parakeet,
    "whisper": convert_whisper,
    "embedder": convert_embedder,
    "reranker": convert_reranker,
    "reader": convert_reader,
}

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)  # The assistant may be listening meanwhile.
    kind, source, target = sys.argv[1:]
    _CONVERTERS[kind](Path(source), Path(target))
