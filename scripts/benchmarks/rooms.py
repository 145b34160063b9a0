"""Commands in difficult rooms: python scripts/benchmarks/rooms.py DATA_FOLDER [PART_OF_A_ROOM'S_NAME...]"""

import sys
from pathlib import Path

import numpy as np
from listening_rig import (
    clips,
    heard_in,
    phrases_heard,
    rooms,
    silence,
    speech_span,
    table,
    text_of,
    word_errors,
)

# The room is heard for this long before and after each command.
MARGIN_SECONDS = 4
LATE_SECONDS = 0.5


def rows(data: Path, wanted: list[str]):
    commands, orders = clips(data / "spoken-commands"), clips(data / "spoken-orders")[-14:]
    margin = silence(MARGIN_SECONDS)
    speeches = [np.concatenate([margin, clip.samples, margin]) for clip in commands + orders]
    spans = [speech_span(speech) for speech in speeches]
    for name, room in rooms(data).items():
        if wanted and not any(part in name for part in wanted):
            continue
        heard = heard_in([room(speech, number) for number, speech in enumerate(speeches)])
        # What is sent before or after a command is the room's talk, which open mode ignores.
        during = [
            [each for each in utterances if each.started_seconds < end - 0.1 and each.ended_seconds > start + 0.1]
            for utterances, (start, end) in zip(heard, spans, strict=True)
        ]
        on_time = sum(
            len(each) == 1 and each[0].ended_seconds < end + LATE_SECONDS
            for each, (_, end) in zip(during, spans, strict=True)
        )
        texts = [text_of(each) for each in during]
        yield (
            name,
            f"{on_time} of {len(speeches)}",
            f"{word_errors([clip.text for clip in commands], texts[: len(commands)]):.0%}",
            f"{phrases_heard(orders, texts[len(commands) :]):.0%}",
        )


if __name__ == "__main__":
    header = ["Room", "Sent once and on time", "Word errors, commands", "Phrases heard, orders"]
    table(header, rows(Path(sys.argv[1]), sys.argv[2:]))
