"""What is being heard: the preview, the fuse, and speech that nothing took."""

from collections import deque

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.timer import Timer

from assistant import events
from assistant.tui.parts import MUTED, Label, bar, button, key_label
from assistant.tui.wording import one_line

_HELD_SECONDS = 6
_IGNORED_SECONDS = 120
_IGNORED_KEPT = 10
_FUSE_CELLS = 12


class Preview(Horizontal):
    """One line of fixed size, so that speech never causes a layout."""

    def __init__(self) -> None:
        super().__init__()
        self._text = Label(id="heard")
        self._fuse = Label(id="fuse")
        self._resting = Content()
        self._expiry: Timer | None = None

    def compose(self) -> ComposeResult:
        yield from (self._text, self._fuse)

    def show(
        self, event: events.Partial | events.Held | events.Countdown | events.Microphone | events.Dictation
    ) -> None:
        match event:
            case events.Partial(text=text) if text:
                self._write(Content.styled(self._tail(text), "italic"))
            case events.Partial():
                if self._expiry is None:
                    self._write(self._resting)
            case events.Held():
                said = f"  “{one_line(event.text)}”" if event.text else ""
                self._write(Content.assemble((f"Held: {one_line(event.reason)}", "$text-warning"), said))
                self._fuse.show("", resize=False)
                self._expiry = self.set_timer(_HELD_SECONDS, self.clear)
            case events.Countdown(remaining_seconds=left, total_seconds=total):
                burning = bar(left / total, _FUSE_CELLS, "$text-accent") + f" {max(0, left):.1f} s" if total else ""
                self._fuse.show(burning, resize=False)
            case events.Microphone() | events.Dictation():
                self._resting = Content.styled(one_line(event.text), MUTED)
                self.clear()

    def clear(self) -> None:
        self._write(self._resting)
        self._fuse.show("", resize=False)

    def _write(self, content: Content) -> None:
        if self._expiry:
            self._expiry.stop()
            self._expiry = None
        self._text.show(content, resize=False)

    def _tail(self, text: str) -> str:
        width = max(2, self._text.size.width)
        tail = one_line(text[-width - 1 :])
        while cell_len(tail) > width:
            tail = "…" + tail[2:]
        return tail


class WakeWordLine(Label):
    """Why even everyday commands need the wake word just now. Hidden while they do not."""

    def __init__(self, wake_word: str) -> None:
        super().__init__()
        self.display = False
        self._wake_word = wake_word
        self._is_needed, self._can_hear = False, True

    def explain(self, event: events.WakeWord | events.Microphone) -> None:
        if isinstance(event, events.Microphone):
            self._can_hear = event.state == "listening"
        else:
            self._is_needed = event.needed
            self.show(f"Start with {self._wake_word}: {one_line(event.reason)}.", resize=False)
        self.display = self._is_needed and self._can_hear


class Overheard(Horizontal):
    """The latest ignored speech, apart from the cards. The last few are kept for two minutes, in memory only."""

    def __init__(self) -> None:
        super().__init__()
        self.recent: deque[events.Ignored] = deque(maxlen=_IGNORED_KEPT)
        self.display = False
        self._text = Label(action="screen.ignored", id="ignored")
        self._send = button("^G", "Send anyway", "screen.send_ignored", id="send-ignored")

    def compose(self) -> ComposeResult:
        yield self._text
        yield self._send
        yield button("^F", "Fix", "screen.fix_ignored", id="fix-ignored")

    @property
    def shown(self) -> str:
        return self.recent[-1].text if self.display else ""

    def add(self, event: events.Ignored) -> None:
        self.recent.append(event)
        self.display = True
        said, reason = f"“{one_line(event.text)}”", f"  {one_line(event.reason)}"
        style = "$text-warning" if event.understood else MUTED
        self._text.show(Content.assemble(("Ignored ", style), said, (reason, style)), resize=False)
        self._send.show(key_label("^G", "Run it" if event.understood else "Send anyway"))
        self.set_timer(_IGNORED_SECONDS, lambda: self._expire(event))

    def _expire(self, event: events.Ignored) -> None:
        if event in self.recent:
            self.recent.remove(event)
        if not self.recent:
            self.display = False
