"""assistant calendar: the calendars that the agenda reads."""

import argparse
import sys
from contextlib import closing
from datetime import datetime

from assistant.calendars.reading import shown
from assistant.calendars.subscriptions import refresh, source_of, subscribe
from assistant.cli.output import note, show, show_json, warn
from assistant.config import load_settings
from assistant.errors import AssistantError
from assistant.store.calendars import Calendar, Calendars
from assistant.store.database import Database
from assistant.tools.context import local_now

_MAX_SKIPPED_NAMED = 10


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    add = commands.add_parser("add", help="read an .ics file, a folder of them, or a private iCal address")
    add.add_argument("source", metavar="FILE_OR_URL", help="or - to read it from standard input")
    add.add_argument("--name", default="", help="what to call it")
    add.set_defaults(action=_add)

    listing = commands.add_parser("list", help="show the calendars, and how old each copy is")
    listing.add_argument("--json", action="store_true", help="print one JSON list")
    listing.set_defaults(action=_list)

    commands.add_parser("refresh", help="read every calendar again now").set_defaults(action=_refresh)

    remove = commands.add_parser("remove", help="erase the copy of a calendar; the calendar itself stays")
    remove.add_argument("source", metavar="FILE_OR_URL", help="or its name or number")
    remove.set_defaults(action=_remove)


def run(args: argparse.Namespace) -> int:
    with closing(Database(load_settings().database_path)) as database:
        return args.action(args, database) or 0


def _add(args: argparse.Namespace, database: Database) -> None:
    given = sys.stdin.readline() if args.source == "-" else args.source
    if not given.strip():
        raise AssistantError("Name a file, a folder or an address.")
    calendar = subscribe(database, source_of(given), local_now(), args.name)
    for line in _troubles(calendar):
        warn(line)
    show(f"Added {calendar.name} ({_size(calendar, database)}).")


def _list(args: argparse.Namespace, database: Database) -> None:
    calendars = Calendars(database).all()
    if args.json:
        show_json([_public(each, database) for each in calendars])
        return
    if not calendars:
        note("No calendar has been added. 'assistant calendar add FILE_OR_URL' adds one.")
    for each in calendars:
        read_at = f"{datetime.fromtimestamp(each.read_at):%Y-%m-%d %H:%M}"
        show(f"{each.id}  {each.name}  {shown(each.source)}  ({_size(each, database)}; copy of {read_at})")
        for line in _troubles(each):
            show(f"   {line}")


def _refresh(args: argparse.Namespace, database: Database) -> int:
    refresh(database, local_now(), lambda _: True, retry=True)
    _list(argparse.Namespace(json=False), database)
    return any(each.problem for each in Calendars(database).all())


def _remove(args: argparse.Namespace, database: Database) -> None:
    calendars, said = Calendars(database), args.source
    found = [each for each in calendars.all() if str(each.id) == said or each.source == source_of(said)] or [
        each for each in calendars.all() if said.casefold() in (each.name.casefold(), shown(each.source).casefold())
    ]
    if len(found) != 1:
        problem = "Several calendars fit" if found else "There is no such calendar"
        raise AssistantError(f"{problem}. Give its number from 'assistant calendar list'.")
    calendars.remove(found[0].id)
    show(f"Removed {found[0].name}.")


def _public(calendar: Calendar, database: Database) -> dict[str, object]:
    fields = {name: getattr(calendar, name) for name in ("id", "name", "read_at", "problem", "skipped")}
    counts = {"events": Calendars(database).count_series(calendar.id), "occurrences": calendar.events}
    return fields | counts | {"source": shown(calendar.source)}


def _size(calendar: Calendar, database: Database) -> str:
    count = Calendars(database).count_series(calendar.id)
    return f"events: {count:,}" + (f", or {calendar.events:,} with their repeats" if calendar.events > count else "")


def _troubles(calendar: Calendar) -> list[str]:
    lines = [calendar.problem] if calendar.problem else []
    if calendar.skipped:
        named = ", ".join(repr(each) for each in calendar.skipped[:_MAX_SKIPPED_NAMED])
        lines.append(f"Left out {len(calendar.skipped):,} with a broken file, date, time zone or repetition: {named}.")
    return lines
