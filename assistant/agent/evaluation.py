"""Scores a chat model's first decision on each instruction. No tool runs and nothing is stored."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from assistant.agent.deciders.chat import ChatDecider
from assistant.agent.turn import Turn
from assistant.commands.parser import Call
from assistant.documents.files import read_text
from assistant.errors import AssistantError
from assistant.locales import Message, language_of
from assistant.loose_json import json_values
from assistant.store.runs import Run
from assistant.text import printable, words

SHIPPED_CASES = Path(__file__).with_name("evaluation.jsonl")
MAX_FILE_BYTES = 20_000_000


@dataclass(frozen=True)
class Case:
    text: str
    calls: list[Call]
    history: list[Run]


def read_cases(path: Path) -> list[Case]:
    """JSON objects one after another, on a line each or spread over several, or one JSON list of them."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise AssistantError(f"{path} is larger than {MAX_FILE_BYTES // 1_000_000} MB. Split it.")
    cases: list[Case] = []
    for line, value in json_values(path, read_text(path)):
        for number, each in enumerate(value if isinstance(value, list) else [value], 1):
            try:
                cases.append(_case(each))
            except (ValueError, KeyError, TypeError, AttributeError):
                place = f"line {line}, item {number}" if isinstance(value, list) else f"line {line}"
                layout = '{"text": "...", "calls": [{"tool": "...", "args": {}}]}'
                raise AssistantError(f"{path}, {place}: this is no case. Write each as {layout}.") from None
    if not cases:
        raise AssistantError(f"{path} holds no case.")
    return cases


async def calls_chosen(chat: ChatDecider, case: Case) -> list[Call]:
    turn = Turn(_run(case.text), lambda _: None, history=case.history)
    turn.fire()
    decision = await chat.decide(turn)
    if isinstance(decision, list):
        return [Call(step.tool, step.args) for step in decision]
    # A model that replied, however badly, only fails its case.
    if decision is None and not turn.run.requests:
        raise AssistantError(turn.chat_error or Message("chat.none"))
    return []


def passes(expected: list[Call], chosen: list[Call]) -> bool:
    """The same calls in any order. Arguments that a case leaves out may be anything."""
    left = list(chosen)
    for call in expected:
        match = next((each for each in left if each.tool == call.tool and _holds(each.args, call.args)), None)
        if match is None:
            return False
        left.remove(match)
    return not left


def _holds(chosen: Any, expected: Any) -> bool:
    """Text need only contain the expected words: "call mum" is in "Call Mum back"."""
    if isinstance(expected, dict):
        return isinstance(chosen, dict) and all(_holds(chosen.get(name), each) for name, each in expected.items())
    if isinstance(expected, list):
        same_length = isinstance(chosen, list) and len(chosen) == len(expected)
        return same_length and all(any(_holds(item, each) for item in chosen) for each in expected)
    if isinstance(expected, str):
        return chosen is not None and set(words(expected)) <= set(words(str(chosen)))
    # A model may write a number or a truth value as text.
    return chosen == expected or str(chosen).lower() == str(expected).lower()


def _case(value: dict[str, Any]) -> Case:
    calls = [Call(each["tool"], dict(each.get("args") or {})) for each in value["calls"]]
    history = [replace(_run(each["text"]), answer=str(each["answer"])) for each in value.get("history", [])]
    if not (text := printable(value["text"]).strip()):
        raise ValueError
    return Case(text, calls, history)


def _run(text: str) -> Run:
    return Run(text, "keyboard", language_of(text), decider="chat")
