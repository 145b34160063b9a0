"""A remark beside a request changes nothing, unless it has a value that the request lacks."""

import random
from dataclasses import replace

import pytest

from assistant.commands.calls import Call, Circumstances
from assistant.commands.paraphrases.marked import marked_files, read_sections
from assistant.commands.phrasebook import Phrasebook

REQUESTS = [
    "set a timer for five minutes", "mute my mic", "lock my screen", "turn the volume down", "start the stopwatch",
    "add milk to the shopping list", "wake me at 7", "cancel my alarm",
]  # fmt: skip
REMARKS = ["the kids are back", "I can't find my glasses", "we've only just got home", "my neighbour is drilling"]


@pytest.mark.parametrize("order", REQUESTS)
def test_a_remark_leaves_the_call_as_it_is(parser, now, order):
    alone = parser.parse(order, now)
    texts = [text for remark in REMARKS for text in (f"{remark}, {order}", f"{order}, {remark}")]
    assert alone
    assert [text for text in texts if parser.parse(text, now) != alone] == []


@pytest.mark.parametrize(
    ("order", "remark"),
    [
        ("remind me at 5pm to call Jo", "she lands on Friday"),
        ("wake me at 7", "I start again on Monday"),
        ("lock my screen", "I am leaving at six"),
        ("cancel my alarm", "I am off on Friday"),
        ("cancel all timers", "but I need the pasta one"),
    ],
)
def test_a_value_that_only_the_remark_has_is_never_dropped(parser, now, order, remark):
    alone = parser.parse(order, now)
    assert alone
    assert [text for text in (f"{remark}, {order}", f"{order}, {remark}") if parser.parse(text, now) == alone] == []


def test_a_remark_picks_one_of_the_items_just_added(parser, now):
    last = Call("list_add", {"items": ["Jean", "Omar", "Bev"], "list": "helpers"})
    circumstances = Circumstances([last], stored={"item": last.args["items"], "list": ["helpers"]})
    found = parser.understand("Omar can't come, take him off", now, circumstances)
    assert [(call.tool, call.args["items"]) for call in found.calls] == [("list_remove", ["Omar"])]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_sentences_spliced_at_random_give_only_arguments_that_the_tool_has(parser, registry, now, language):
    chance, book = random.Random(3), Phrasebook(language)
    sections = [section for path in marked_files(language) for section in read_sections(path)]
    previous = []
    for _ in range(300):
        one, other = (_any_sentence(each, book, chance) for each in chance.sample(sections, 2))
        tokens = one.tokens[: chance.randint(1, 12)] + other.tokens[chance.randint(0, 6) :]
        calls = parser.parse((" " * (language == "en")).join(token.word for token in tokens), now, previous=previous)
        assert all(call.args.keys() <= registry[call.tool].parameters.keys() for call in calls)
        previous = calls or previous


def _any_sentence(section, book, chance):
    return next(replace(section, lines=chance.sample(section.lines, len(section.lines))).sentences(book.spelling))
