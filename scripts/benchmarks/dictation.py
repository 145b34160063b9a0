"""Edits that dictated messages need, as the recogniser wrote them and as dictation types them.

python scripts/benchmarks/dictation.py DATA_FOLDER [--voices VOICE.onnx...] [--set tuning] [--heard FILE] [--show]

It then counts the words that cleaning drops from fluent texts.
"""

import argparse
import asyncio
import difflib
import json
import re
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from unittest.mock import patch

import numpy as np
import soxr
from rapidfuzz.distance import Levenshtein

from assistant.config import Settings
from assistant.dictation.cleaning import clean
from assistant.dictation.dictator import Dictator
from assistant.listening.listener import Listener
from assistant.listening.utterances import FuseFired, Utterance
from assistant.models.cache import ensure
from assistant.text import words

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from support.rigs import recording

PAUSE_SECONDS = 1.6
BETWEEN_MESSAGES_SECONDS = 6
# A word, number or address is one token, and so is each other mark and line break.
TOKEN = re.compile(r"[ap]\.m\.|[$€]?\w+(?:[-.,:'@/]\w+)*%?|[^ ]")


def read_set(name):
    lines = Path(__file__).with_name("dictation_sets").joinpath(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n").split(" => ") for line in lines if not line.startswith("#")]


async def hear(messages, voice_path, settings):
    """The utterances of each message, from one recording that goes through the real listener."""
    from piper import PiperVoice, SynthesisConfig

    voice, parts, starts, seconds = PiperVoice.load(voice_path), [1], [], 1
    for said in messages:
        starts.append(seconds - 1)
        for piece in said.split(" | "):
            chunks = list(voice.synthesize(piece, SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)))
            speech = np.concatenate([chunk.audio_float_array for chunk in chunks])
            parts += [soxr.resample(speech, chunks[0].sample_rate, 16_000), PAUSE_SECONDS]
            seconds += len(parts[-2]) / 16_000 + PAUSE_SECONDS
        parts.append(BETWEEN_MESSAGES_SECONDS)
        seconds += BETWEEN_MESSAGES_SECONDS
    listener = Listener(settings, audio=recording(settings.home / "speech.wav", *parts), fast=True)
    listener.dictating = True
    heard = [[] for _ in messages]
    async for event in listener.events():
        if isinstance(event, FuseFired):
            heard[np.searchsorted(starts, event.utterance.started_seconds) - 1].append(asdict(event.utterance))
    return heard


async def dictated(utterances, settings):
    """A list of characters stands in for the window."""
    window = []

    def erase(count):
        del window[-count:]

    with patch.multiple(
        "assistant.desktop.typing",
        harmless=lambda text, _: text,
        type_into=lambda _, text, *__: window.extend(text),
        erase=erase,
    ):
        dictator = Dictator(settings, lambda event: None)
        for each in utterances:
            await dictator.take(each.text, PAUSE_SECONDS)
    return "".join(window)


def edits(text, wanted):
    return Levenshtein.distance(TOKEN.findall(text), TOKEN.findall(wanted))


async def score(args, settings):
    messages = read_set(args.set)
    saved = json.loads(args.heard.read_text()) if args.heard and args.heard.exists() else {}
    totals = np.zeros(3)
    for index, voice in enumerate(args.voices):
        own = messages[index :: len(args.voices)] if args.each_once else messages
        if voice.stem not in saved:
            saved[voice.stem] = await hear([said for said, _ in own], voice, settings)
            if args.heard:
                args.heard.write_text(json.dumps(saved))
        counts = np.zeros(3)
        for (_, wanted), heard in zip(own, saved[voice.stem], strict=True):
            utterances = [Utterance(**each) for each in heard]
            raw, typed = " ".join(each.text for each in utterances), await dictated(utterances, settings)
            counts += edits(raw, wanted), edits(typed, wanted), len(wanted.split())
            if args.show and typed != wanted:
                print(f"  {[each.text for each in utterances]}\n    typed  {typed!r}\n    wanted {wanted!r}")
        report(voice.stem, *counts)
        totals += counts
    report("all", *totals)


def report(name, raw, typed, count):
    print(f"{name}: {count:.0f} words; edits per 100: raw {100 * raw / count:.1f}, dictated {100 * typed / count:.1f}")


def fluent(folder, settings):
    """Prints each word that cleaning drops, other than a filler, a repetition or a number that became digits."""
    for name in ("read-en/manifest.jsonl", "read-zh/manifest.jsonl", "talk.jsonl"):
        texts = [json.loads(line)["text"] for line in (folder / name).read_text(encoding="utf-8").splitlines()]
        lost = 0
        for text in texts:
            written = clean([text], settings)
            said, kept = ([word for word in words(each) if word not in ("um", "uh")] for each in (text, written))
            for kind, start, end, *new in difflib.SequenceMatcher(None, said, kept, autojunk=False).get_opcodes():
                gone, around = said[start:end], said[max(0, 2 * start - end) : start] + said[end : 2 * end - start]
                became_digits = kind == "replace" and any(word[0].isdigit() for word in kept[slice(*new)])
                became_sign = len(gone) == 1 and gone[0].startswith(("dollar", "euro")) and re.search("[$€]", written)
                if kind != "equal" and not (became_digits or became_sign) and not set(gone) <= set(around):
                    lost += len(gone)
                    print(f"  {text} -> {written}")
        print(f"{name}: {lost} of {sum(len(words(text)) for text in texts)} words lost")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", choices=("scoring", "tuning"), default="scoring")
    parser.add_argument("--voices", nargs="+", type=Path, help="Piper voices; by default the assistant's own")
    parser.add_argument("--each-once", action="store_true", help="the voices take turns")
    parser.add_argument("--heard", type=Path, help="keeps what the recogniser heard, for the next run")
    parser.add_argument("--show", action="store_true", help="print the messages that need edits")
    args = parser.parse_args()
    args.voices = args.voices or list(ensure("piper-en").glob("*.onnx"))
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(Path(home))
        asyncio.run(score(args, settings))
        fluent(args.data, settings)


if __name__ == "__main__":
    main()
