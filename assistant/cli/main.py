"""Picks the command, and turns every expected failure into one line."""

import argparse
import atexit
import gc
import importlib
import io
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from assistant.cli.output import warn
from assistant.errors import AssistantError, suggestion

# Each has a module of its name with `configure(parser)` and `run(args) -> exit status`.
COMMANDS = {
    "listen": "listen and act, without a screen",
    "ask": "run one typed instruction",
    "parse": "show how text is understood offline; runs nothing",
    "transcribe": "turn recordings into text or subtitles",
    "dictate": "type what is said into the focused window",
    "meeting": "take down a call or a meeting, with who said what",
    "toggle": "open or close the running assistant's microphone",
    "memory": "add, search, forget, export and import memories",
    "erase": "erase a note, a conversation or all history for good",
    "backup": "save all that is stored, and the settings, as one file",
    "restore": "put a backup back",
    "docs": "manage the folders that answers come from",
    "calendar": "manage the calendars that the agenda reads",
    "models": "list, download and remove models",
    "tools": "list, run, enable and create tools",
    "trace": "inspect and resume past runs",
    "eval": "score the chat model on instructions with expected calls",
    "config": "show and change settings",
    "doctor": "check the microphone, models, chat model and database",
    "serve": "offer the local HTTP API",
}


def main() -> NoReturn:
    status = _run(sys.argv[1:])
    # A normal exit aborts if a thread is still inside a model, and spends time unloading modules.
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)


def _run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    # SIGTERM ends a command as Ctrl-C does, also in a shell's background job, which starts with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except AssistantError as error:
        warn(str(error))
    except UnicodeEncodeError as error:
        warn(f"{error.object[max(0, error.start - 20) : error.end]!r} is not valid text. Give it in UTF-8.")
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    return 1


def _dispatch(arguments: list[str]) -> int:
    if arguments and not arguments[0].startswith("-"):
        name = arguments.pop(0)
        if name not in COMMANDS:
            hint = suggestion(name, COMMANDS) or " 'assistant --help' lists them."
            raise AssistantError(f"There is no command '{name}'.{hint}")
        parser = argparse.ArgumentParser(prog=f"assistant {name}", description=COMMANDS[name])
    else:
        name = "screen"
        parser = argparse.ArgumentParser(
            prog="assistant",
            description="A local voice assistant. With no command, it opens its screen and listens.",
            epilog="commands:\n" + "\n".join(f"  {command:12}{summary}" for command, summary in COMMANDS.items()),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
    # What an import makes stays for good, so searching it for garbage, now or later, only costs time.
    gc.disable()
    module = importlib.import_module(f"assistant.cli.{name}")
    gc.freeze()
    gc.enable()
    module.configure(parser)
    return int(module.run(parser.parse_args(arguments)))
