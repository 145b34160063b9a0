"""Speaker labels in spliced dialogues and in real meetings, and the processor time that they add."""

import argparse
import itertools
import json
import random
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from listening_rig import silence, table, write_wav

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
    args = parser.parse_args()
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
        ["Recordings", "Seconds scored", "Right speaker", "With one label", "Right count"],
        list(map(_row, sorted(groups.items()))),
    )
    print(f"\nLabels add {labelled / plain - 1:.0%} to the processor time.")


def _row(group):
    name, figures = group
    right, commonest, total, found, true = np.transpose(figures)
    shares = (f"{each.sum() / max(total.sum(), 1e-9):.1%}" for each in (right, commonest))
    return [name, f"{total.sum():.0f}", *shares, f"{(found == true).sum()} of {len(found)}"]


def _dialogues(args, folder):
    """Whole sentences of one to four readers in turn, with pauses of up to 0.6 s."""
    chance, by_reader = random.Random(args.seed), defaultdict(list)
    for path in sorted((args.data / "read-en").glob("*.flac")):
        by_reader[path.name.partition("-")[0]].append(path)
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
        for moment in np.arange(segment.start, segment.end, _STEP_SECONDS):
            if len(talking := {speaker for start, end, speaker in turns if start <= moment < end}) == 1:
                pairs[segment.speaker, talking.pop()] += _STEP_SECONDS
    labels, people = ({pair[side] for pair in pairs} for side in (0, 1))
    matchings = itertools.permutations([*labels, *[None] * (len(people) - len(labels))], len(people))
    right = max(sum(pairs[pair] for pair in zip(each, people, strict=True)) for each in matchings)
    commonest = max((sum(pairs[label, person] for label in labels) for person in people), default=0)
    return right, commonest, pairs.total()


if __name__ == "__main__":
    main()
