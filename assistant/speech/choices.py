"""Which recognisers the settings ask for."""

from dataclasses import dataclass
from pathlib import Path

from assistant.config import Settings
from assistant.errors import AssistantError, suggestion
from assistant.models.cache import ensure
from assistant.models.catalogue import catalogue
from assistant.speech.languages import live_languages
from assistant.threads import Progress

AUTO, PARAKEET = "auto", "parakeet"
SEGMENTER = "segmenter"
WHISPER_FOR_RECORDINGS = "small"
PARAKEET_LANGUAGES = frozenset("bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk".split())  # noqa: SIM905

# A machine sold as 4 GB reports a little less. With both recognisers the assistant can take a third of that.
_LEAST_MEMORY_FOR_PARAKEET = 3.5 * 2**30
_MARK_OF_A_MODEL = {"whisper": "model.bin", "vosk": "**/final.mdl"}


@dataclass(frozen=True)
class ModelChoice:
    """`model` is the name or folder of a Whisper or Vosk model, or "auto". With `parakeet`, it reads second."""

    parakeet: bool
    model: str


def choose_models(settings: Settings, name: str) -> ModelChoice:
    """`name` is the setting `model` or `transcribe_model`. A Whisper model that is named is used alone."""
    name = model_name(settings, name)
    is_wanted = PARAKEET in (settings.engine, name) or (settings.engine == name == AUTO and _suits_parakeet(settings))
    is_possible = settings.engine != "whisper" and not PARAKEET_LANGUAGES.isdisjoint(live_languages(settings))
    return ModelChoice(is_wanted and is_possible, AUTO if name == PARAKEET else name)


def model_name(settings: Settings, name: str) -> str:
    """The name checked. With Vosk, "auto" and the other engines' models stand for the model of the language."""
    kinds = {each.name: each.kind for each in catalogue().values()} | {AUTO: "whisper", PARAKEET: "whisper"}
    kind = "vosk" if settings.engine == "vosk" else "whisper"
    if kind == "vosk" and kinds.get(name) == "whisper":
        chosen = live_languages(settings)
        offered = [f"vosk-{code}" for code in chosen if f"vosk-{code}" in kinds]
        if not offered:
            raise AssistantError(f"The catalogue has no Vosk model for '{chosen[0]}'. Give one's folder with --model.")
        return offered[0]
    if kinds.get(name) == kind:
        return name
    if kinds.get(name) == "vosk":
        raise AssistantError(f"'{name}' is a Vosk model. Add --engine vosk.")
    folder = Path(name).expanduser()
    if not (name and folder.is_dir()):
        hint = suggestion(name, [each for each in kinds if kinds[each] == kind])
        raise AssistantError(f"There is no speech model or folder '{name}'.{hint or ' See: assistant models list'}")
    if not any(folder.glob(_MARK_OF_A_MODEL[kind])):
        wanted = "a Vosk model" if kind == "vosk" else "a Whisper model in CTranslate2's format"
        raise AssistantError(f"{folder} does not hold {wanted}. Check --engine, or choose another folder.")
    return str(folder.absolute())


def model_folder(name: str, progress: Progress) -> Path:
    """Takes a name that `model_name` gave."""
    return ensure(name, progress) if name in catalogue() else Path(name)


def _suits_parakeet(settings: Settings) -> bool:
    """It runs only on the processor, so whoever has set up a GPU keeps Whisper."""
    import psutil

    return settings.device == "cpu" and psutil.virtual_memory().total >= _LEAST_MEMORY_FOR_PARAKEET
