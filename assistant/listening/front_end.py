"""From the microphone's blocks to frames for the fuse: without the echo, and marked as the user's speech or not."""

from collections import deque
from collections.abc import AsyncIterator

import numpy as np

from assistant.audio.files import Samples
from assistant.listening.activity import SpeechDetector
from assistant.listening.blocks import AudioBlock
from assistant.listening.controls import MicrophoneControls
from assistant.listening.cutting import calls_assistant
from assistant.listening.drafts import decode
from assistant.listening.echo import EchoRemover
from assistant.listening.frames import FRAME_SECONDS, RECENT_FRAMES, Frame, frames_in
from assistant.listening.own_voice import OwnVoice
from assistant.speech.recogniser import Recogniser

# Enough to hear the "my" of "my assistant".
_LEAD_FRAMES = frames_in(0.3)


class FrontEnd:
    """Removes the echo and detects speech. In running talk, it follows a new voice that says the wake word.

    Noise and other talkers stay in the audio: suppressing or masking them does not help the recogniser.
    """

    def __init__(
        self, controls: MicrophoneControls, recogniser: Recogniser, voice: OwnVoice, detector: SpeechDetector
    ) -> None:
        self._controls = controls
        self._recogniser = recogniser
        self._echo = EchoRemover(voice)
        self._detector = detector
        self._recent: deque[Samples] = deque(maxlen=RECENT_FRAMES)

    def reset(self) -> None:
        """The audio has a gap here."""
        self._echo.reset()
        self._detector.reset()
        self._recent.clear()

    async def frames(self, block: AudioBlock) -> AsyncIterator[Frame]:
        samples, suppressed, seconds = await self._echo.clean(block)
        every_voice = self._controls.dictating or bool(self._controls.holds)
        for frame in self._detector.frames(samples, seconds, judged=suppressed, every_voice=every_voice):
            self._recent.append(frame.samples)
            if frame.new_voice_frames and await self._says_wake_word(frame.new_voice_frames):
                frame = self._detector.nearest.follow(frame, frame.new_voice_frames)
            yield frame

    async def _says_wake_word(self, frame_count: int) -> bool:
        if not (wake_words := self._controls.settings.wake_words):
            return False
        samples = np.concatenate(list(self._recent)[-frame_count - _LEAD_FRAMES :])
        heard = await decode(self._recogniser, samples, preview=True)
        if not heard.text:
            heard = await decode(self._recogniser, samples)
        return calls_assistant(heard, _LEAD_FRAMES * FRAME_SECONDS, wake_words)
