"""Phrases that users bring, in their tools and in their own files."""

import json
from dataclasses import replace
from datetime import date, datetime
from typing import Literal

import pytest

from assistant import tool
from assistant.commands.parser import Call, Parser
from assistant.tools.loading import load_registry


@tool(
    phrases=["brew {cups} [cups of] {kind} [at {at}]", "Coffee, now! {kind=coffee} {cups=1}", "煮{cups}杯{kind:name}"]
)
def brew(cups: int, kind: Literal["tea", "coffee"], at: datetime | None = None) -> None: ...


@tool(
    effect="read",
    phrases=[
        "log {amount} of {foods} [on {day}]",
        "lamp {on} [for {seconds}]",
        "who is {person}?",
        "quote {person:verbatim}",
    ],
)
def diary(
    amount: float = 0, foods: list[str] = (), day: date | None = None, on: bool = False, seconds: int = 0, person=""
) -> None: ...


@pytest.fixture
def build(settings):
    """A parser with those tools and this phrase file, and the mistakes that it has reported."""

    def run(phrases="", *tools, settings=settings):
        (settings.home / "phrases").mkdir(parents=True, exist_ok=True)
        (settings.home / "phrases" / "en.toml").write_text(phrases, encoding="utf-8-sig")
        registry, reports = load_registry(settings, pytest.fail), []
        for each in (brew, diary, *tools):
            registry.add(each, "test")
        return Parser(settings, registry, report=reports.append), reports

    return run


@pytest.mark.parametrize(
    ("text", "name", "args"),
    [
        ("Could you brew twenty-two cups of Tea, please?", "brew", {"cups": 22, "kind": "tea"}),
        ("brew 2 coffee at 7 am", "brew", {"cups": 2, "kind": "coffee", "at": "2027-03-11T07:00:00"}),
        ("brew two, no, three tea", "brew", {"cups": 3, "kind": "tea"}),
        ("coffee now", "brew", {"cups": 1, "kind": "coffee"}),
        ("请煮两杯tea", "brew", {"cups": 2, "kind": "tea"}),
        ("log 1.5 of Rye and figs on Friday", "diary", {"amount": 1.5, "foods": ["Rye", "figs"], "day": "2027-03-12"}),
        ("lamp on for half an hour", "diary", {"on": True, "seconds": 1800}),
        ("quote 5, no, 6 and set a timer for", "diary", {"person": "5, no, 6 and set a timer for"}),
        ("lamp on", "diary", {"on": True}),
        ("lamp off", "diary", {"on": False}),
        ("Tell me, who's Ada O'Neil", "diary", {"person": "Ada O'Neil"}),
    ],
)
def test_slots_follow_the_types_of_arguments(build, now, text, name, args):
    parser, reports = build()
    assert parser.parse(text, now) == [Call(name, args)]
    assert not reports


@pytest.mark.parametrize("text", ["brew some tea", "brew 2 cups of soup", "don't brew 2 tea", "who is the"])
def test_a_phrase_must_fit_whole(build, now, text):
    assert build()[0].parse(text, now) == []


def test_a_reply_fills_any_tool(build, now):
    parser, _ = build()
    assert parser.fill(Call("brew"), ["cups", "kind"], "two and tea", now) == Call("brew", {"cups": 2, "kind": "tea"})
    assert parser.fill(Call("brew"), ["cups", "kind"], "two", now) == Call("brew", {"cups": 2})
    assert parser.fill(Call("brew"), ["cups"], "lots", now) is None
    assert parser.fill(Call("diary"), ["on"], "no", now) == Call("diary", {"on": False})


def test_the_users_file_adds_phrases_words_and_spellings(build, now):
    parser, reports = build("""
        [tools.timer_start]
        phrases = ["tea time {seconds=240} {name=tea}", "nap for {seconds}", "next {seconds=60}"]
        [words]
        timer = "ticker"
        [spelling]
        weather = "wx"
    """)
    assert parser.parse("Tea time!", now) == [Call("timer_start", {"seconds": 240, "name": "tea"})]
    assert parser.parse("nap for 20m", now) == [Call("timer_start", {"seconds": 1200})]
    assert parser.parse("next", now) == [Call("timer_start", {"seconds": 60})]
    assert parser.parse("pause the ticker", now) == parser.parse("pause the timer", now) == [Call("timer_pause")]
    assert parser.parse("wx in Oslo", now) == [Call("weather", {"cities": ["Oslo"]})]
    assert not reports


@pytest.mark.parametrize(
    ("phrases", "cause"),
    [
        ("[tools.clock", "en.toml is left out"),
        ("clock = ['tick']", "none of the tables"),
        ("[tools.clock]\nphrases = 'tick'", "must hold just phrases"),
        ("[tools.clok]\nphrases = ['tick']", "Did you mean 'clock'?"),
        ("[tools.clock]\nphrases = ['(tick']", "a ')' is missing"),
        ("[tools.clock]\nphrases = ['tick {town}']", "'town' is none of its arguments"),
        ("[tools.clock]\nphrases = ['tick <tock>']", "nothing defines 'tock'"),
        ("[tools.clock]\nphrases = ['{city}']", "would take every sentence"),
        ("[words]\ntimer = '[ticker'", "a ']' is missing"),
    ],
)
def test_a_mistake_is_reported_once_and_the_rest_works(build, now, phrases, cause):
    parser, reports = build(phrases)
    for _ in range(2):
        assert parser.parse("timer 1m", now) == [Call("timer_start", {"seconds": 60})]
    (report,) = reports
    assert cause in report


def test_a_disabled_tool_is_never_called(build, settings, now):
    parser, _ = build(settings=replace(settings, disabled_tools=("timer_start", "timer_change")))
    assert parser.parse("set a timer for 5 minutes", now) == []
    assert parser.parse("make it ten", now, previous=[Call("timer_start", {"seconds": 300})]) == []


def test_a_tool_in_the_home_is_understood(cli, home):
    (home / "tools").mkdir(parents=True)
    (home / "tools" / "dice.py").write_text(
        "from assistant import tool\n@tool(phrases=['roll [a] {sides} sided die'])\ndef roll(sides: int): return sides"
    )
    output = json.loads(cli("parse", "Roll a twenty-sided die.").stdout)
    assert output["calls"] == [{"tool": "roll", "args": {"sides": 20}}]
