"""The welcome that opens the feed, and the help."""

from dataclasses import dataclass

from rich.table import Table
from rich.text import Text

from assistant.config import Mode, Settings
from assistant.locales import DEFAULT, LANGUAGES, say
from assistant.tui.controls import Control
from assistant.tui.rows import FeedRow
from assistant.tui.wording import one_line

# As many as fit side by side.
_SHOWN_LANGUAGES = list(dict.fromkeys((DEFAULT, *LANGUAGES)))[:2]
SUGGESTIONS = list(zip(*(say(each, "screen.suggestions").splitlines() for each in _SHOWN_LANGUAGES), strict=False))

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
    """What a first-time user sees above the cards."""

    settings: Settings
    listen: bool

    def rows(self) -> list[FeedRow]:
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
