"""Times the real `assistant` in a pseudo-terminal, from a key written to the bytes that show its effect.

Usage: python scripts/benchmarks/screen.py DATA_FOLDER [start] [cards] [listening]
The peer is the least that Textual can do: an application with one input field.
"""

import fcntl
import itertools
import os
import pty
import re
import select
import signal
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from listening_rig import hiss, table, write_wav

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from support.rigs import PulseServer

ASSISTANT = (sys.executable, "-m", "assistant")
BARE = (
    sys.executable,
    "-c",
    "from textual.app import App\nfrom textual.widgets import Input\n"
    "class Bare(App):\n    def compose(self): yield Input(placeholder='Type an instruction')\nBare().run()",
)
ESCAPE = re.compile(rb"\x1b\[[0-9;?<>$]*[a-zA-Z]")
CLEAR_LINE, ESC = "\x15", "\x1b[27u"
# The keys, what then appears, and the keys that undo it.
ACTIONS = {
    "Select a card": ("\t", "Fix and resend", ESC),
    "Open a step": ("\t\x1b[B\r", "expression: ", "\r" + ESC),
    "Page up": ("\x1b[5~", "Calculate", ESC),
    "Input history": ("\x1b[A", "plus", "\x1b[B"),
    "Help": ("\x1bOP", "Talking", ESC),
    "Memory": ("\x1bOQ", "Nothing is remembered", ESC),
    "History": ("\x1bOR", r"\d\d:\d\d  what is", ESC),
    "Trace": ("\x1bOS", "by built-in commands", ESC),
    "Palette": ("\x10", "Dictation", ESC),
    "Light or dark": ("\x1b[18~", "Calculate", "\x1b[18~"),
}


class Terminal:
    def __init__(self, process: psutil.Popen, descriptor: int) -> None:
        self.process, self._descriptor = process, descriptor
        self._letters = itertools.cycle(map(chr, range(0x4E00, 0x4F00)))

    def until(self, pattern: str, keys: str = "") -> float:
        """Seconds until the pattern is drawn."""
        started, drawn = time.perf_counter(), b""
        os.write(self._descriptor, keys.encode())
        while not re.search(pattern.encode(), ESCAPE.sub(b"", drawn)):
            if time.perf_counter() - started > 60:
                raise TimeoutError(f"{pattern!r} never appeared")
            drawn = drawn[-2000:] + self._read(1)
        return time.perf_counter() - started

    def rest(self, seconds: float, keys: str = "") -> None:
        os.write(self._descriptor, keys.encode())
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self._read(left)

    def keypress(self) -> float:
        seconds = self.until(letter := next(self._letters), letter)
        self.rest(0.06, CLEAR_LINE if ord(letter) % 20 == 0 else "")
        return seconds

    def resize(self, columns: int) -> None:
        fcntl.ioctl(self._descriptor, termios.TIOCSWINSZ, struct.pack("HHHH", 30, columns, 0, 0))
        self.process.send_signal(signal.SIGWINCH)

    def cpu_share(self, seconds: float) -> float:
        processes = [self.process, *self.process.children(recursive=True)]
        before = sum(sum(each.cpu_times()[:2]) for each in processes)
        self.rest(seconds)
        return (sum(sum(each.cpu_times()[:2]) for each in processes) - before) / seconds

    def _read(self, seconds: float) -> bytes:
        return os.read(self._descriptor, 1 << 16) if select.select([self._descriptor], [], [], seconds)[0] else b""


@contextmanager
def running(*command: str, **variables: str) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("HHHH", 30, 100, 0, 0))
    with tempfile.TemporaryDirectory() as home:
        settings = {"ASSISTANT_HOME": home, "ASSISTANT_LLM_URL": "off", "TERM": "xterm-256color", **variables}
        settings["PYTHONDONTWRITEBYTECODE"] = ""  # An installed program has its bytecode.
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        process = psutil.Popen(command, env=os.environ | settings, **streams)
        try:
            yield Terminal(process, ours)
        finally:
            process.kill()
            process.wait()
            os.close(ours)
            os.close(theirs)


def spread(samples: list[float]) -> str:
    ordered = sorted(samples)
    return f"{statistics.median(ordered) * 1000:.0f} / {ordered[int(len(ordered) * 0.95)] * 1000:.0f}"


def start(data: Path) -> None:
    rows = []
    with PulseServer() as pulse:
        commands = {"Bare Textual": BARE, "`assistant --no-mic`": (*ASSISTANT, "--no-mic"), "`assistant`": ASSISTANT}
        for name, command in commands.items():
            frames, keys = [], []
            for _ in range(7):
                with running(*command, PULSE_SERVER=pulse.address) as terminal:
                    frames.append(terminal.until("ype an instruction"))
                    keys += [terminal.keypress() for _ in range(30)]
            rows.append((name, spread(frames), spread(keys)))
    table(("Median / p95, ms", "First frame", "Keypress in the two seconds after it"), rows)


def cards(data: Path) -> None:
    sizes, columns = (100, 1_000, 2_000), []
    with running(*ASSISTANT, "--no-mic") as terminal:
        terminal.until("ype an instruction")
        numbers = itertools.count(70_001)

        def instruct(count: int = 1) -> float:
            batch = list(itertools.islice(numbers, count))
            lines = "\r".join(f"\x1b[200~what is {number} plus 100000\x1b[201~" for number in batch)
            if count == 1:
                terminal.until("plus", lines)
                lines = ""
            return terminal.until(f"= {batch[-1] + 100_000}", lines + "\r")

        def repeated(act: Callable[[], float], undo: str = "", times: int = 3) -> str:
            samples = []
            for _ in range(times):
                samples.append(act())
                terminal.rest(0.3, undo)
            return f"{statistics.median(samples) * 1000:.0f}"

        def resize() -> float:
            terminal.resize(next(widths))
            return terminal.until("Calculate")

        widths = itertools.cycle((120, 100))
        for made, size in itertools.pairwise((0, *sizes)):
            for _ in range((size - made) // 20):
                instruct(20)
            terminal.rest(1)
            column = {"Keypress, median / p95": spread([terminal.keypress() for _ in range(60)])}
            terminal.rest(0.2, CLEAR_LINE)
            column["Enter to the answer"] = repeated(instruct)
            for name, (keys, pattern, undo) in ACTIONS.items():
                column[name] = repeated(lambda keys=keys, pattern=pattern: terminal.until(pattern, keys), undo)
            column["Resize"] = repeated(resize, times=4)
            column["Resident memory, MiB"] = f"{terminal.process.memory_info().rss / 2**20:.0f}"
            columns.append(column)
    rows = [(name, *(column[name] for column in columns)) for name in columns[0]]
    table(("Median, ms", *(f"{size:,} cards" for size in sizes)), rows)


def listening(data: Path) -> None:
    with PulseServer() as pulse, running(*ASSISTANT, PULSE_SERVER=pulse.address, ASSISTANT_MODEL="small") as terminal:

        def play(path: Path) -> subprocess.Popen[bytes]:
            return subprocess.Popen(["paplay", "-d", "mic", path], env=pulse.environment)

        terminal.until("Listening")
        with play(write_wav(pulse.folder / "quiet.wav", [hiss(29)])):
            terminal.rest(5)
            quiet = terminal.cpu_share(11)
            terminal.until("◷", "set a timer for an hour\r")
            terminal.rest(1)
            timer = terminal.cpu_share(11)
        speaking, decoding = [], []
        for clip in sorted((data / "spoken-orders").glob("*.flac"))[:4]:
            with play(clip) as player:
                while player.poll() is None:
                    speaking.append(terminal.keypress())
            # The final decode fills the pause.
            pause_end = time.perf_counter() + 0.8
            while time.perf_counter() < pause_end:
                decoding.append(terminal.keypress())
            terminal.rest(1)
        family = [terminal.process, *terminal.process.children()]
        resident_mib = sum(each.memory_info().rss for each in family) / 2**20
    rows = [
        ("Keypress during speech, median / p95", f"{spread(speaking)} ms"),
        ("Keypress during the final decode, median / p95", f"{spread(decoding)} ms"),
        ("Share of a core in a quiet room", f"{quiet:.1%}"),
        ("The same with a timer counting down", f"{timer:.1%}"),
        ("Resident memory after the four clips", f"{resident_mib:.0f} MiB"),
    ]
    table(("Listening with Whisper `small`", ""), rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, cards, listening)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
