"""assistant memory: add, list, search, restore, forget, export and import."""

import argparse
import json
import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path

from assistant.cli.erase import erase_if_confirmed
from assistant.cli.options import texts_from
from assistant.cli.output import note, progress_bar, show, show_json
from assistant.cli.searching import add_search_command, embed_pending, positive, run_searches
from assistant.config import load_settings
from assistant.documents.files import MAX_FILE_BYTES, decoded, read_text
from assistant.errors import AssistantError
from assistant.memory.erasing import Eraser, Erasure
from assistant.memory.facts import Fact, Memory
from assistant.memory.transfer import exported, import_text, record_of
from assistant.store.database import Database


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    add = commands.add_parser("add", help="remember a fact")
    add.add_argument("text", nargs="+", help="the fact; - reads one a line")
    add.set_defaults(action=_add)

    listing = commands.add_parser("list", help="show memories, newest first")
    listing.add_argument("--all", action="store_true", help="superseded ones too")
    listing.add_argument("--limit", type=positive, default=-1, metavar="N")
    listing.add_argument("--json", action="store_true", help="print one JSON list")
    listing.set_defaults(action=_list)

    add_search_command(commands, "memories").set_defaults(action=_search)

    restore = commands.add_parser("restore", help="make a superseded memory current again")
    restore.add_argument("id", type=positive, help="its number in 'list --all'")
    restore.set_defaults(action=_restore)

    forget = commands.add_parser("forget", help="erase memories for good")
    which = forget.add_mutually_exclusive_group(required=True)
    which.add_argument("query", nargs="*", default=[], help="what they are about")
    which.add_argument("--id", type=positive, nargs="+", help="their numbers in 'list'")
    which.add_argument("--all", action="store_true", help="every memory")
    forget.add_argument("-y", "--yes", action="store_true", help="do not ask first")
    forget.set_defaults(action=_forget)

    export = commands.add_parser("export", help="write every memory as JSON lines")
    export.add_argument("file", nargs="?", default="-", help="a new file (default: standard output)")
    export.set_defaults(action=_export)

    importing = commands.add_parser("import", help='read JSON lines with "text"')
    importing.add_argument("file", nargs="?", default="-", help="default: standard input")
    importing.set_defaults(action=_import)


def run(args: argparse.Namespace) -> int:
    with closing(Database(load_settings().database_path)) as database:
        args.action(args, database)
    return 0


def _add(args: argparse.Namespace, database: Database) -> None:
    texts = filter(None, texts_from("-")) if args.text == ["-"] else [" ".join(args.text)]
    for added in map(Memory(database).add, texts):
        show(f"{'Already known' if added.known else 'Remembered'} as {added.fact.id}: {added.fact.text}")
        if old := added.replaced:
            show(f"That replaces \"{old.text}\". 'assistant memory restore {old.id}' brings it back.")
    if args.text == ["-"]:
        with progress_bar() as progress:
            embed_pending(Memory(database, progress))


def _list(args: argparse.Namespace, database: Database) -> None:
    facts = Memory(database).recent(args.limit, superseded=args.all)
    if args.json:
        show_json([record_of(fact) for fact in facts])
    elif facts:
        show("\n".join(map(_line, facts)))
    else:
        note("There are no memories yet. 'assistant memory add TEXT' stores one.")


def _search(args: argparse.Namespace, database: Database) -> None:
    with progress_bar() as progress:
        run_searches(args, Memory(database, progress), record_of, _line)


def _restore(args: argparse.Namespace, database: Database) -> None:
    show(f"Restored: {Memory(database).restore(args.id).text}")


def _forget(args: argparse.Namespace, database: Database) -> None:
    with progress_bar() as progress:
        memory = Memory(database, progress)
        eraser = Eraser(database, memory)
        erasure = _to_forget(args, memory, eraser)
    if not erasure.rows:
        raise AssistantError("No memory matches, so nothing was erased. 'assistant memory list' shows them.")
    erase_if_confirmed(eraser, erasure, yes=args.yes)


def _to_forget(args: argparse.Namespace, memory: Memory, eraser: Eraser) -> Erasure:
    if args.all:
        return eraser.memories(memory.everything())
    if args.id:
        return eraser.memories(map(memory.get, args.id))
    query = " ".join(args.query).strip()
    if not query:
        raise AssistantError("The query is empty. Say what to forget, or use --id or --all.")
    meant = eraser.meant_by(query)
    if meant.kind != "memories":
        meant = eraser.memories([])
    numbered = memory.with_versions([int(query)]) if query.isdecimal() and len(query) < 19 else []
    if meant.rows and numbered and meant.rows != numbered:
        raise AssistantError(f"{query} is one memory's number and in another's text. Use --id {query}, or more words.")
    return eraser.memories(numbered) if numbered else meant


def _export(args: argparse.Namespace, database: Database) -> None:
    records = list(exported(Memory(database)))
    if args.file == "-":
        for record in records:
            show_json(record)
        return
    path = Path(args.file).expanduser()
    if path.exists():
        raise AssistantError(f"{path} exists already. Name a new file.")
    path.touch(mode=0o600)
    try:
        path.write_text("".join(f"{json.dumps(each, ensure_ascii=False)}\n" for each in records), encoding="utf-8")
    except BaseException:
        # Part of an export would pass for a whole one.
        path.unlink()
        raise
    note(f"Exported {len(records):,} to {path}.")


def _import(args: argparse.Namespace, database: Database) -> None:
    if args.file == "-":
        name = "standard input"
        text = decoded(name, sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
    else:
        name, text = args.file, read_text(Path(args.file).expanduser())
    with progress_bar() as progress:
        imported = import_text(database, name, text, progress)
    show(f"Imported {imported.added:,}; {imported.known:,} already known.")
    with progress_bar() as progress:
        embed_pending(Memory(database, progress))


def _line(fact: Fact) -> str:
    replaced = f"  (superseded by {fact.superseded_by})" if fact.superseded_by else ""
    day = f"{datetime.fromtimestamp(fact.created_at):%Y-%m-%d}"
    return f"{fact.id:>4}  {day}  {' '.join(fact.text.split())}{replaced}"
