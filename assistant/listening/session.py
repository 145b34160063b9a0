"""Loads the models and joins a source of audio to the pipeline."""

import asyncio
import os
import sys
import threading
from contextlib import aclosing, closing, suppress
from dataclasses import replace
from itertools import chain, islice

from assistant.audio.files import read_blocks
from assistant.config import Settings
from assistant.errors import AssistantError
from assistant.events import Emit, TaskProgress
from assistant.listening.activity import SpeechDetector
from assistant.listening.listener import Listener
from assistant.listening.pipeline import Pipeline
from assistant.listening.sources import AudioBlock, AudioGap, AudioStream, MicrophoneAudio, file_audio
from assistant.models.cache import is_cached
from assistant.models.heap import release_freed_memory
from assistant.speech.loading import load_recogniser
from assistant.speech.recogniser import Recogniser
from assistant.threads import in_thread, progress_on_loop

_PREVIEW_MODEL = "tiny"


async def listen(listener: Listener) -> None:
    emit, path, fast = listener.emit, listener.audio, listener.fast

    async def hear(audio: AudioStream) -> None:
        recogniser, detector = await asyncio.gather(_load(listener.settings, emit), in_thread(SpeechDetector))
        listener.recogniser_name = recogniser.name
        with closing(Pipeline(listener, recogniser, listener.own_voice, fast)) as pipeline:
            if listener.previews and listener.settings.engine == "whisper":
                threading.Thread(target=_add_previewer, args=(pipeline, listener.settings), daemon=True).start()
            async with aclosing(audio):
                await _pump(audio, detector, pipeline, listener)

    if path:
        blocks = read_blocks(path)
        first = await in_thread(list, islice(blocks, 1))  # A wrong file is refused before any model is fetched.
        await hear(file_audio(chain(first, blocks), path.name, listener, emit, fast))
        return
    microphone = MicrophoneAudio(listener, emit)
    try:
        async with asyncio.TaskGroup() as tasks:
            capturing = tasks.create_task(microphone.run())
            await hear(microphone.audio())
            capturing.cancel()
    except ExceptionGroup as group:
        raise group.exceptions[0] from None


async def _pump(audio: AudioStream, detector: SpeechDetector, pipeline: Pipeline, listener: Listener) -> None:
    async for item in audio:
        match item:
            case AudioBlock(samples, ended_seconds):
                for frame in detector.frames(samples, ended_seconds, every_voice=listener.dictating):
                    was_busy = pipeline.busy
                    await pipeline.take(frame)
                    await listener.keep_pace()
                    if was_busy and not pipeline.busy:
                        await in_thread(release_freed_memory)  # Decoding leaves tens of megabytes behind.
            case AudioGap.END if not pipeline.busy:
                return
            case AudioGap.CLOSED:
                await pipeline.finish()
                if listener.finishing:
                    return
                detector.reset()
            case AudioGap.LOST:
                pipeline.break_off("the microphone broke off")
                detector.reset()


async def _load(settings: Settings, emit: Emit) -> Recogniser:
    progress = progress_on_loop(lambda label, done, total: emit(TaskProgress(label, label, done, total)))
    return await in_thread(load_recogniser, settings, progress)


def _add_previewer(pipeline: Pipeline, settings: Settings) -> None:
    """A Whisper pass cannot be interrupted, so previews get the smallest model and a thread of their own."""
    if is_cached(_PREVIEW_MODEL):
        if sys.platform == "linux":
            os.nice(10)  # There it affects only this thread and the model's, which starts from it.
        with suppress(AssistantError):  # Text still appears at each pause.
            pipeline.previewer = load_recogniser(replace(settings, model=_PREVIEW_MODEL, threads=1))
    release_freed_memory()
