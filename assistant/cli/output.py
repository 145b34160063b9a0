"""Results go to standard output; progress and errors to standard error. Text is never an escape sequence."""

import io
import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from typing import Any, TextIO

from assistant.text import printable
from assistant.threads import Progress

_LOG_INTERVAL_SECONDS = 5

# The real standard output, while `results_only` keeps everything else away from it.
_results: list[TextIO] = []


@contextmanager
def results_only() -> Iterator[None]:
    """Whatever else prints meanwhile, such as a user's tool, goes to standard error."""
    _results.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _results.pop()


def show(text: str, end: str = "\n") -> None:
    _write(text + end, _results[0] if _results else sys.stdout)


def show_json(value: Any) -> None:
    line = json.dumps(value, ensure_ascii=False, default=str)
    show(line if printable(line) == line else json.dumps(value, default=str))


def note(text: str) -> None:
    _write(f"{text}\n", sys.stderr)


def warn(text: str) -> None:
    note(f"assistant: {text}")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar with the time left for each label in turn. A log gets a plain line now and then instead."""
    bar: Any = None
    on_terminal = sys.stderr.isatty()
    logged_at = time.monotonic()

    def report(label: str, done: float, total: float) -> None:
        nonlocal bar, logged_at
        from tqdm import tqdm

        if bar is None or bar.desc != printable(label):
            if bar is not None:
                bar.close()
            bar = tqdm(
                desc=printable(label),
                leave=False,
                file=sys.stderr if on_terminal else io.StringIO(),
                mininterval=0.1 if on_terminal else _LOG_INTERVAL_SECONDS,
                bar_format="{desc}",
            )
        drawn = " |{bar}|" if on_terminal else ","
        bar.bar_format = f"{{desc}} {{percentage:.0f}}%{drawn} {{remaining}} left" if total else "{desc} {elapsed}"
        bar.total = total or None
        bar.update((min(done, total) if total else done) - bar.n)
        if not on_terminal and time.monotonic() - logged_at >= _LOG_INTERVAL_SECONDS:
            logged_at = time.monotonic()
            note(str(bar))
        if done >= total > 0:
            bar.close()
            bar = None

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()


def _write(text: str, stream: TextIO) -> None:
    bars = sys.modules.get("tqdm")
    with bars.tqdm.external_write_mode(sys.stderr) if bars and sys.stderr.isatty() else nullcontext():
        stream.write(printable(text))
        stream.flush()
