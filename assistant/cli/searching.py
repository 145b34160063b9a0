"""What the memory and docs commands share."""

import argparse
from collections.abc import Callable
from typing import Any

from assistant.cli.options import texts_from
from assistant.cli.output import note, show, show_json, warn
from assistant.documents.library import Documents
from assistant.memory.facts import Memory


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**63:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def add_search_command(commands: Any, things: str) -> argparse.ArgumentParser:
    search: argparse.ArgumentParser = commands.add_parser("search", help=f"find the nearest {things}")
    search.add_argument("query", nargs="+", help="words or a question; - reads one a line")
    search.add_argument("--limit", type=positive, default=5, metavar="N", help="default: 5")
    search.add_argument("--relevant", action="store_true", help="only what the assistant would answer with")
    search.add_argument("--json", action="store_true", help="print one JSON list for each query")
    return search


def run_searches(
    args: argparse.Namespace, store: Memory | Documents, record: Callable[[Any], object], line: Callable[[Any], str]
) -> None:
    search = store.relevant if args.relevant else store.search
    for query in texts_from(" ".join(args.query)):
        found = search(query, args.limit)
        if args.json:
            show_json([record(each) for each in found])
        elif found:
            show("\n".join(map(line, found)))
        else:
            note("Nothing found.")


def embed_pending(store: Memory | Documents) -> None:
    if problem := store.index.embed_pending():
        warn(f"Until the same command is run again, search goes by words alone. {problem}")
