"""The real screen over the real assistant, used as a person would: by keys, by clicks, and by reading it."""

import asyncio
import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager

from rich.cells import cell_len
from textual import events as ui

from assistant.config import load_settings
from assistant.tui.application import AssistantApp
from support.rigs import wait_for


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.home, self.assistant = pilot.app.home, pilot.app.home.assistant
        self.events = []
        self.assistant.events.subscribe(self.events.append)

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips)

    def emit(self, *events):
        for event in events:
            self.assistant.events.emit(event)

    def of_type(self, kind):
        return [event for event in self.events if event.type == kind]

    async def until(self, condition, what="the condition"):
        """The limit only turns a hang into a failure."""
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting for {what}:\n{self.text}"
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts), texts)

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.text, f"{text!r} to go")

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def type(self, text):
        # The pilot waits for an idle processor after each key, which a busy machine never grants.
        for character in text:
            self.app.post_message(ui.Key(character, character))
        await self.pilot.pause(0.02)

    async def send(self, text):
        await self.type(text)
        await self.press("enter")

    async def finish(self, text):
        """Sends it, and waits until its run rests."""
        before = len(self.of_type("finished"))
        await self.send(text)
        await self.until(lambda: len(self.of_type("finished")) > before, f"the end of {text!r}")
        await self.pilot.pause(0.02)

    async def click(self, text):
        """Clicks the last place where the screen shows the text."""
        while True:
            await self.sees(text)
            place = self._place_of(text)
            await self.pilot.pause(0.05)
            # It may still be moving, as a card grows or a panel opens.
            if self._place_of(text) == place:
                break
        await self.pilot.click(offset=place)

    def _place_of(self, text):
        lines = reversed(list(enumerate(self.text.split("\n"))))
        return next(((cell_len(line[: line.index(text)]), y) for y, line in lines if text in line), None)


@asynccontextmanager
async def screen(*, listen=False, size=(80, 24), **flags):
    app = AssistantApp(load_settings(flags), listen=listen)
    async with app.run_test(size=size, notifications=True) as pilot:
        await app.home.attached.wait()
        yield User(pilot)


@contextmanager
def room_noise(pulse):
    """A microphone that gives nothing but zeros is taken for a muted one."""
    with (
        open("/dev/urandom", "rb") as noise,  # noqa: PTH123
        subprocess.Popen(["pacat", "-d", "mic", "--volume=6000"], stdin=noise, env=pulse.environment) as player,
    ):
        try:
            yield
        finally:
            player.kill()


class Terminal:
    """The real command in a private tmux, under a shell that reports how it ended."""

    def __init__(self, socket):
        self._tmux = ["tmux", "-u", "-f", os.devnull, "-S", socket]

    def tmux(self, *arguments):
        return subprocess.run([*self._tmux, *arguments], capture_output=True, encoding="utf-8", check=True).stdout

    @property
    def text(self):
        return self.tmux("capture-pane", "-p")

    def sees(self, text):
        try:
            wait_for(lambda: text in self.text, repr(text))
        except AssertionError as error:
            raise AssertionError(f"{error}:\n{self.text}") from None

    def fact(self, name):
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()


@contextmanager
def terminal(*arguments, size=(80, 24)):
    command = shlex.join([sys.executable, "-m", "assistant", *arguments])
    script = f'before=$(stty -g); {command}; echo "status $?"; [ "$before" = "$(stty -g)" ] && echo restored; cat'
    with tempfile.TemporaryDirectory() as folder:
        opened = Terminal(f"{folder}/tmux")
        opened.tmux("new-session", "-d", "-x", str(size[0]), "-y", str(size[1]), "sh", "-c", script)
        try:
            yield opened
        finally:
            opened.tmux("kill-server")
