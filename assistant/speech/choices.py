"""Turns the names in the settings into model folders."""

from pathlib import Path

from assistant.config import Settings
from assistant.errors import AssistantError, suggestion
from assistant.models.cache import ensure
from assistant.models.catalogue import catalogue
from assistant.speech.languages import live_languages
from assistant.threads import Progress

_MARK_OF_A_MODEL = {"whisper": "model.bin", "vosk": "**/final.mdl"}


def model_name(settings: Settings, name: str) -> str:
    """The name checked. With Vosk, "auto" and Whisper's sizes stand for the model of the language."""
    kinds = {each.name: each.kind for each in catalogue().values()} | {"auto": "whisper"}
    if settings.engine == "vosk" and kinds.get(name) == "whisper":
        chosen = live_languages(settings)
        offered = [f"vosk-{code}" for code in chosen if f"vosk-{code}" in kinds]
        if not offered:
            raise AssistantError(f"The catalogue has no Vosk model for '{chosen[0]}'. Give one's folder with --model.")
        return offered[0]
    if kinds.get(name) == settings.engine:
        return name
    if kinds.get(name) == "vosk":
        raise AssistantError(f"'{name}' is a Vosk model. Add --engine vosk.")
    folder = Path(name).expanduser()
    if not (name and folder.is_dir()):
        hint = suggestion(name, [each for each in kinds if kinds[each] == settings.engine])
        raise AssistantError(f"There is no speech model or folder '{name}'.{hint or ' See: assistant models list'}")
    if not any(folder.glob(_MARK_OF_A_MODEL[settings.engine])):
        wanted = "a Vosk model" if settings.engine == "vosk" else "a Whisper model in CTranslate2's format"
        raise AssistantError(f"{folder} does not hold {wanted}. Check --engine, or choose another folder.")
    return str(folder.absolute())


def model_folder(name: str, progress: Progress) -> Path:
    """Takes a name that `model_name` gave."""
    return ensure(name, progress) if name in catalogue() else Path(name)
