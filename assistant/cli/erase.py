"""assistant erase: notes and conversations, for good."""

import argparse
from contextlib import closing

from assistant.cli.options import confirmed
from assistant.cli.output import show
from assistant.config import load_settings
from assistant.errors import AssistantError
from assistant.memory.erasing import Eraser, Erasure
from assistant.memory.facts import Memory
from assistant.store.database import Database
from assistant.store.runs import Runs


def configure(parser: argparse.ArgumentParser) -> None:
    things = parser.add_subparsers(required=True, dest="thing", metavar="WHAT")
    note = things.add_parser("note", help="the notes with these words, even deleted ones, and the runs that quote them")
    note.add_argument("query", nargs="+")
    one = things.add_parser("run", help="one request and its answer")
    one.add_argument("id", help="its id in 'assistant trace list'")
    conversation = things.add_parser("conversation", help="a whole conversation")
    conversation.add_argument("id", nargs="?", help="the id of any of its runs (default: the newest)")
    history = things.add_parser("history", help="every conversation")
    for each in (note, one, conversation, history):
        each.add_argument("-y", "--yes", action="store_true", help="do not ask first")


def run(args: argparse.Namespace) -> int:
    with closing(Database(load_settings().database_path)) as database:
        eraser = Eraser(database, Memory(database))
        erasure = _chosen(args, eraser, Runs(database))
        if not erasure.rows and not erasure.runs:
            raise AssistantError(f"There is no such {args.thing}, so nothing was erased.")
        erase_if_confirmed(eraser, erasure, yes=args.yes)
    return 0


def erase_if_confirmed(eraser: Eraser, erasure: Erasure, *, yes: bool) -> None:
    listing = "\n".join([*erasure.texts, *(f"run {turn}" for turn in erasure.turns)])
    if not yes and not confirmed(f"{listing}\nErase all this for good?"):
        raise AssistantError("Nothing was erased. In a script, confirm with --yes.")
    eraser.erase(erasure)
    for text in erasure.texts:
        show(f"Erased: {text}")
    if erasure.runs:
        show(f"Runs erased: {len(erasure.runs):,}")


def _chosen(args: argparse.Namespace, eraser: Eraser, runs: Runs) -> Erasure:
    if args.thing == "note":
        query = " ".join(args.query).strip()
        return eraser.notes_meant_by(query) if query else Erasure([])
    if args.thing == "history":
        return Erasure(eraser.history())
    named = runs.recent(1) if args.id is None else [runs.get(args.id)]
    return eraser.conversation(named[0]) if args.thing == "conversation" and named else eraser.runs(named)
