"""Loads the engine and the model that the settings ask for."""

from assistant.config import Settings
from assistant.errors import AssistantError
from assistant.models.cache import ensure, is_cached
from assistant.models.catalogue import catalogue
from assistant.models.heap import release_freed_memory
from assistant.speech.choices import model_folder, model_name
from assistant.speech.engines.sizing import SIZES, automatic_size, live_threads
from assistant.speech.engines.vosk import load_vosk
from assistant.speech.engines.whisper import Whisper
from assistant.speech.engines.whisper_live import LiveWhisper
from assistant.speech.languages import live_languages
from assistant.speech.recogniser import Recogniser
from assistant.threads import Progress, no_progress


def load_recogniser(settings: Settings, progress: Progress = no_progress) -> Recogniser:
    """The recogniser for live speech, warm."""
    languages = live_languages(settings)
    name = default_model(settings, progress)
    if settings.engine == "vosk":
        return load_vosk(name, settings, progress)
    whisper = Whisper(model_folder(name, progress), settings.device, threads=live_threads(settings))
    recogniser = LiveWhisper(name, whisper, languages, settings)
    recogniser.warm()
    release_freed_memory()
    return recogniser


def default_model(settings: Settings, progress: Progress = no_progress) -> str:
    """The name or folder of the model for live speech. For "auto", it is on disk by the time this returns."""
    name = model_name(settings, settings.model)
    if name != "auto":
        return name
    size = automatic_size(settings, progress)
    try:
        ensure(size, progress)
    except AssistantError:
        # With no network, a size that is on disk is better than not listening. Measuring has fetched one.
        return next(filter(is_cached, ("base", "small", "tiny")))
    return size


def models_needed(settings: Settings) -> list[str]:
    """The catalogue's models that listening and transcription may load with these settings."""
    names = [model_name(settings, each) for each in (settings.model, settings.transcribe_model)]
    if "auto" in names:
        names += SIZES
    return [name for name in dict.fromkeys(names) if name in catalogue()]
