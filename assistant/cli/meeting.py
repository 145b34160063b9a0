"""assistant meeting: takes down a call or a meeting until it is stopped."""

import argparse
import asyncio
from pathlib import Path

from assistant import events
from assistant.cli.options import add_speech_options
from assistant.cli.output import note, show
from assistant.config import Settings, load_settings
from assistant.errors import AssistantError
from assistant.meetings.transcripts import TranscriptLine
from assistant.service import instance


def configure(parser: argparse.ArgumentParser) -> None:
    places = parser.add_mutually_exclusive_group()
    for place, summary in (("call", "the microphone is only you"), ("room", "several people share the microphone")):
        places.add_argument(f"--{place}", dest="place", action="store_const", const=place, default="auto", help=summary)
    parser.add_argument("--audio", type=Path, metavar="FILE", help="a recording to hear in place of the microphone")
    parser.add_argument("--fast", action="store_true", help="do not keep to the recording's pace")
    parser.add_argument("--json", action="store_true", help="print events as JSON lines")
    parser.add_argument("--microphone", metavar="NAME", help="part of an input device's name")
    add_speech_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.fast and not args.audio:
        raise AssistantError("--fast applies to a recording. Add --audio FILE.")
    settings = load_settings(vars(args))
    if not args.audio and instance.is_running(settings.home):
        note(instance.send(settings.home, f"meeting {args.place}"))
        return 0
    return asyncio.run(_take_down(settings, args))


async def _take_down(settings: Settings, args: argparse.Namespace) -> int:
    # Switching a running assistant's meeting should not wait for these imports.
    from assistant.cli.session import session

    failed = False

    def follow(event: events.Event) -> None:
        nonlocal failed
        failed |= isinstance(event, events.Meeting) and event.failed
        if isinstance(event, events.MeetingLine) and not args.json:
            show(str(TranscriptLine(event.seconds, event.speaker, event.text)))

    async with session(settings, args.json) as (assistant, _):
        assistant.events.subscribe(follow)
        await assistant.take_down(args.place, args.audio, args.fast)
    return int(failed)
