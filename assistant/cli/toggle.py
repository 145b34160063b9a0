"""`assistant toggle`: for a desktop hotkey."""

import argparse

from assistant.cli.output import show
from assistant.config import home_folder
from assistant.service.instance import send


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dictation", action="store_true", help="start or stop dictation instead")


def run(args: argparse.Namespace) -> int:
    show(send(home_folder(), "dictate" if args.dictation else "toggle"))
    return 0
