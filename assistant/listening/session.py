"""Loads the models and joins a source of audio to the pipeline."""

import asyncio
from contextlib import aclosing, closing
from itertools import chain, islice

from assistant.audio.files import read_blocks
from assistant.errors import AssistantError
from assistant.events import Emit, Notice, TaskProgress
from assistant.listening.activity import SpeechDetector
from assistant.listening.blocks import AudioBlock, AudioGap
from assistant.listening.front_end import FrontEnd
from assistant.listening.held_speech import HeldSpeech
from assistant.listening.listener import Listener
from assistant.listening.pipeline import Pipeline
from assistant.listening.sources import AudioStream, MicrophoneAudio, file_audio
from assistant.listening.standby import Standby
from assistant.models.heap import release_freed_memory
from assistant.speech.loading import fetch_the_rest, load_recogniser
from assistant.speech.recogniser import Recogniser
from assistant.threads import Progress, in_thread, progress_on_loop


async def listen(listener: Listener) -> None:
    emit, path, fast = listener.emit, listener.audio, listener.fast

    async def hear(audio: AudioStream) -> None:
        loading = in_thread(load_recogniser, listener.settings, _progress(emit))
        recogniser, detector = await asyncio.gather(loading, in_thread(SpeechDetector))
        listener.use(recogniser)
        with (
            closing(Pipeline(listener, recogniser, listener.own_voice, fast)) as pipeline,
            closing(HeldSpeech(listener, recogniser, pipeline)) as held,
        ):
            pipeline.previewer = recogniser if listener.previews else None
            fetching = asyncio.create_task(_fetch_the_rest(recogniser, listener))
            try:
                async with aclosing(audio):
                    front_end = FrontEnd(listener, recogniser, listener.own_voice, detector)
                    await _pump(audio, front_end, held, pipeline, listener)
            finally:
                fetching.cancel()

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


async def _pump(
    audio: AudioStream, front_end: FrontEnd, held: HeldSpeech, pipeline: Pipeline, listener: Listener
) -> None:
    standby = Standby(listener, lambda: pipeline.busy)
    async for item in (each async for arrived in audio for each in standby.passes(arrived)):
        match item:
            case AudioBlock():
                async for frame in front_end.frames(item):
                    was_busy = pipeline.busy
                    if not await held.takes(frame):
                        await pipeline.take(frame)
                    await listener.keep_pace()
                    if was_busy and not pipeline.busy:
                        await in_thread(release_freed_memory)  # Decoding leaves tens of megabytes behind.
            case AudioGap.END if not pipeline.busy:
                return
            case AudioGap.CLOSED:
                await held.closed()
                await pipeline.finish()
                if listener.finishing:
                    return
                front_end.reset()
            case AudioGap.LOST:
                held.break_off("the microphone broke off")
                pipeline.break_off("the microphone broke off")
                front_end.reset()


def _progress(emit: Emit) -> Progress:
    return progress_on_loop(lambda label, done, total: emit(TaskProgress(label, label, done, total)))


async def _fetch_the_rest(recogniser: Recogniser, listener: Listener) -> None:
    try:
        await in_thread(fetch_the_rest, recogniser, listener.settings, _progress(listener.emit))
    except AssistantError as error:
        listener.emit(Notice(f"Listening goes on with {recogniser.name} alone. {error}"))
    listener.change_recogniser(recogniser.name)
