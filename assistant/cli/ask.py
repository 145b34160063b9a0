"""assistant ask: typed instructions."""

import argparse
import asyncio

from assistant.cli.options import texts_from
from assistant.cli.session import finish, session
from assistant.config import load_settings
from assistant.errors import AssistantError
from assistant.threads import in_thread


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "text", nargs="+", metavar="TEXT", help="the instruction; - reads a conversation, a line at a time"
    )
    parser.add_argument("--json", action="store_true", help="print events as JSON lines")
    parser.add_argument("--continue", dest="trace_id", metavar="ID", help="continue the conversation of that run")


def run(args: argparse.Namespace) -> int:
    if not (text := " ".join(args.text).strip()):
        raise AssistantError('There is nothing to do. Give an instruction, such as "what time is it".')
    return asyncio.run(_converse(text, args))


async def _converse(text: str, args: argparse.Namespace) -> int:
    async with session(load_settings(vars(args)), args.json) as (assistant, printer):
        if args.trace_id:
            await assistant.continue_conversation(args.trace_id)
        lines = texts_from(text)
        while (line := await in_thread(next, lines, None)) is not None:
            if line:
                assistant.submit(line)
                await assistant.idle(background=False)
        return await finish(assistant, printer)
