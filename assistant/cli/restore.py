"""assistant restore: puts a backup into the home."""

import argparse
from pathlib import Path

from assistant.cli.options import confirmed
from assistant.cli.output import show
from assistant.config import home_folder
from assistant.service.instance import keeping_stopped
from assistant.store.backup import DATABASE, restore


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="what 'assistant backup' wrote")
    parser.add_argument("-y", "--yes", action="store_true", help="replace what is stored now without asking")


def run(args: argparse.Namespace) -> int:
    home = home_folder()

    def may_replace(names: list[str]) -> bool:
        lines = [f"{name} (memories, notes, lists, reminders, history)" if name == DATABASE else name for name in names]
        return args.yes or confirmed("\n".join([*lines, f"Replace these in {home} with those of the backup?"]))

    with keeping_stopped(home):
        count = restore(args.file.expanduser(), home, may_replace)
    show(f"Restored to {home} (files: {count:,}).")
    return 0
