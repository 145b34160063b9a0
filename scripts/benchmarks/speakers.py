"""Speaker labels in spliced dialogues and in real meetings, and the processor time that they add."""

import argparse
import itertools
import json
import os
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
from listening_rig import hiss, silence, table, write_wav

from assistant.audio.files import SAMPLE_RATE, read_blocks
from assistant.config import load_settings
from assistant.speech.transcription.job import Job, Transcriber
from assistant.threads import no_progress

_STEP_SECONDS = 0.02
_TURNS = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--dialogues", type=int, default=20)
    parser.add_argument("--with-reader", help="a reader who is in every dialogue")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--hours", type=float, help="in place of all else: a recording this long, and a tenth of it")
    args = parser.parse_args()
    if args.hours:
        rows = [_long_recording(args, hours) for hours in (args.hours / 10, args.hours)]
        table(["Minutes", "Of speech", "Labels for 4", "Right speaker", "Processor seconds", "Peak MiB"], rows)
        return
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        transcriber = Transcriber(replace(load_settings(), home=Path(scratch)), no_progress)

        def transcribe(path, speakers):
            started = time.process_time()
            with path.open("rb") as file:
                return Job(transcriber, file, speakers).transcript(), time.process_time() - started

        dialogues = list(_dialogues(args, Path(scratch)))
        meetings = [json.loads(line) for line in (args.data / "meetings/manifest.jsonl").open(encoding="utf-8")]
        for name, path, turns in dialogues + [
            (m["audio"], args.data / "meetings" / m["audio"], m["turns"]) for m in meetings
        ]:
            segments = transcribe(path, True)[0].segments
            counts = len({each.speaker for each in segments}), len({speaker for *_, speaker in turns})
            rows.append([name, *_score(segments, turns), *counts])
        plain, labelled = np.sum([[transcribe(path, s)[1] for s in (False, True)] for _, path, _ in dialogues[:3]], 0)
    groups = defaultdict(list)
    for name, *figures in rows:
        for group in (name, "All meetings" if name.endswith(".flac") else "All dialogues"):
            groups[group].append(figures)
    table(
        ["Recordings", "Seconds scored", "Right speaker", "With one label", "Right count", "Of those heard alone"],
        list(map(_row, sorted(groups.items()))),
    )
    print(f"\nLabels add {labelled / plain - 1:.0%} to the processor time.")


def _row(group):
    name, figures = group
    right, commonest, total, heard, found, true = np.transpose(figures)
    shares = (f"{each.sum() / max(total.sum(), 1e-9):.1%}" for each in (right, commonest))
    return [name, f"{total.sum():.0f}", *shares, *(f"{(found == n).sum()} of {len(found)}" for n in (true, heard))]


def _by_reader(data):
    paths = sorted((data / "read-en").glob("*.flac"))
    return {reader: list(each) for reader, each in itertools.groupby(paths, lambda path: path.name.partition("-")[0])}


def _long_recording(args, hours):
    """Four readers at changing levels, through the real command. The last joins halfway. Most of it is pauses."""
    chance, by_reader = random.Random(args.seed), _by_reader(args.data)
    parts, turns, seconds = [], [], 0.0
    while seconds < hours * 3600:
        reader = chance.choice(list(by_reader)[: 3 + (seconds > hours * 1800)])
        samples = np.concatenate(list(read_blocks(chance.choice(by_reader[reader])))) * chance.uniform(0.3, 1)
        turns.append((seconds, seconds + len(samples) / SAMPLE_RATE, reader))
        parts.append(np.concatenate([samples, silence(chance.choice([0.3, 0.5, 1, 80]))]))
        parts[-1] += hiss(len(parts[-1]) / SAMPLE_RATE, seed=len(parts))
        seconds += len(parts[-1]) / SAMPLE_RATE
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
        path = write_wav(Path(scratch, "long.wav"), parts)
        command = [sys.executable, "-m", "assistant", "transcribe", path, "--speakers", "--format", "json"]
        process, peak = psutil.Popen(command, env=os.environ | {"ASSISTANT_HOME": scratch}, stdout=output), 0
        while process.status() != psutil.STATUS_ZOMBIE:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.1)
        spent = sum(process.cpu_times()[:2])
        process.wait()
        output.seek(0)
        segments = [SimpleNamespace(**each) for each in json.load(output)["segments"]]
    right, _, total, _ = _score(segments, turns)
    speech, labels = sum(end - start for start, end, _ in turns), {each.speaker for each in segments}
    return [round(seconds / 60), round(speech / 60), len(labels), f"{right / total:.1%}", round(spent), peak >> 20]


def _dialogues(args, folder):
    """Whole sentences of one to four readers in turn, with pauses of up to 0.6 s."""
    chance, by_reader = random.Random(args.seed), _by_reader(args.data)
    for number in range(args.dialogues):
        readers = chance.sample(list(by_reader), len(by_reader))
        readers = sorted(readers, key=lambda each: each != args.with_reader)[: number % 4 + 1]
        unread = {reader: chance.sample(by_reader[reader], _TURNS) for reader in readers}
        parts, turns = [], []
        for reader in (readers * _TURNS)[:_TURNS]:
            start, samples = sum(map(len, parts)), np.concatenate(list(read_blocks(unread[reader].pop())))
            turns.append((start / SAMPLE_RATE, (start + len(samples)) / SAMPLE_RATE, reader))
            parts += [samples, silence(chance.uniform(0, 0.6))]
        write_wav(path := folder / f"{number}.wav", parts)
        yield f"Dialogues of {len(readers)}", path, turns


def _score(segments, turns):
    """Of the seconds with one person talking and text written: those labelled right, the commonest's, and all."""
    pairs = Counter()
    for segment in segments:
        near = [turn for turn in turns if turn[0] < segment.end and turn[1] > segment.start]
        for moment in np.arange(segment.start, segment.end, _STEP_SECONDS):
            if len(talking := {speaker for start, end, speaker in near if start <= moment < end}) == 1:
                pairs[segment.speaker, talking.pop()] += _STEP_SECONDS
    labels, people = ({pair[side] for pair in pairs} for side in (0, 1))
    matchings = itertools.permutations([*labels, *[None] * (len(people) - len(labels))], len(people))
    right = max(sum(pairs[pair] for pair in zip(each, people, strict=True)) for each in matchings)
    commonest = max((sum(pairs[label, person] for label in labels) for person in people), default=0)
    heard = sum(sum(pairs[label, person] for label in labels) >= 1 for person in people)
    return right, commonest, pairs.total(), heard


if __name__ == "__main__":
    main()
