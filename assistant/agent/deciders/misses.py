"""How a turn ends when nothing is sure of it: with a guess to confirm, or with the nearest things that would work."""

import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from assistant import wording
from assistant.agent.turn import Ending, Turn
from assistant.commands.parser import Call, Parser
from assistant.locales import pattern
from assistant.text import is_question, short_reply
from assistant.tools.step_wording import step_details, step_name

# This file in the home records that the advice on chat models has been given.
_ADVISED = ".chat-model-advised"
# A miss is in no history, and the next turn may come from another process. This empty file's time is the last miss's.
_MISSED = ".last-miss"


def offer(turn: Turn, guess: list[Call]) -> Ending:
    """A "yes" runs it: see `ReplyDecider`."""
    language, parts = turn.run.language, []
    for call in guess:
        name, details = step_name(call.tool, call.args, language), step_details(call.tool, call.args, language)
        parts.append(turn.say("agent.step_with_details", name=name, details=details) if details else name)
    return Ending("question", turn.say("agent.guess", steps=wording.joined(parts, language)), keep=True, is_guess=True)


def miss(turn: Turn, nearest: list[str], parser: Parser, home: Path) -> Ending:
    """One line. The first in a home also says how to add a chat model."""
    text, language = turn.run.text, turn.run.language
    why = "not a built-in command, and there is no chat model"
    if short_reply(text):
        return Ending("ignored", turn.say("agent.nothing_waits"), why_ignored=why)
    asks = is_question(text) or re.search(pattern("conversation", "question"), text, re.IGNORECASE)
    line = turn.say("agent.not_known" if asks else "agent.needs_chat_model")
    samples = [turn.say("agent.quoted", text=sample) for tool in nearest if (sample := parser.sample(tool, language))]
    line += (
        turn.say("agent.nearest", samples=wording.joined(samples, language, "or"))
        if samples
        else turn.say("agent.ask_help")
    )
    if not (home / _ADVISED).exists():
        line += turn.say("agent.offline_advice")
    return Ending("ignored", line, why_ignored=why, effect=partial(_note_miss, home, turn.run.started_at))


def last_missed_at(home: Path) -> float:
    try:
        return (home / _MISSED).stat().st_mtime
    except OSError:
        return 0.0


async def _note_miss(home: Path, at: float) -> None:
    with suppress(OSError):  # A full disk is no reason to withhold the answer.
        (home / _ADVISED).touch()
        (home / _MISSED).touch()
        os.utime(home / _MISSED, (at, at))
