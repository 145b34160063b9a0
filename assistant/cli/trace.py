"""assistant trace: past runs."""

import argparse
import asyncio
import json
from contextlib import closing
from datetime import datetime
from textwrap import indent
from typing import Any

from assistant.cli.options import json_object
from assistant.cli.output import note, show, show_json, warn
from assistant.config import Settings, load_settings
from assistant.errors import AssistantError
from assistant.store.database import Database
from assistant.store.runs import Run, Runs, describe


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action="list", limit=20, search="", json=False)
    actions = parser.add_subparsers(dest="action")
    listing = actions.add_parser("list", help="the newest runs")
    listing.add_argument("--limit", type=int, default=20)
    listing.add_argument("--search", default="", metavar="WORDS", help="only runs that hold these words")
    showing = actions.add_parser("show", help="one run with its steps, timings and tokens")
    exporting = actions.add_parser("export", help="a redacted bundle that reproduces a run")
    resuming = actions.add_parser("resume", help="finish an interrupted run, or try its failed steps again")
    resuming.add_argument("--step", metavar="ID", help="the step to try again")
    resuming.add_argument("--args", metavar="JSON", help="with --step: its new arguments")
    for each in (showing, exporting, resuming):
        each.add_argument("trace_id", metavar="ID", help="a run's id, or its start")
    for each in (listing, showing, resuming):
        each.add_argument("--json", action="store_true")


def run(args: argparse.Namespace) -> int:
    settings = load_settings()
    if args.action == "resume":
        return asyncio.run(_resume(settings, args))
    with closing(Database(settings.database_path)) as database:
        runs = Runs(database)
        if args.action == "export":
            _export(runs, runs.get(args.trace_id), settings)
        elif args.action == "show":
            found = runs.get(args.trace_id)
            show_json(found.as_json()) if args.json else _show_run(found)
        elif args.json:
            show_json([each.as_json() for each in runs.recent(args.limit, search=args.search)])
        else:
            for each in (newest := runs.recent(args.limit, search=args.search)):
                show(f"{_headline(each)}  {' '.join(each.text.split())[:60]}")
            if not newest:
                note("No runs.")
    return 0


def _headline(run: Run) -> str:
    tokens = sum(request["prompt_tokens"] + request["completion_tokens"] for request in run.requests)
    started = datetime.fromtimestamp(run.started_at)
    return f"{run.trace_id}  {started:%Y-%m-%d %H:%M}  {run.outcome:8} {run.seconds:6.2f} s {tokens:6} tokens"


def _show_run(run: Run) -> None:
    show(f"{_headline(run)}\n{run.source}: {run.text}")
    for memory in run.memories:
        show(f"  memory: {memory}")
    for request in run.requests:
        show("  {model}: {seconds:.2f} s, {prompt_tokens} tokens in, {completion_tokens} out".format_map(request))
    for step in run.steps:
        line = f"{step.id}  {step.status:9} {step.seconds * 1000:6.0f} ms  {describe(step.tool, step.args)}"
        show(indent(f"{line}\n{indent(step.result[:2000], '  ')}".rstrip(), "    " if step.parent else "  "))
    if run.answer:
        show(f"answer: {run.answer}")


def _export(runs: Runs, run: Run, settings: Settings) -> None:
    from assistant.agent.bundle import bundle_of
    from assistant.agent.conversation import Conversation
    from assistant.tools.loading import load_registry

    bundle = bundle_of(run, Conversation(runs).join(run)[-3:], settings, load_registry(settings, warn))
    show(json.dumps(bundle, ensure_ascii=False, indent=2))


async def _resume(settings: Settings, args: argparse.Namespace) -> int:
    from assistant.cli.session import finish, session

    if args.args and not args.step:
        raise AssistantError("--args replaces the arguments of one step. Name it with --step.")
    new_args: dict[str, Any] | None = json_object(args.args) if args.args else None
    async with session(settings, args.json) as (assistant, printer):
        await assistant.retry(args.trace_id, args.step, new_args)
        return await finish(assistant, printer)
