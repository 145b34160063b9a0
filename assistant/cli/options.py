"""Flags that several commands share. A flag named after a setting overrides it in `load_settings(vars(args))`."""

import argparse
import json
import sys
from collections.abc import Iterator
from typing import Any

from assistant.cli.output import note
from assistant.errors import AssistantError
from assistant.text import short_reply

MAX_LINE_CHARACTERS = 1_000_000


def add_speech_options(parser: argparse.ArgumentParser, model_setting: str = "model") -> None:
    parser.add_argument("--language", help="a code such as en or zh (default: detect it)")
    parser.add_argument("--engine", help="auto, parakeet, whisper or vosk")
    parser.add_argument("--model", dest=model_setting, metavar="NAME_OR_FOLDER", help="tiny, base, small, ...")


def add_listening_options(parser: argparse.ArgumentParser) -> None:
    add_speech_options(parser)
    parser.add_argument("--mode", help="open, always, wake or push")
    parser.add_argument("--microphone", metavar="NAME", help="part of an input device's name")


def json_object(text: str) -> dict[str, Any]:
    """The value of --args."""
    cause = ""
    try:
        if isinstance(value := json.loads(text), dict):
            return value
    except (ValueError, RecursionError) as error:
        cause = f" ({error})"
    raise AssistantError(f"""--args is not a JSON object{cause}. Write it as '{{"name": "value"}}'.""")


def texts_from(argument: str) -> Iterator[str]:
    """The argument itself or, for "-", each line of standard input as it arrives, blank ones too."""
    if argument != "-":
        yield argument
        return
    while line := sys.stdin.readline(MAX_LINE_CHARACTERS + 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise AssistantError(f"A line of input is longer than {MAX_LINE_CHARACTERS:,} characters. Split it.")
        yield line.strip()


def confirmed(question: str) -> bool:
    """Asks on standard error. Anything but a yes, and no input at all, is a no."""
    note(f"{question} [y/N]")
    reply = sys.stdin.readline(100).strip()
    return reply.lower() == "y" or short_reply(reply) == "yes"
