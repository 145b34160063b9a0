"""`assistant parse`: how text is understood offline. Nothing is run."""

import argparse
from datetime import datetime
from typing import Any

from assistant.agent.permissions import may_run
from assistant.cli.options import texts_from
from assistant.cli.output import show_json, warn
from assistant.commands.parser import Call, Circumstances, Parser
from assistant.config import load_settings
from assistant.errors import AssistantError
from assistant.store.runs import Standing
from assistant.tools.context import local_now
from assistant.tools.loading import load_registry


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", help="a sentence, or - to read one from each line of standard input")
    parser.add_argument("--now", metavar="ISO", help="the present moment, such as 2030-05-17T09:30")
    parser.add_argument(
        "--overheard", action="store_true", help="judge it as speech without the wake word, from someone alone"
    )


def run(args: argparse.Namespace) -> int:
    now = _moment(args.now) if args.now is not None else None
    settings = load_settings()
    registry = load_registry(settings, warn)
    parser = Parser(settings, registry, warn)
    for text in texts_from(" ".join(args.text)):
        circumstances = Circumstances(overheard=args.overheard, typed=not args.overheard)
        found = parser.understand(text, now or local_now(), circumstances)
        is_allowed = not args.overheard or all(may_run(Standing.ALONE, call, registry) for call in found.calls)
        shown = {"text": text, "calls": _shown(found.calls if is_allowed else [])}
        show_json(shown | ({"guess": _shown(found.guess)} if found.guess else {}))
    return 0


def _shown(calls: list[Call]) -> list[dict[str, Any]]:
    return [{"tool": call.tool, "args": call.args} for call in calls]


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = None
    if moment is None or not 1900 <= moment.year <= 2999:
        raise AssistantError(f"--now '{text}' is no date and time from 1900 to 2999. Write it as 2030-05-17T09:30.")
    return moment if moment.tzinfo else moment.replace(tzinfo=local_now().tzinfo)
