"""Results go to standard output; progress and errors to standard error. Text is never an escape sequence."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO

from assistant.text import printable
from assistant.threads import Progress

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
    print(printable(text), end=end, file=_results[0] if _results else sys.stdout, flush=True)


def show_json(value: Any) -> None:
    line = json.dumps(value, ensure_ascii=False, default=str)
    show(line if printable(line) == line else json.dumps(value, default=str))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def warn(text: str) -> None:
    note(f"assistant: {text}")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """One bar with the time left for each label in turn; where standard error is no terminal, a line now and then."""
    bar: Any = None

    def report(label: str, done: float, total: float) -> None:
        nonlocal bar
        from tqdm import tqdm

        if bar is None or bar.desc != printable(label):
            if bar is not None:
                bar.close()
            layout = "{desc} {percentage:3.0f}% |{bar}| {remaining} left" if total else "{desc} {elapsed}"
            interval = 0.1 if sys.stderr.isatty() else 10
            bar = tqdm(desc=printable(label), total=total or None, bar_format=layout, mininterval=interval)
        bar.total = total or None
        bar.update((min(done, total) if total else done) - bar.n)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()
