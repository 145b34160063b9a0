"""assistant backup: all that the user stored, and the settings, as one file."""

import argparse
from pathlib import Path

from assistant.cli.options import confirmed
from assistant.cli.output import show
from assistant.config import home_folder, models_folder
from assistant.errors import AssistantError
from assistant.store.backup import back_up


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the zip file to write")
    parser.add_argument("-y", "--yes", action="store_true", help="replace the file without asking, if it exists")


def run(args: argparse.Namespace) -> int:
    target = args.file.expanduser()
    if target.exists() and not target.is_file():
        raise AssistantError(f"{target} is a folder or a device. Name a file, such as assistant-backup.zip.")
    if not target.parent.is_dir():
        # It may be a drive that is not plugged in.
        raise AssistantError(f"The folder {target.parent} does not exist. No backup was written.")
    if target.exists() and not args.yes and not confirmed(f"{target} exists already. Replace it?"):
        raise AssistantError(f"{target} was left as it is. Name a new file, or confirm with --yes.")
    count = back_up(home_folder(), target, without=models_folder())
    show(f"Backed up to {target} (files: {count:,}). It is not encrypted, and holds your memories and any API keys.")
    return 0
