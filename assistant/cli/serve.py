"""assistant serve: the local HTTP API and its page."""

import argparse
import asyncio
from urllib.parse import quote

from assistant.app import Assistant
from assistant.cli.options import add_listening_options
from assistant.cli.output import note, show, warn
from assistant.config import Settings, load_settings
from assistant.errors import missing_extra
from assistant.events import Alert, Error, Event, Notice


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8765, help="on 127.0.0.1; 0 picks a free one (default: 8765)")
    parser.add_argument("--listen", action="store_true", help="open the microphone too")
    add_listening_options(parser)


def run(args: argparse.Namespace) -> int:
    # --model is meant for uploads as much as for the microphone.
    settings = load_settings(vars(args) | {"transcribe_model": args.model})
    asyncio.run(_serve(settings, args.port, args.listen))
    return 0


async def _serve(settings: Settings, port: int, listen: bool) -> None:
    try:
        from assistant.api.guard import TOKEN_FILE
        from assistant.api.server import serve
    except ModuleNotFoundError:
        raise missing_extra("The API", "serve") from None

    def announce(address: str, token: str) -> None:
        show(f"{address}/#token={quote(token)}")
        note(f"Open that link for the page. The API is at {address}/v1; its token is in {settings.home / TOKEN_FILE}.")

    assistant = Assistant(settings)
    assistant.events.subscribe(_tell)
    async with assistant:
        await serve(assistant, port, announce, listen=listen)


def _tell(event: Event) -> None:
    if isinstance(event, Error):
        warn(event.text)
    elif isinstance(event, Alert | Notice):
        note(event.text)
