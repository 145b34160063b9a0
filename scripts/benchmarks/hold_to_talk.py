"""The delay from the release of the key to the text, and what decoding as it is spoken costs in word errors.

python scripts/benchmarks/hold_to_talk.py DATA_FOLDER [--release-after SECONDS] [--first CLIP]

It plays clips of read-en at their own pace through the real listener, so run it on an idle machine.
"""

import argparse
import asyncio
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import jiwer
import numpy as np
from whisper_normalizer.english import EnglishTextNormalizer

from assistant.audio.files import SAMPLE_RATE, read_blocks
from assistant.config import Settings
from assistant.dictation.cleaning import clean, warm
from assistant.events import Held, Ready
from assistant.listening.listener import Listener
from assistant.listening.utterances import FuseFired
from assistant.speech.loading import load_recogniser

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from support.rigs import recording

CLIPS_IN_EACH_HOLD = (1, 1, 1, 1, 2, 6)
BETWEEN_HOLDS_SECONDS = 3


def until_last_word(samples, heard):
    return samples[: round(heard.words[-1].end * SAMPLE_RATE)]


async def measure(folder, first, release_after_seconds, settings):
    rows = [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]
    rows = (rows[first::4] + rows)[: sum(CLIPS_IN_EACH_HOLD)]
    clips = [np.concatenate(list(read_blocks(folder / row["audio"]))) for row in rows]
    recogniser = load_recogniser(settings)
    whole = [recogniser.decode(clip) for clip in clips]
    warm()

    parts, holds, seconds, index = [], [], 0, 0
    for count in CLIPS_IN_EACH_HOLD:
        index += count
        speech = np.concatenate(
            [*clips[index - count : index - 1], until_last_word(clips[index - 1], whole[index - 1])]
        )
        parts += [BETWEEN_HOLDS_SECONDS, speech]
        pressed = seconds + BETWEEN_HOLDS_SECONDS
        seconds = pressed + len(speech) / SAMPLE_RATE
        holds.append((pressed, seconds + release_after_seconds))
    listener = Listener(settings, audio=recording(settings.home / "speech.wav", *parts, BETWEEN_HOLDS_SECONDS))

    texts, loop = [], asyncio.get_running_loop()
    async for event in listener.events():
        if isinstance(event, Ready):
            started = time.process_time()
            for pressed, released in holds:
                loop.call_later(pressed - listener.seconds, listener.press, "dictation")
                loop.call_later(released - listener.seconds, listener.release, "dictation")
        elif isinstance(event, FuseFired | Held):
            pressed, released = holds[len(texts)]
            texts.append(event.text if isinstance(event, Held) else event.utterance.text)
            clean(texts[-1:], settings)
            delay = listener.seconds - released
            print(f"{released - pressed:4.0f} s held: text after {delay:.2f} s (load {os.getloadavg()[0]:.1f})")
    held_seconds = sum(released - pressed for pressed, released in holds)
    print(f"{(time.process_time() - started) / held_seconds:.2f} CPU seconds for each second held")
    normal = EnglishTextNormalizer()
    said = normal(" ".join(row["text"] for row in rows))
    for name, text in ("each clip whole", " ".join(each.text for each in whole)), ("held", " ".join(texts)):
        print(f"{name}: {jiwer.wer(said, normal(text)):.1%} of {len(said.split())} words wrong")
    return texts, whole


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--release-after", type=float, default=0.25, help="seconds after the last word")
    parser.add_argument("--first", type=int, default=0, help="it takes every fourth clip, from this one")
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        texts, whole = asyncio.run(measure(args.data / "read-en", args.first, args.release_after, Settings(Path(home))))
    if args.show:
        print("held:", *texts, "whole:", *(each.text for each in whole), sep="\n")


if __name__ == "__main__":
    main()
