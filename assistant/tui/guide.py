"""The welcome that opens the feed, and the help."""

from dataclasses import dataclass

from rich.table import Table
from rich.text import Text

from assistant.config import Mode, Settings
from assistant.tui.controls import Control
from assistant.tui.rows import Row
from assistant.tui.wording import one_line

SUGGESTIONS = (
    ("Set a timer for five minutes", "十分钟后提醒我喝水"),
    ("Add milk to my shopping list", "现在几点了"),
    ("Remember that I parked on level 3", "What can you do?"),
)

KEYS = {
    "Talking": (
        ("^T", "Mute or unmute; in push mode, start and stop talking"),
        ("^G", "Send ignored speech anyway"),
        ("Esc", "Stop the spoken reply and the running task"),
        ("↑ ↓", "Earlier typed instructions"),
    ),
    "Cards: the selected one, else the one that shows the key": (
        ("Tab", "Go to the cards and back; ↑ ↓ select, PgUp PgDn scroll"),
        ("Enter", "Open a step or a source"),
        *((control.shown_key, control.label) for control in Control),
    ),
    "Panels": (
        ("F2", "Memory: search, edit, forget"),
        ("F3", "History: search, continue or erase a conversation"),
        ("F4", "Trace: where the time went"),
        ("F5", "Microphone"),
        ("F6", "Listening mode"),
        ("F7", "Light or dark"),
        ("^P", "All commands, dictation and more themes"),
        ("^C ^Q", "Quit"),
    ),
}


def mode_summaries(settings: Settings) -> dict[Mode, str]:
    wake = f"“{one_line(settings.wake_words[0])}”" if settings.wake_words else "a wake word"
    return {
        "open": f"Everyday commands work as you say them. Start anything else with {wake}. "
        "Other talk is ignored and never stored.",
        "always": "Everything that is said is taken as meant for the assistant. For working alone.",
        "wake": f"Only what starts with {wake} is acted on. Other talk is ignored and never stored.",
        "push": "The microphone stays closed. Press ^T, speak, then press it again.",
    }


@dataclass(eq=False)
class Welcome:
    settings: Settings
    listen: bool

    def rows(self) -> list[Row]:
        mode = self.settings.mode
        if self.listen:
            listening = Text.assemble((f"Listening mode: {mode}. ", "bold"), mode_summaries(self.settings)[mode])
        else:
            listening = Text("The microphone is off. Start without --no-mic to speak.")
        examples = Table.grid(padding=(0, 4))
        for pair in SUGGESTIONS:
            examples.add_row(*(Text(example, "primary") for example in pair))
        return [
            Row(body=[Text(), Text("Welcome to Assistant", "bold"), Text(), listening, Text()]),
            Row(body=[Text("Say it and pause, or type it:" if self.listen else "Type, then press Enter:", "muted")]),
            Row(body=[examples], indent=2),
            Row(body=[Text(), Text("F6 changes the listening mode. F1 lists every key.", "muted")]),
        ]
