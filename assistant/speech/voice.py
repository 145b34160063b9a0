"""Text to speech, through Piper."""

import functools
import importlib.util
import logging
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
from markdown_it import MarkdownIt
from markdown_it.token import Token

from assistant import text
from assistant.audio.files import Samples
from assistant.errors import AssistantError, missing_extra, suggestion
from assistant.locales import language_of
from assistant.models.cache import ensure
from assistant.models.catalogue import catalogue
from assistant.threads import Progress, no_progress

# About two minutes. The rest of a longer answer is only shown.
MAX_SPOKEN_CHARACTERS = 2000
# Synthesis takes time and memory with the length of a sentence, so an endless one is cut at a space.
_PIECE = re.compile(r"\S.{0,299}(?!\S)|\S{1,100}")
# Addresses, citation marks and the emphasis of a sentence that is still being written. Piper reads [[ ]] as phonemes.
_UNSPOKEN = re.compile(r"https?://[!-~]*[\w/]|\[\d+\]|(?<![\w*)])\*+(?=[^\s*])|[`\[\]\ufffd]", re.ASCII)


def sentences(markdown: str, complete: bool = True) -> list[str]:
    """What is read aloud: no markup, code blocks or addresses. Unless `complete`, the last sentence must have ended."""
    source = text.printable(markdown[:MAX_SPOKEN_CHARACTERS])
    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(source)
    lines = filter(None, map(_spoken, blocks))
    # The parser drops trailing space, which is what shows that the last sentence has ended.
    *ended, last = text.sentences(_UNSPOKEN.sub("", "\n".join(lines)) + " " * source[-1:].isspace())
    if complete and (len(markdown) <= MAX_SPOKEN_CHARACTERS or not ended):
        ended.append(last)
    return [piece for sentence in ended for piece in _PIECE.findall(" ".join(sentence.split())) if text.words(piece)]


def _spoken(token: Token) -> str:
    match token.type:
        case "inline":
            return "".join(map(_spoken, token.children or ()))
        case "text" | "code_inline":
            return token.content
        case "softbreak" | "hardbreak":
            return " "
        case "list_item_open" if token.info:
            return f"{token.info}."
    return ""


def voice_for(sentence: str, chosen: str) -> str:
    return chosen or f"piper-{language_of(sentence)}"


def synthesise(sentence: str, voice: Any) -> tuple[Samples, int]:
    """The samples and their rate."""
    chunks = [chunk.audio_float_array for chunk in voice.synthesize(sentence)]
    return np.concatenate([np.zeros(0, np.float32), *chunks]), voice.config.sample_rate


def voice_name(name_or_file: str) -> str:
    """The name checked, or the file's whole path."""
    names = [entry.name for entry in catalogue().values() if entry.kind == "voice"]
    path = Path(name_or_file).expanduser()
    if name_or_file in names:
        return name_or_file
    if path.is_file():
        return str(path.absolute())
    hint = suggestion(name_or_file, names) or " 'assistant models list' shows the voices."
    raise AssistantError(f"There is no voice or file '{name_or_file}'.{hint}")


def require_piper() -> None:
    if not (package := importlib.util.find_spec("piper")):
        raise missing_extra("Speaking", "voice")
    # Its phonemiser would not find its data, and would take the whole process down.
    if sys.platform == "win32" and not str(package.origin).isascii():
        raise AssistantError(
            f"On Windows, Piper cannot run from {package.origin}. Install the assistant in a folder with an ASCII path."
        )


def load_voice(name_or_file: str, progress: Progress = no_progress) -> Any:
    require_piper()
    name = voice_name(name_or_file)
    return _load(next(ensure(name, progress).glob("*.onnx")) if name in catalogue() else Path(name))


@functools.cache
def _load(path: Path) -> Any:
    from piper import PiperVoice

    # It warns of each phoneme that a voice lacks, on standard error, where the screen is drawn.
    logging.getLogger("piper").setLevel(logging.ERROR)
    try:
        # Some voices fetch more files, by default into the current folder.
        return PiperVoice.load(path, download_dir=path.parent)
    except Exception as error:  # ONNX Runtime's errors share no other base.
        raise AssistantError(
            f"The voice {path} cannot be loaded ({error}). It must be a Piper .onnx file with its .onnx.json beside it."
        ) from None
