"""`assistant toggle`: for a desktop hotkey."""

import argparse

from assistant.cli.output import show
from assistant.config import home_folder
from assistant.service.instance import send


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dictation", action="store_true", help="start or stop dictation instead")
    held = parser.add_mutually_exclusive_group()
    held.add_argument("--press", action="store_true", help="a key went down: listen for a command, or dictation")
    held.add_argument("--release", action="store_true", help="the key is up: send all that was said since --press")


def run(args: argparse.Namespace) -> int:
    if args.press or args.release:
        command = f"{'press' if args.press else 'release'} {'dictation' if args.dictation else 'command'}"
    else:
        command = "dictate" if args.dictation else "toggle"
    show(send(home_folder(), command))
    return 0
