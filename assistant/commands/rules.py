"""Exact rules: a phrase must account for the whole sentence."""

from collections.abc import Iterator

from assistant.commands.arguments import make_call
from assistant.commands.calls import Call
from assistant.commands.custom import CustomPhrases
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Template
from assistant.tools.definition import Tool
from assistant.tools.registry import Registry


def match_rules(sentence: Sentence, phrases: CustomPhrases, registry: Registry, overheard: bool) -> list[Call]:
    for tool, templates in _rules(phrases, registry, overheard):
        for template in filter(sentence.may_hold, templates):
            slots = sentence.whole(template, question=tool.effect == "read")
            if slots is None or (tool.effect != "read" and sentence.match("report", 0)):
                continue
            if call := make_call(tool, slots, sentence, registry):
                return [call]
    return []


def _rules(phrases: CustomPhrases, registry: Registry, overheard: bool) -> Iterator[tuple[Tool, list[Template]]]:
    """The user's own come first. Terse phrases could be ordinary talk, so they count only when addressed."""
    for tool in registry:
        if own := phrases.of(tool):
            yield tool, own
    built_in = [found for name in phrases.book.tools if (found := registry.built_in(name))]
    for section in ("phrases",) if overheard else ("phrases", "terse"):
        for tool in built_in:
            yield tool, phrases.book.rules(tool.name, section)
