"""Settings: a flag, then an ASSISTANT_* variable, then config.toml, then the default."""

import functools
import json
import os
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import platformdirs

from assistant.errors import AssistantError, suggestion
from assistant.files import replacing
from assistant.text import words

Mode = Literal["open", "always", "wake", "push"]
InsertMethod = Literal["auto", "keys", "paste"]

_FOLDER_NAME = "fuse-assistant"


def _about(text: str, **bounds: float) -> dict[str, Any]:
    return {"help": text, "bounds": bounds}


@dataclass(frozen=True)
class Settings:
    home: Path

    mode: Mode = field(default="open", metadata=_about("What speech without the wake word may do"))
    wake_words: tuple[str, ...] = field(default=("assistant", "助手"), metadata=_about("Words that address it"))
    pause_seconds: float = field(
        default=1.0, metadata=_about("The fuse fires once a pause exceeds this", ge=0.3, le=10)
    )
    unfinished_pause_seconds: float = field(
        default=2.5, metadata=_about("The pause after a plainly unfinished sentence", ge=0.3, le=30)
    )
    min_length: int = field(default=4, metadata=_about("Letters the fuse needs; a CJK character counts two", ge=0))
    microphone: str = field(default="", metadata=_about("Part of an input device's name; empty picks one"))

    engine: Literal["auto", "parakeet", "whisper", "vosk"] = field(
        default="auto", metadata=_about("The speech recogniser")
    )
    model: str = field(default="auto", metadata=_about("Name or folder of the model for live speech"))
    transcribe_model: str = field(default="auto", metadata=_about("Name or folder of the model for recordings"))
    language: str = field(default="", metadata=_about("The one language spoken; empty detects it"))
    languages: tuple[str, ...] = field(
        default=(), metadata=_about("Languages of live speech; empty means English, Mandarin and the locale's")
    )
    vocabulary: tuple[str, ...] = field(default=(), metadata=_about("Names and jargon for the recogniser"))
    device: Literal["cpu", "cuda"] = field(default="cpu", metadata=_about("Where Whisper runs"))
    threads: int = field(default=0, metadata=_about("Cores for speech recognition; 0 uses all", ge=0))

    dictation_verbatim: bool = field(default=False, metadata=_about("Dictate the recogniser's words, uncleaned"))
    dictation_key: str = field(default="super+alt+d", metadata=_about("Held in any window to dictate; empty for none"))
    command_key: str = field(default="super+alt+a", metadata=_about("Held in any window to give a command"))
    insert_by: InsertMethod = field(default="auto", metadata=_about("How text gets into a window"))
    replacements: dict[str, str] = field(default_factory=dict, metadata=_about("What to write for a dictated phrase"))
    snippets: dict[str, str] = field(default_factory=dict, metadata=_about("Texts to dictate by their names"))

    speak: bool = field(default=False, metadata=_about("Speak replies; needs the extra [voice]"))
    voice: str = field(default="", metadata=_about("Name or file of a Piper voice; empty follows the language"))
    sounds: bool = field(default=True, metadata=_about("Short sounds while the screen is out of sight"))
    notifications: bool = field(default=True, metadata=_about("Desktop notifications"))
    theme: str = field(default="textual-dark", metadata=_about("The TUI's colours"))

    llm_url: str = field(default="", metadata=_about("Chat endpoint; empty looks on this machine, 'off' means none"))
    llm_model: str = field(default="", metadata=_about("Chat model; empty picks one of the endpoint's"))
    llm_key: str = field(default="", repr=False, metadata=_about("The endpoint's API key"))
    llm_fallback_url: str = field(default="", metadata=_about("Endpoint used when the first one fails"))
    llm_fallback_model: str = field(default="", metadata=_about("Its model"))
    llm_fallback_key: str = field(default="", repr=False, metadata=_about("Its API key"))
    llm_timeout_seconds: float = field(default=60.0, metadata=_about("Longest silence from a chat model", gt=0))
    llm_temperature: float = field(default=0.6, metadata=_about("How freely the chat model samples", ge=0, le=2))
    llm_reasoning: Literal["none", "low", "medium", "high", "default"] = field(
        default="none", metadata=_about("How long the chat model thinks first; 'default' leaves it to the server")
    )
    context_tokens: int = field(default=4096, metadata=_about("Most tokens in one request to the chat model", ge=512))
    max_steps: int = field(default=8, metadata=_about("Most rounds of tool calls for one instruction", ge=1))
    tool_timeout_seconds: float = field(default=8.0, metadata=_about("For tools that name no timeout", gt=0))

    home_city: str = field(default="", metadata=_about("Overrides the remembered home city"))
    units: Literal["auto", "metric", "imperial"] = field(
        default="auto", metadata=_about("Overrides the remembered units")
    )
    weather_url: str = field(default="", metadata=_about("Replaces the host of every Open-Meteo path"))
    search_url: str = field(default="", metadata=_about("The web search page, with %s in place of the words"))
    trace_days: int = field(
        default=90, metadata=_about("Days that conversations are kept; 0 keeps them all", ge=0, le=36_500)
    )

    enabled_packs: tuple[str, ...] = field(default=(), metadata=_about("Bundled tool packs to load"))
    disabled_tools: tuple[str, ...] = field(default=(), metadata=_about("Tools and packs that are switched off"))
    packs: dict[str, dict[str, Any]] = field(default_factory=dict, metadata=_about("A table of settings for each pack"))
    mcp_servers: dict[str, dict[str, Any]] = field(
        default_factory=dict, repr=False, metadata=_about("A table for each MCP server")
    )

    @property
    def config_path(self) -> Path:
        return self.home / "config.toml"

    @property
    def database_path(self) -> Path:
        return self.home / "assistant.db"


FIELDS = {each.name: each for each in fields(Settings) if each.name != "home"}


def models_folder() -> Path:
    """Apart from the home, so that several homes share one download."""
    named = os.environ.get("ASSISTANT_MODELS")
    return Path(named).expanduser() if named else platformdirs.user_cache_path(_FOLDER_NAME) / "models"


def bundled_folder(name: Literal["models", "tools"]) -> Path:
    """A wheel carries the catalogue and the packs inside the package; a checkout has them beside it."""
    package = Path(__file__).parent
    return package / "bundled" / name if (package / "bundled").is_dir() else package.parent / name


def load_settings(flags: Mapping[str, Any] | None = None) -> Settings:
    home = home_folder()
    path = home / "config.toml"
    values = {key: checked(key, value, str(path)) for key, value in _read_file(path).items()}
    for key in FIELDS:
        if text := os.environ.get(variable := f"ASSISTANT_{key.upper()}"):
            values[key] = checked(key, text, variable)
    for key, value in (flags or {}).items():
        if key in FIELDS and value is not None:
            values[key] = checked(key, value, "the command line")
    return Settings(home=home, **values)


def home_folder() -> Path:
    named = os.environ.get("ASSISTANT_HOME")
    return Path(named).expanduser().absolute() if named else platformdirs.user_data_path(_FOLDER_NAME)


def save_setting(home: Path, key: str, value: Any) -> None:
    """Writes one setting to config.toml and keeps the rest, comments included. None restores the default."""
    import tomlkit
    from tomlkit.exceptions import ConvertError

    path = home / "config.toml"
    stored = _read_file(path)
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig")) if path.exists() else tomlkit.document()
    if value is not None:
        try:
            document[key] = checked(key, value, "the new value")
        except ConvertError:
            raise AssistantError(f"Setting '{key}' holds a null, which TOML lacks. Leave that entry out.") from None
    elif key in stored:
        del document[key]
    else:
        require_known(key, "the command line")
    content = tomlkit.dumps(document).encode()
    with replacing(path, private=True) as draft:  # It may hold API keys.
        draft.write_bytes(content)


def checked(key: str, value: Any, origin: str) -> Any:
    """The value as the setting's type. Text is accepted for any type: lists with commas, tables as JSON."""
    require_known(key, origin)
    kind = FIELDS[key].type
    if kind is str and isinstance(value, str):
        return value
    try:
        if isinstance(value, str) and get_origin(kind) is tuple:
            value = [part.strip() for part in value.replace("，", ",").split(",") if part.strip()]
        elif isinstance(value, str) and get_origin(kind) is dict:
            value = json.loads(value)
        elif isinstance(value, str) and get_origin(kind) is Literal:
            value = "".join(words(unicodedata.normalize("NFKC", value)))
        return _adapter(key).validate_python(value)
    except (ValueError, RecursionError) as error:
        problem = error.errors()[0]["msg"] if hasattr(error, "errors") else str(error)
        nearest = suggestion(str(value), get_args(kind)) if get_origin(kind) is Literal else ""
        raise AssistantError(f"Setting '{key}' in {origin} is wrong: {problem}.{nearest}") from None


def require_known(key: str, origin: str) -> None:
    if key not in FIELDS:
        hint = suggestion(key, FIELDS) or " 'assistant config' lists them."
        raise AssistantError(f"Unknown setting '{key}' in {origin}.{hint}")


@functools.cache
def _adapter(key: str) -> Any:
    from typing import Annotated

    from pydantic import Field, TypeAdapter

    bounded: Any = Annotated[FIELDS[key].type, Field(**FIELDS[key].metadata["bounds"])]
    return TypeAdapter(bounded)


def _read_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise AssistantError(f"{path} is not valid TOML in UTF-8: {error}. Correct the file or remove it.") from None
