"""assistant doctor: checks each part for real, and names the remedy for what fails. It downloads nothing."""

import argparse
import asyncio
import time
from collections.abc import Callable
from contextlib import closing

from assistant.cli.models import needed_by
from assistant.cli.options import add_listening_options
from assistant.cli.output import show
from assistant.config import Settings, load_settings, models_folder
from assistant.errors import AssistantError
from assistant.models.cache import is_cached
from assistant.models.catalogue import catalogue
from assistant.models.runtime import require_runtime
from assistant.threads import no_progress

_LISTEN_SECONDS = 1.5
_METER_WIDTH = 10


class Lacking(AssistantError):
    """A part that the assistant can do without."""


def configure(parser: argparse.ArgumentParser) -> None:
    add_listening_options(parser)


def run(args: argparse.Namespace) -> int:
    settings = load_settings(vars(args))
    failed = False
    for name, check in _CHECKS.items():
        try:
            verdict, text = "ok", check(settings)
        except Lacking as error:
            verdict, text = "note", str(error)
        except (AssistantError, OSError) as error:
            verdict, text, failed = "FAIL", str(error), True
        show(f"{verdict:6}{name:12}{text}")
    return int(failed)


def _microphone(settings: Settings) -> str:
    from assistant.audio.microphone import measure_level

    level = measure_level(settings.microphone, _LISTEN_SECONDS)
    if not level:
        raise AssistantError("It gives only zeros. Unmute it, and allow this terminal to use it.")
    meter = ("#" * round(level * _METER_WIDTH)).ljust(_METER_WIDTH, ".")
    return f"Level [{meter}] {level:.0%}. Speech should reach about 50%."


def _speaker(settings: Settings) -> str:
    from assistant.audio.speaker import Playback
    from assistant.feedback.cues import RATE, sound_of
    from assistant.speech.voice import require_piper

    if settings.speak:
        require_piper()
    asyncio.run(Playback(sound_of("done"), RATE).play())
    return "A short sound was played."


def _models(settings: Settings) -> str:
    require_runtime()
    needed = needed_by(settings)
    if missing := [name for name in needed if not is_cached(name)]:
        raise Lacking(f"Not ready for offline use: it lacks {', '.join(missing)}. Run 'assistant models pull'.")
    return f"Ready for offline use: {', '.join(needed)} in {models_folder()}"


def _speed(settings: Settings) -> str:
    from assistant.speech.engines.sizing import SIZES, automatic_size
    from assistant.speech.loading import load_recogniser, models_needed

    if not all(map(is_cached, models_needed(settings))):
        raise Lacking("Not measured until the speech models are here. Run 'assistant models pull'.")
    started = time.perf_counter()
    name = load_recogniser(settings).name
    loaded = f"{name} loads in {time.perf_counter() - started:.1f} s."
    if settings.engine == "vosk" or not any(map(is_cached, SIZES)):
        return loaded
    fitting = automatic_size(settings, no_progress)
    verdict = f"{loaded} The largest Whisper that fits the {settings.pause_seconds:g} s pause here is {fitting}."
    if fitting == "tiny":
        raise Lacking(f"{verdict} It mishears often: raise pause_seconds, or set engine to vosk.")
    if name in catalogue() and name != "parakeet" and catalogue()[name].disk_mb > catalogue()[fitting].disk_mb:
        raise Lacking(f"{verdict} Actions will come late: run 'assistant config unset model'.")
    return verdict


def _chat(settings: Settings) -> str:
    if settings.llm_url.lower() == "off":
        return "Switched off. Built-in commands work without one."
    if missing := [name for name in needed_by(settings) if catalogue()[name].kind == "chat" and not is_cached(name)]:
        raise Lacking(f"Its model is not downloaded. Run 'assistant models pull {missing[0]}'.")
    from assistant.agent.chat.checkup import check_chat_model

    if not (found := asyncio.run(check_chat_model(settings))):
        raise Lacking(
            "None found. For open questions, run 'assistant models chat', start Ollama, llama.cpp or LM Studio, "
            "or set llm_url."
        )
    place = "remote" if found.endpoint.remote else "on this machine"
    text = f"{found.endpoint.name} ({place}) answered in {found.seconds:.1f} s."
    if found.context_tokens:
        text += f" Its context is {found.context_tokens:,} tokens; context_tokens is {settings.context_tokens:,}."
    if not found.called_tool:
        why = " ".join(found.notices) or "It did not call a tool when told to, so it may only answer. Try another."
        raise Lacking(f"{text} {why}")
    return f"{text} It calls tools."


def _typing(_: Settings) -> str:
    from assistant.desktop.typing import check

    try:
        return f"Through {check()}."
    except AssistantError as error:
        raise Lacking(str(error)) from None


def _tools(settings: Settings) -> str:
    from assistant.tools.loading import load_registry

    problems: list[str] = []
    registry = load_registry(settings, problems.append)
    if problems:
        raise AssistantError(" ".join(problems))
    return f"{len(registry.origins)} loaded."


def _database(settings: Settings) -> str:
    from assistant.store.database import Database

    path = settings.database_path
    with closing(Database(path)) as database:
        with database.write():
            pass  # Taking the lock shows that it can be written.
        with database.read() as connection:
            verdict = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
    if verdict != "ok":
        raise AssistantError(f"{path} is damaged ({' '.join(verdict.split())}). Restore a backup, or move it away.")
    return f"{path} is sound ({path.stat().st_size / 1e6:.1f} MB)."


_CHECKS: dict[str, Callable[[Settings], str]] = {
    "microphone": _microphone,
    "speaker": _speaker,
    "models": _models,
    "speed": _speed,
    "chat model": _chat,
    "typing": _typing,
    "tools": _tools,
    "database": _database,
}
