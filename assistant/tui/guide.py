"""What opens the feed, and the help."""

from dataclasses import dataclass, field
from datetime import date

from rich.table import Table
from rich.text import Text

from assistant.config import Mode, Settings
from assistant.locales import DEFAULT, LANGUAGES, say
from assistant.tui.controls import Control
from assistant.tui.day import Day, title_of
from assistant.tui.rows import FeedRow
from assistant.tui.wording import one_line
from assistant.wording import full_date

# As many as fit side by side.
_SHOWN_LANGUAGES = list(dict.fromkeys((DEFAULT, *LANGUAGES)))[:2]
SUGGESTIONS = list(zip(*(say(each, "screen.suggestions").splitlines() for each in _SHOWN_LANGUAGES), strict=False))

_SHOWN_OF_EACH = 5

KEYS = {
    "Talking": (
        ("^T", "Mute or unmute; in push mode, start and stop talking"),
        ("F10", "Start or stop taking down a call or a meeting"),
        ("^G", "Send ignored speech anyway"),
        ("Esc", "Stop the spoken reply and the running task"),
        ("^S", "Snooze what is ringing; Esc dismisses it"),
        ("↑ ↓", "Earlier typed instructions"),
        ("→ Tab", "Take the completion that is shown"),
        ("help", "Type it for what the assistant can do"),
    ),
    "Cards: the selected one, else the one that shows the key": (
        ("Tab", "Go to the cards and back; ↑ ↓ select, PgUp PgDn scroll"),
        ("Enter", "Open a step or a source"),
        ("F9", "Steps as raw calls, or in plain words"),
        *((control.shown_key, control.label) for control in Control),
    ),
    "Panels": (
        ("F2", "Memory: search, edit, forget"),
        ("F3", "History: search, continue or erase a conversation"),
        ("F4", "Trace: where the time went"),
        ("F5", "Microphone"),
        ("F6", "Listening mode"),
        ("F7", "Light or dark"),
        ("F8", "Today: the agenda, timers and to-dos; Space ticks one off"),
        ("F11", "Meetings: transcripts, live or past"),
        ("^P", "All commands, dictation and more themes"),
        ("^C ^Q", "Quit, as does typing quit"),
    ),
}


def wake_word(settings: Settings) -> str:
    return f"“{one_line(settings.wake_words[0])}”" if settings.wake_words else "a wake word"


def mode_summaries(settings: Settings) -> dict[Mode, str]:
    wake = wake_word(settings)
    return {
        "open": f"Everyday commands work as you say them. Start anything else with {wake}. "
        "Other talk is ignored and never stored.",
        "always": "Everything that is said is taken as meant for the assistant. For working alone.",
        "wake": f"Only what starts with {wake} is acted on. Other talk is ignored and never stored.",
        "push": "The microphone stays closed. Press ^T, speak, then press it again.",
    }


@dataclass(eq=False)
class Opening:
    """What stands above the cards: a welcome for someone who has stored nothing yet, and otherwise today."""

    settings: Settings
    listen: bool
    is_first_run: bool
    day: Day = field(default_factory=lambda: Day(date.today()))
    is_read: bool = False
    # The side panel has the details, so they are not given twice.
    beside_panel: bool = False

    def rows(self) -> list[FeedRow]:
        return self._welcome() if self.is_first_run else self._today()

    def _today(self) -> list[FeedRow]:
        day, todos = self.day, self.day.open_todos
        heading = Text(f"Today, {full_date(day.date, DEFAULT, with_year=False)}", "bold")
        counts = f"{len(day.agenda) or 'Nothing more'} on the agenda, {len(todos) or 'nothing'} to do."
        summary = Text.assemble(counts, ("" if self.beside_panel else " F8 opens today's panel.", "muted"))
        rows = [FeedRow(body=[Text(), heading, summary if self.is_read else Text()])]
        if not self.beside_panel:
            entries = [Text.assemble((f"{day.when(item):8}", "primary"), title_of(item)) for item in day.agenda]
            lines = [*entries[:_SHOWN_OF_EACH], *(Text(f"☐ {one_line(item.text)}") for item in todos[:_SHOWN_OF_EACH])]
            rows += [FeedRow(title=line, indent=2) for line in lines]
        return rows

    def _welcome(self) -> list[FeedRow]:
        mode = self.settings.mode
        if self.listen:
            listening = Text.assemble((f"Listening mode: {mode}. ", "bold"), mode_summaries(self.settings)[mode])
        else:
            listening = Text("The microphone is off. Start without --no-mic to speak.")
        examples = Table.grid(padding=(0, 4))
        for pair in SUGGESTIONS:
            examples.add_row(*(Text(example, "primary") for example in pair))
        return [
            FeedRow(body=[Text(), Text("Welcome to Assistant", "bold"), Text(), listening, Text()]),
            FeedRow(
                body=[Text("Say it and pause, or type it:" if self.listen else "Type, then press Enter:", "muted")]
            ),
            FeedRow(body=[examples], indent=2),
            FeedRow(body=[Text(), Text("F6 changes the listening mode. F1 lists every key.", "muted")]),
        ]
