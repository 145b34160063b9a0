"""assistant docs: the folders that answers come from."""

import argparse
import textwrap
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from assistant.cli.output import note, progress_bar, show, show_json, warn
from assistant.cli.searching import add_search_command, embed_pending, run_searches
from assistant.config import load_settings
from assistant.documents.library import Documents, Passage
from assistant.errors import AssistantError
from assistant.store.database import Database
from assistant.store.erasing import erasing

_NO_FOLDERS = "No folder has been added. 'assistant docs add FOLDER' adds one."


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    add = commands.add_parser("add", help="index folders, and whatever has changed in those added before")
    add.add_argument("folders", type=Path, nargs="*", metavar="FOLDER")
    add.set_defaults(action=_add)

    listing = commands.add_parser("list", help="show the folders, and the files that could not be read")
    listing.add_argument("--json", action="store_true", help="print one JSON list")
    listing.set_defaults(action=_list)

    add_search_command(commands, "passages").set_defaults(action=_search)

    remove = commands.add_parser("remove", help="take folders out of the index; the files stay")
    remove.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    remove.set_defaults(action=_remove)


def run(args: argparse.Namespace) -> int:
    with closing(Database(load_settings().database_path)) as database:
        args.action(args, database)
    return 0


def _add(args: argparse.Namespace, database: Database) -> None:
    documents = Documents(database)
    with database.write():
        for folder in args.folders:
            documents.folders.add(folder)
    if documents.is_empty():
        raise AssistantError(_NO_FOLDERS)
    with progress_bar() as progress:
        report = documents.folders.refresh(progress)
    for path, reason in sorted(report.skipped.items()):
        warn(f"Skipped {path}: {reason}.")
    for path, reason in sorted(report.partly_read.items()):
        warn(f"Read only part of {path}: {reason}.")
    show(
        f"Files: {report.indexed:,} indexed, {report.unchanged:,} unchanged, "
        f"{report.removed:,} removed, {len(report.skipped):,} skipped."
    )
    with progress_bar() as progress:
        embed_pending(Documents(database, progress))


def _list(args: argparse.Namespace, database: Database) -> None:
    folders = Documents(database).folders.described()
    if args.json:
        show_json([asdict(folder) for folder in folders])
        return
    if not folders:
        note(_NO_FOLDERS)
    for folder in folders:
        show(f"{folder.path}  (files: {folder.files:,}, passages: {folder.passages:,})")
        for path, reason in folder.skipped.items():
            show(f"  skipped {path}: {reason}")
        for path, reason in folder.partly_read.items():
            show(f"  partly read {path}: {reason}")


def _search(args: argparse.Namespace, database: Database) -> None:
    with progress_bar() as progress:
        documents = Documents(database, progress)
        if documents.is_empty():
            note(_NO_FOLDERS)
        run_searches(args, documents, asdict, _entry)


def _remove(args: argparse.Namespace, database: Database) -> None:
    documents = Documents(database)
    with erasing(database, "passages_words"):
        for folder in args.folders:
            documents.folders.remove(folder)
    show("\n".join(f"Removed {folder}." for folder in args.folders))


def _entry(passage: Passage) -> str:
    return f"{passage.source}\n{textwrap.indent(passage.text, '    ')}"
