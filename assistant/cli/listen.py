"""assistant listen: the assistant without a screen."""

import argparse
import asyncio
from pathlib import Path

from assistant.cli.options import add_listening_options
from assistant.cli.session import session
from assistant.config import load_settings
from assistant.errors import AssistantError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--audio", type=Path, metavar="FILE", help="hear this recording in place of the microphone")
    parser.add_argument("--fast", action="store_true", help="with --audio: no pacing, the same decisions")
    parser.add_argument("--json", action="store_true", help="print events as JSON lines")
    add_listening_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.fast and not args.audio:
        raise AssistantError("--fast applies to a recording. Add --audio FILE.")
    asyncio.run(_listen(args))
    return 0


async def _listen(args: argparse.Namespace) -> None:
    async with session(load_settings(vars(args)), args.json) as (assistant, _):
        # Nobody watches a service; whoever plays a recording reads the output.
        assistant.set_in_sight(args.audio is not None)
        await assistant.run(True, args.audio, args.fast, must_listen=True)
