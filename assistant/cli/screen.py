"""`assistant`: the screen."""

import argparse
import asyncio
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from typing import TYPE_CHECKING

from assistant.cli.options import add_listening_options
from assistant.cli.output import show
from assistant.config import load_settings
from assistant.errors import AssistantError

if TYPE_CHECKING:
    from assistant.tui.application import AssistantApp


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-mic", action="store_true", help="keyboard only: open no device, load no speech model")
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    add_listening_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.version:
        from importlib.metadata import version

        show(version("fuse-assistant"))
        return 0
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        raise AssistantError("The screen needs a terminal. Without one, use 'assistant listen' or 'assistant ask'.")
    settings = load_settings(vars(args))
    from assistant.tui.application import AssistantApp

    app = AssistantApp(settings, listen=not args.no_mic)
    # A key passes the interpreter's lock between threads several times, each after this long if a thread is busy.
    sys.setswitchinterval(0.001)
    with _terminal_kept_clean():
        asyncio.run(_show(app))
    if app.failure:
        raise app.failure
    return app.return_code or 0


async def _show(app: "AssistantApp") -> None:
    loop = asyncio.get_running_loop()
    signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(app.exit, None, 130))
    await app.run_async()


@contextmanager
def _terminal_kept_clean() -> Iterator[None]:
    """Textual draws on standard error, where native libraries and child programs write their warnings."""
    original = sys.__stderr__
    with (
        open(os.dup(2), "wb") as errors,  # noqa: PTH123
        open(os.dup(1), "w", encoding="utf-8", errors="replace") as terminal,  # noqa: PTH123
        open(os.devnull, "wb") as nowhere,  # noqa: PTH123
    ):
        os.dup2(nowhere.fileno(), 2)
        sys.__stderr__ = terminal  # type: ignore[misc]
        try:
            with redirect_stderr(terminal):
                yield
        finally:
            sys.__stderr__ = original  # type: ignore[misc]
            os.dup2(errors.fileno(), 2)
