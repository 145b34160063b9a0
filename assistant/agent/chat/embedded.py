"""The extra [llm]: llama.cpp's server inside this process."""

import functools
import importlib.util
import secrets
import threading
from pathlib import Path

from assistant.config import Settings
from assistant.errors import AssistantError, missing_extra
from assistant.locales import Message
from assistant.models.cache import ensure, is_cached
from assistant.threads import Progress

CATALOGUE_NAME = "chat"

_starting = threading.Lock()


def is_installed() -> bool:
    return bool(importlib.util.find_spec("xllamacpp"))


def is_ready(settings: Settings) -> bool:
    """Whether it can start without a download of gigabytes that nobody asked for."""
    has_model = _own_file(settings.llm_model) or (not settings.llm_model and is_cached(CATALOGUE_NAME))
    return bool(has_model) and is_installed()


def start(model: str, context_tokens: int, progress: Progress) -> tuple[str, str, str]:
    """The URL, model name and key of a server that lives as long as the process."""
    if not is_installed():
        raise missing_extra("A model inside the assistant", "llm")
    path = _own_file(model) or next(ensure(model or CATALOGUE_NAME, progress).glob("*.gguf"), None)
    if not path or not path.is_file():
        raise AssistantError(Message("chat.no_gguf", model=model))
    with _starting:
        _, url, key = _server(path, context_tokens)
    return url, path.stem, key


def _own_file(model: str) -> Path | None:
    return Path(model).expanduser() if model.lower().endswith(".gguf") else None


@functools.cache
def _server(path: Path, context_tokens: int) -> tuple[object, str, str]:
    import xllamacpp

    # Other users of this machine can reach a loopback port.
    key = secrets.token_hex(16)
    parameters = xllamacpp.CommonParams()
    parameters.model.path = str(path)
    parameters.n_ctx = context_tokens
    parameters.n_parallel = 1
    parameters.api_keys = [key]
    parameters.enable_reasoning = 0
    parameters.ui = False
    parameters.verbosity = 0
    try:
        server = xllamacpp.Server(parameters)
    except RuntimeError as error:
        raise AssistantError(Message("chat.unloadable", path=path, detail=error)) from None
    return server, f"{server.listening_address}/v1", key
