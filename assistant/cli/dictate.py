"""assistant dictate: speech typed into the focused window, or taken down in a file."""

import argparse
import asyncio
from dataclasses import replace
from pathlib import Path

from assistant import events
from assistant.cli.options import add_speech_options
from assistant.cli.output import note, progress_bar, warn
from assistant.config import Settings, load_settings
from assistant.desktop.terminal import watching_focus
from assistant.service import instance


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, metavar="FILE", help="append to this file instead of typing")
    parser.add_argument("--audio", type=Path, metavar="FILE", help="a recording to hear in place of the microphone")
    parser.add_argument("--fast", action="store_true", help="do not keep to the recording's pace")
    parser.add_argument("--microphone", metavar="NAME", help="part of an input device's name")
    add_speech_options(parser)


def run(args: argparse.Namespace) -> int:
    # Push-to-talk would leave the microphone closed.
    settings = replace(load_settings(vars(args)), mode="open")
    if not args.audio and instance.is_running(settings.home):
        note(instance.send(settings.home, f"dictate {args.output.absolute()}" if args.output else "dictate"))
        return 0
    errors: set[str] = set()
    # The listener recovers from these by itself.
    microphone_troubles: set[str] = set()
    with progress_bar() as progress:

        def show(event: events.Event) -> None:
            match event:
                case events.Ready():
                    note("Listening. Say 'stop dictation', or press Ctrl-C, to end.")
                case events.TaskProgress():
                    progress(event.text, event.done, event.total)
                case events.Microphone():
                    microphone_troubles.add(event.text)
                case events.Error():
                    errors.add(event.text)
                    warn(event.text)
                case events.Held() if event.text:
                    note(f"Not written ({event.reason}): {event.text}")
                case events.Dictation() | events.Notice() | events.Alert() if event.text:
                    note(event.text)

        asyncio.run(_dictate(settings, show, args))
    return 1 if errors - microphone_troubles else 0


async def _dictate(settings: Settings, show: events.Emit, args: argparse.Namespace) -> None:
    # Switching a running assistant's dictation should not wait for these imports.
    from assistant.app import Assistant

    async with Assistant(settings) as assistant:
        assistant.events.subscribe(show)
        assistant.set_in_sight(False)
        with watching_focus(assistant.set_in_sight):
            await assistant.dictate(args.output, args.audio, args.fast)
