"""The top line: what the microphone is doing, and which models are in use."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from assistant import events
from assistant.config import Mode, Settings
from assistant.tui.parts import METER_CELLS, Label, meter
from assistant.tui.wording import one_line

_STATES = {
    "off": "○ Microphone off",
    "loading": "◌ Loading",
    "listening": "● Listening",
    "muted": "⊘ Muted",
    "unavailable": "✗ Cannot listen",
    "push": "○ ^T to talk",
    "dictating": "✎ Dictating",
    "paused": "✎ Dictation paused",
}
# The hum of a quiet room wanders by about a cell, and every redraw costs processor time.
_STEADY_CELLS = 1.25


class StatusBar(Horizontal):
    def __init__(self, settings: Settings, listen: bool) -> None:
        super().__init__()
        self.microphone = events.Microphone("loading" if listen else "off")
        self.dictation = "off"
        self._held_for = ""
        # The transcript of the meeting that is being taken down, if one is.
        self.meeting_path = ""
        self._mode, self._engine = settings.mode, "vosk" if settings.engine == "vosk" else "whisper"
        self._recogniser = ""
        self._chat_model: events.ChatModel | None = None
        self._level = 0.0
        self._state = Label(action="screen.microphone", id="state")
        self._meeting = Label("● Meeting", "screen.meetings", id="meeting")
        self._meter = Label(meter(0), "screen.devices", id="meter")
        self._mode_name = Label(action="screen.modes", id="mode")
        self._models = Label(id="models")
        self._place = Label(id="place")
        self._draw()

    def compose(self) -> ComposeResult:
        yield from (self._state, self._meeting, self._meter, self._mode_name, self._models, self._place)

    def show(
        self, event: events.Microphone | events.Dictation | events.Meeting | events.ChatModel | events.TalkKey
    ) -> None:
        match event:
            case events.Microphone():
                self.microphone = event
                if name := event.recogniser:
                    self._recogniser = name if self._engine in name or name == "parakeet" else f"{self._engine} {name}"
                if event.state != "listening":
                    self.show_level(0)
            case events.Dictation():
                self.dictation = event.state
            case events.TalkKey():
                self._held_for = event.purpose if event.held else ""
            case events.Meeting():
                self.meeting_path = event.path if event.state == "on" else ""
            case events.ChatModel():
                self._chat_model = event
        self._draw()

    def show_mode(self, mode: Mode) -> None:
        self._mode = mode
        self._draw()

    def show_level(self, level: float) -> None:
        if abs(level - self._level) * METER_CELLS >= _STEADY_CELLS or (level == 0 and self._level):
            self._level = level
            self._meter.show(meter(level), resize=False)

    def _draw(self) -> None:
        state: str = self.microphone.state
        if self._held_for:
            state = "dictating" if self._held_for == "dictation" else "listening"
        elif state == "muted" and self._mode == "push":
            state = "push"
        elif state == "listening" and self.dictation != "off":
            state = "dictating" if self.dictation == "on" else "paused"
        self._state.show(_STATES[state])
        self._state.set_classes(f"clickable {state}")
        self._meeting.display = bool(self.meeting_path)
        self._meter.display = self._mode_name.display = state != "off"
        self._mode_name.show(f"{self._mode} mode")
        chat = self._chat_model
        names = [self._recogniser, (chat.name or "no chat model") if chat else ""]
        self._models.show(" · ".join(one_line(name) for name in names if name))
        # A label of its own, so that a long name never pushes it off the line.
        self._place.show(Content.styled("REMOTE", "bold $text-warning") if chat and chat.remote else "local")
        self._place.display = bool(chat and chat.name)
