"""No word is dropped in silence, and decisions do not hang on the last digits of a number."""

import math
import random

import pytest

from assistant.commands import model
from assistant.commands.paraphrases.classifier import Classifier
from assistant.commands.parser import Parser
from assistant.commands.phrasebook import Phrasebook

# "·" marks where a word may be put in: everywhere in English, and between words in Chinese.
UNDERSTOOD = {
    "en": [
        sentence.replace(" ", " · ")
        for sentence in (
            "set a timer for five minutes", "pause the pasta timer", "cancel all my timers",
            "add 2 minutes to the timer",
            "remind me to call Jo at 5pm", "wake me up at 11", "cancel my alarm", "move my alarm to 8",
            "add milk to the shopping list", "take eggs off the list", "clear the shopping list",
            "turn the volume down",
            "mute the sound", "skip this song", "mute my mic", "lock my screen", "close this window",
            "delete my last note", "start the stopwatch", "schedule a meeting on Friday at 3pm",
        )
    ],
    "zh": [
        "定·一个·五分钟的·计时器", "取消·所有·计时器", "暂停·计时器", "下午三点·提醒我·开会",
        "十一点·叫我起床", "取消·闹钟",
        "把·闹钟·改到·八点", "把·牛奶·加到·购物清单", "清空·购物清单", "把·音量·调低", "暂停·音乐", "把·麦克风·静音",
    ],
}  # fmt: skip
WEIGHTY = {
    "en": [
        "not", "don't", "never", "without", "except", "unless", "tomorrow", "on Monday", "at noon", "in an hour",
        "every day", "afterwards", "twice", "17", "yesterday", "before Friday", "camera", "wifi",
    ],
    "zh": ["不要", "别", "不", "除了", "如果", "明天", "每天", "一小时后", "周五", "待会", "十七", "电视", "蓝牙"],
}  # fmt: skip


@pytest.mark.parametrize(("language", "sentence"), [(key, each) for key in UNDERSTOOD for each in UNDERSTOOD[key]])
def test_a_weighty_word_changes_the_call_or_stops_it(parser, now, language, sentence):
    pieces, space = sentence.split("·"), " " * (language == "en")
    before = parser.parse("".join(pieces), now)
    texts = [
        "".join([*pieces[:at], space, word, space, *pieces[at:]])
        for word in WEIGHTY[language]
        for at in range(len(pieces) + 1)
    ]
    assert before
    assert [text for text in texts if parser.parse(text, now) == before] == []


@pytest.mark.parametrize("language", UNDERSTOOD)
def test_each_sample_reaches_its_tool(parser, registry, now, language):
    samples = {tool: text for tool, text in Phrasebook(language).samples.items() if registry.get(tool)}
    reached = {tool: [call.tool for call in parser.parse(text, now)] for tool, text in samples.items()}
    assert reached == {tool: [tool] for tool in samples}


def test_decisions_hold_when_every_cost_is_disturbed(parser, plain_settings, registry, now, monkeypatch):
    """Processors differ in the last digit of a logarithm. This disturbs each cost and probability far more."""
    texts = [text for language in UNDERSTOOD for text in Phrasebook(language).samples.values()]
    texts += [text.replace("·", "") for each in UNDERSTOOD.values() for text in each]
    texts += ["我已经把牛奶加到清单了", "I set a timer for ten minutes yesterday", "what time does the bank open"]
    expected = [parser.parse(text, now) for text in texts]
    noise, cost = random.Random(1), model.IntentModel.cost
    monkeypatch.setattr(model.IntentModel, "cost", lambda *args: cost(*args) * math.exp(noise.uniform(-1e-3, 1e-3)))
    shares = Classifier.probabilities
    monkeypatch.setattr(
        Classifier,
        "probabilities",
        lambda *args: [each * math.exp(noise.uniform(-1e-2, 1e-2)) for each in shares(*args)],
    )
    disturbed = Parser(plain_settings, registry)
    assert [disturbed.parse(text, now) for text in texts] == expected
    assert expected[-3:] == [[], [], []]
