"""Loads the recogniser for live speech, and fetches what it still lacks."""

from assistant.config import Settings
from assistant.errors import AssistantError
from assistant.models.cache import ensure, is_cached
from assistant.models.catalogue import catalogue
from assistant.models.heap import release_freed_memory
from assistant.speech.choices import AUTO, PARAKEET, SEGMENTER, WHISPER_FOR_RECORDINGS, choose_models, model_folder
from assistant.speech.engines.sizing import SIZES, automatic_size
from assistant.speech.engines.vosk import load_vosk
from assistant.speech.live import LiveRecogniser
from assistant.speech.recogniser import Recogniser
from assistant.threads import Progress, no_progress


def load_recogniser(settings: Settings, progress: Progress = no_progress) -> Recogniser:
    """Returns as soon as speech can be heard: with Parakeet if it is on disk, and else with Whisper, the smaller."""
    choice = choose_models(settings, settings.model)
    if settings.engine == "vosk":
        return load_vosk(choice.model, settings, progress)
    recogniser = LiveRecogniser(settings)
    if choice.parakeet and is_cached(PARAKEET):
        recogniser.load_parakeet()
        recogniser.whisper_name = _whisper_on_disk(settings, choice.model)
    else:
        recogniser.whisper_name = default_model(settings, progress)
        recogniser.load_whisper().warm()
    release_freed_memory()
    return recogniser


def fetch_the_rest(recogniser: Recogniser, settings: Settings, progress: Progress = no_progress) -> None:
    """Downloads the one of the two recognisers that is missing, and puts it to use. Listening goes on meanwhile."""
    if isinstance(recogniser, LiveRecogniser) and choose_models(settings, settings.model).parakeet:
        if recogniser.name != PARAKEET:
            ensure(PARAKEET, progress)
            recogniser.load_parakeet()
        recogniser.whisper_name = default_model(settings, progress)


def default_model(settings: Settings, progress: Progress = no_progress) -> str:
    """The name or folder of the Whisper or Vosk model for live speech. It is on disk by the time this returns."""
    name = choose_models(settings, settings.model).model
    if name != AUTO:
        model_folder(name, progress)
        return name
    size = automatic_size(settings, progress)
    try:
        ensure(size, progress)
    except AssistantError:
        # With no network, a size that is on disk is better than not listening.
        if not (size := _any_size_on_disk()):
            raise
    return size


def models_needed(settings: Settings) -> list[str]:
    """The catalogue's models that listening and transcription may load with these settings."""
    live, files = (choose_models(settings, each) for each in (settings.model, settings.transcribe_model))
    names = [
        *(SIZES if live.model == AUTO else [live.model]),
        WHISPER_FOR_RECORDINGS if files.model == AUTO else files.model,
    ]
    names += [PARAKEET, SEGMENTER] if live.parakeet or files.parakeet else []
    return [name for name in dict.fromkeys(names) if name in catalogue()]


def _whisper_on_disk(settings: Settings, name: str) -> str:
    """Empty if it has yet to be downloaded."""
    if name != AUTO:
        return name if name not in catalogue() or is_cached(name) else ""
    if stand_in := _any_size_on_disk():
        return size if is_cached(size := automatic_size(settings, no_progress)) else stand_in
    return ""


def _any_size_on_disk() -> str:
    return next(filter(is_cached, ("base", "small", "tiny")), "")
