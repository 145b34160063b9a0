"""`assistant meeting` in a call on loudspeakers, through a real PulseAudio, and its transcript at the length limit."""

import argparse
import asyncio
import itertools
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import psutil
from listening_rig import clips, hiss, silence, table, word_errors, write_wav

from assistant.app import Assistant
from assistant.audio.files import SAMPLE_RATE
from assistant.config import load_settings
from assistant.meetings.session import LONGEST_HOURS
from assistant.meetings.transcripts import meetings_in
from assistant.meetings.writer import SpokenSentence, TranscriptWriter
from assistant.speech.speakers.clustering import Piece
from assistant.speech.speakers.diarizer import Diarizer
from support.calls import system_playing
from support.rigs import PulseServer, spoken, wait_for
from support.voices import echo_of

_COMMAND = "Assistant, what time is it?"
_SENTENCE_SECONDS = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--parts", nargs="+", default=["call", "echo", "limit"])
    parser.add_argument("--unpaced", action="store_true", help="no sound server and no waiting: for a busy machine")
    args = parser.parse_args()
    take_down = _take_down_unpaced if args.unpaced else _take_down
    rows = _call(args.data, args.minutes, take_down) if "call" in args.parts else []
    rows += _real_echo(args.data, take_down) if "echo" in args.parts else []
    rows += _at_the_limit() if "limit" in args.parts else []
    table(["Measure", "Result"], rows)


def _call(data, minutes, take_down):
    """Three readers take turns, of whom the first is the user. A command follows each round."""
    by_reader = [list(each) for _, each in itertools.groupby(clips(data / "read-en"), lambda clip: clip.name[:3])]
    sides, said, command_ends = {"Me": [], "far": []}, {"Me": [], "far": []}, []

    def add(side, samples, text):
        for name, parts in sides.items():
            parts += [samples * (name == side), silence(0.5)]
        said[side].append(text)
        return sum(map(len, sides[side])) / SAMPLE_RATE - 0.5

    for turn in itertools.cycle(zip(*by_reader[-3:], strict=False)):
        for side, clip in zip(("Me", "far", "far"), turn, strict=True):
            add(side, clip.samples, clip.text)
        command_ends.append(add("Me", spoken(_COMMAND) / 3, _COMMAND))
        if add("Me", silence(1), "") > minutes * 60:
            break
    near, far = (np.concatenate(parts) for parts in sides.values())
    run = take_down(near + echo_of(far)[: len(far)], far)
    written = {side: [each.text for each in run["lines"] if (each.speaker == "Me") == (side == "Me")] for side in said}
    answers = [each["time"] - run["started"] for each in run["events"] if each["type"] == "answer"]
    delays = [min((at - end for at in answers if at > end), default=np.inf) for end in command_ends]
    return [
        ["Minutes", f"{len(far) / SAMPLE_RATE / 60:.1f}"],
        ["Share of a core", f"{run['share']:.1%}"],
        ["MiB, median of each sixth", ", ".join(f"{np.median(each):.0f}" for each in np.array_split(run["mib"], 6))],
        *(
            [f"Word errors, {side}", f"{word_errors([' '.join(said[side])], [' '.join(written[side])]):.1%}"]
            for side in said
        ),
        ["Labels, for Me and two others", ", ".join(dict.fromkeys(each.speaker for each in run["lines"]))],
        ["Commands answered", f"{len(answers)} of {len(command_ends)}"],
        ["Seconds to the answer: median, most", f"{np.median(delays):.1f}, {max(delays):.1f}"],
    ]


def _real_echo(data, take_down):
    sounds = {clip.name.partition("_")[2].removesuffix(".flac"): clip.samples for clip in clips(data / "echo")}
    kinds = [kind for kind in ("farend_singletalk", "doubletalk") if f"{kind}_mic" in sounds]
    return [
        [kind, " / ".join(map(str, take_down(sounds[f"{kind}_mic"], sounds[f"{kind}_lpb"])["lines"]))] for kind in kinds
    ]


def _take_down(microphone, system):
    with tempfile.TemporaryDirectory() as scratch, PulseServer() as pulse:
        home, log = Path(scratch), Path(scratch, "events")
        quiet = {"ASSISTANT_LLM_URL": "off", "ASSISTANT_SOUNDS": "false", "ASSISTANT_NOTIFICATIONS": "false"}
        environment = pulse.environment | quiet | {"ASSISTANT_HOME": scratch}
        microphone = microphone + hiss(len(microphone) / SAMPLE_RATE)
        paths = {
            sink: write_wav(home / f"{sink}.wav", [each]) for sink, each in (("speaker", system), ("mic", microphone))
        }
        command = [sys.executable, "-m", "assistant", "meeting", "--call", "--json"]
        with log.open("w") as output, psutil.Popen(command, env=environment, stdout=output) as process:
            try:
                wait_for(lambda: '"ready"' in log.read_text(), "the meeting")
                wait_for(lambda: process.cpu_percent(1) < 20, "the end of its start")
                before, started, mib = _processor_seconds(process), time.time(), []
                players = [
                    subprocess.Popen(["paplay", "--latency-msec=200", "-d", sink, path], env=environment)
                    for sink, path in paths.items()
                ]
                while any(player.poll() is None for player in players):
                    mib.append(process.memory_info().rss / 2**20)
                    time.sleep(1)
                time.sleep(2)
                share = (_processor_seconds(process) - before) / (time.time() - started)
            finally:
                process.terminate()
        events = list(map(json.loads, log.read_text().splitlines()))
        lines = [line for meeting in meetings_in(home) for line in meeting.lines()]
    return {"share": share, "started": started, "mib": mib, "events": events, "lines": lines}


def _take_down_unpaced(microphone, system):
    """The same application in this process. Its clock is the audio's, so delays leave out the time to compute."""
    events, mib, before = [], [], []

    async def run(settings, path):
        async with Assistant(settings) as assistant:

            def note(event):
                events.append({"type": event.type, "time": assistant.listener.seconds if assistant.listener else 0})
                if event.type == "meeting_line":
                    mib.append(psutil.Process().memory_info().rss / 2**20)
                    before.append((time.process_time(), events[-1]["time"]))

            assistant.events.subscribe(note)
            await assistant.take_down("call", path, fast=True)

    with tempfile.TemporaryDirectory() as scratch, system_playing(system):
        home = Path(scratch)
        path = write_wav(home / "mic.wav", [microphone + hiss(len(microphone) / SAMPLE_RATE)])
        asyncio.run(run(replace(load_settings(), home=home, llm_url="off", sounds=False, notifications=False), path))
        lines = [line for meeting in meetings_in(home) for line in meeting.lines()]
    spent, seconds = np.subtract(before[-1], before[0])
    return {"share": spent / max(seconds, 1), "started": 0, "mib": mib, "events": events, "lines": lines}


def _processor_seconds(process):
    return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children()))


def _at_the_limit():
    """The work that grows with a meeting: sorting the voices, and writing. The voice prints are made up."""
    random, rows = np.random.default_rng(0), []
    prints = random.normal(0, 0.4, (6, 1024))
    for hours in (LONGEST_HOURS / 10, LONGEST_HOURS):
        starts, diarizer = range(0, round(hours * 3600), _SENTENCE_SECONDS), Diarizer()
        for number, start in enumerate(starts):
            voice_print = (prints[number % 6] + random.normal(0, 0.27, 1024)).astype(np.float32)
            diarizer.add([Piece(start, start + 3.5, voice_print, np.ones(1024, np.float32), np.ones(1))])
        sentences = [
            SpokenSentence(start, start + 3.5, "We should look at the figures for the quarter again.", True)
            for start in starts
        ]
        with tempfile.TemporaryDirectory() as home:
            writer = TranscriptWriter(Path(home), datetime.now(), "en")
            for batch in (sentences[:-1], sentences[-1:]):
                before = time.process_time()
                diarizer.settle()
                writer.add(batch, lambda each, known=diarizer: known.voice_in(each.start, each.end))
            seconds, labels = time.process_time() - before, {line.speaker for line in writer.file.lines()}
        rows.append(
            [f"One more sentence after {hours:g} hours", f"{seconds * 1000:.0f} ms; {len(labels)} labels for 6"]
        )
    return rows


if __name__ == "__main__":
    main()
