"""Listening beside a simulated loudspeaker, without pacing. Its echo is lowered as a real one's would be."""

import math
from contextlib import closing

import numpy as np

from assistant.listening.activity import SpeechDetector
from assistant.listening.blocks import AudioBlock
from assistant.listening.controls import MicrophoneControls
from assistant.listening.front_end import FrontEnd
from assistant.listening.own_voice import OwnSound, OwnVoice
from assistant.listening.pipeline import Pipeline
from support.listening import EventLog

RATE = 16_000


class SimulatedSound(OwnSound):
    """`echo` is what the microphone hears of it at full volume, `late_seconds` after it is played."""

    def __init__(self, text, samples, echo, at_seconds, late_seconds):
        super().__init__(samples, RATE)
        self.text, self.echo, self.at_seconds, self.late_seconds = text, echo, at_seconds, late_seconds

    def follow(self, now_seconds, gain):
        seconds = now_seconds - self.at_seconds
        if not self.gains:
            self.started_seconds, self.gains = self.at_seconds, [(0, gain)]
        elif gain != self.gains[-1][1]:
            self.gains += [(seconds, self.gains[-1][1]), (seconds + 0.02, gain)]
        if seconds > len(self.samples) / RATE + 0.1:
            self.ended_seconds = min(self.ended_seconds, now_seconds)

    def heard(self, position, count):
        indices = np.arange(count) + position - round((self.at_seconds + self.late_seconds) * RATE)
        gains = np.interp(indices / RATE, *np.transpose(self.gains)) * ((indices >= 0) & (indices < len(self.echo)))
        return (self.echo.take(indices, mode="clip") * gains).astype(np.float32)


async def listen_over(sounds, room, recogniser, settings):
    """The events for `room`, which is all that the microphone hears besides the echo. `cleaned` is the audio left."""
    log, voice, cleaned = EventLog(), OwnVoice(lambda: math.nan), []
    controls = MicrophoneControls(settings, log.add)
    front_end = FrontEnd(controls, recogniser, voice, SpeechDetector())
    with closing(Pipeline(controls, recogniser, voice, fast=True)) as pipeline:
        for position in range(0, len(room) - 512, 512):
            now_seconds = (position + 512) / RATE
            voice.sounds = [each for each in sounds if each.at_seconds <= now_seconds]
            for sound in voice.sounds:
                sound.follow(now_seconds, voice.gain)
            microphone = room[position : position + 512] + sum(sound.heard(position, 512) for sound in voice.sounds)
            async for frame in front_end.frames(AudioBlock(microphone, now_seconds)):
                cleaned.append(frame.samples)
                await pipeline.take(frame)
    log.cleaned = np.concatenate(cleaned)
    return log
