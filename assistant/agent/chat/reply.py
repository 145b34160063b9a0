"""Puts a streamed reply together, whatever the server's quirks."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

MAX_REPLY_CHARACTERS = 200_000
MAX_CHUNKS = 50_000
_MAX_CALLS = 200

_REASONING = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)
# Some chat templates open the block themselves, so the reply only closes it.
_OPENED_BY_TEMPLATE = re.compile(r"\A.*</think>", re.DOTALL)
_CALL_AS_TEXT = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)


class BrokenReply(Exception):
    """The server sent an error, or something that is no whole reply. The message is its reason, or ours."""


@dataclass
class RawCall:
    """A tool call as the model wrote it, not yet checked."""

    id: str = ""
    name: str = ""
    arguments: str = ""
    index: int | None = None


@dataclass
class ChatReply:
    """A chat model's reply, as far as it has come."""

    content: str = ""
    streamed_calls: list[RawCall] = field(default_factory=list)
    finish_reason: str = ""
    tokens: dict[str, int] = field(default_factory=lambda: {"prompt_tokens": 0, "completion_tokens": 0})
    _chunks: int = 0
    _reasoned_apart: bool = False

    @property
    def text(self) -> str:
        """What the user may see."""
        return _CALL_AS_TEXT.sub("", self._without_reasoning()).lstrip()

    @property
    def calls(self) -> list[RawCall]:
        """A server that fails to parse its model's calls leaves them in the text."""
        written = [parse_arguments(each) or {} for each in _CALL_AS_TEXT.findall(self._without_reasoning())]
        return self.streamed_calls or [
            RawCall(name=str(each["name"]), arguments=_as_text(each.get("arguments")))
            for each in written
            if "name" in each
        ]

    @property
    def was_stopped(self) -> bool:
        """Whether the server ended the reply before the model had."""
        return self.finish_reason in ("length", "max_tokens", "content_filter", "abort", "error")

    @property
    def calls_are_whole(self) -> bool:
        written = _CALL_AS_TEXT.findall(self._without_reasoning())
        return all(map(_is_whole, [call.arguments for call in self.streamed_calls] or written))

    @property
    def has_reasoned(self) -> bool:
        """Whether more text can only be the answer: the reasoning has ended, or came in a field of its own."""
        return self._reasoned_apart or "</think>" in self.content

    def add(self, chunk: dict[str, Any]) -> None:
        if usage := chunk.get("usage"):
            self.tokens = {name: int(usage.get(name) or 0) for name in self.tokens}
        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            self._reasoned_apart |= bool(delta.get("reasoning_content") or delta.get("reasoning"))
            self._add_content(delta.get("content") or "")
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
            for fragment in delta.get("tool_calls") or []:
                if self.content.rfind("<think>") <= self.content.rfind("</think>"):
                    self._add_fragment(fragment)
        self._chunks += 1
        length = len(self.content) + sum(len(call.arguments) for call in self.streamed_calls)
        if self._chunks > MAX_CHUNKS or length > MAX_REPLY_CHARACTERS or len(self.streamed_calls) > _MAX_CALLS:
            raise BrokenReply("its reply does not end")

    def _add_content(self, content: str | list[dict[str, Any]]) -> None:
        """Mistral's reasoning models send a list of typed parts."""
        if isinstance(content, list):
            self._reasoned_apart |= any(part["type"] == "thinking" for part in content)
            content = "".join(part["text"] for part in content if part["type"] == "text")
        self.content += content

    def _add_fragment(self, fragment: dict[str, Any]) -> None:
        function = fragment.get("function") or {}
        part = RawCall(
            str(fragment.get("id") or ""),
            str(function.get("name") or ""),
            _as_text(function.get("arguments")),
            fragment.get("index"),
        )
        call = next((each for each in reversed(self.streamed_calls) if part.index in (None, each.index)), None)
        if call is None or _starts_another(call, part):
            self.streamed_calls.append(part)
        else:
            call.id, call.name = call.id or part.id, call.name or part.name
            call.arguments += part.arguments

    def _without_reasoning(self) -> str:
        visible = _REASONING.sub("", self.content)
        return _OPENED_BY_TEMPLATE.sub("", visible) if "</think>" in visible else visible


OnText = Callable[[ChatReply], None]


def parse_arguments(text: str) -> dict[str, Any] | None:
    """None if no object can be made of the text, even by repairing it."""
    try:
        value = json.loads(text.strip() or "null")
    except (ValueError, RecursionError):
        from json_repair import repair_json

        try:
            value = repair_json(text, return_objects=True) or False
        except (ValueError, RecursionError):
            return None
    if isinstance(value, str):
        return parse_arguments(value) if value != text else None
    return {} if value is None else value if isinstance(value, dict) else None


def _starts_another(call: RawCall, part: RawCall) -> bool:
    """Servers leave out `index`, give every call index 0, leave out `id`, or repeat the name in each fragment."""
    if part.id and call.id and part.id != call.id:
        return bool(part.name)
    if not (part.name and call.name):
        return False
    return part.name != call.name or (_is_whole(call.arguments) and bool(part.arguments.strip()))


def _is_whole(arguments: str) -> bool:
    try:
        json.loads(arguments)
    except (ValueError, RecursionError):
        return False
    return True


def _as_text(arguments: Any) -> str:
    return "" if arguments is None else arguments if isinstance(arguments, str) else json.dumps(arguments)
