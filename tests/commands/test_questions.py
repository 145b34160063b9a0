"""One question for what is missing, and what a reply does."""

import pytest

from assistant.commands.parser import Call


@pytest.fixture
def dialogue(parser, now, registry):
    """The arguments after each reply in turn; None once one is no answer."""

    def run(text, *replies):
        (call,) = parser.parse(text, now)
        for reply in replies:
            call = call and parser.fill(call, registry[call.tool].missing(call.args), reply, now)
        return call and call.args

    return run


@pytest.mark.parametrize(
    ("turns", "args"),
    [
        (["set a tea timer", "Um, three minutes."], {"name": "tea", "seconds": 180}),
        (["set a timer", "ten"], {"seconds": 600}),
        (["set a timer", "five, no, six minutes"], {"seconds": 360}),
        (["set a tea timer", "set a timer for 2 minutes"], {"name": "tea", "seconds": 120}),
        (["remind me tomorrow to call Jo", "at 5"], {"text": "call Jo", "at": "2027-03-11T17:00:00"}),
        (["remind me tomorrow to call Jo", "Friday at 9"], {"text": "call Jo", "at": "2027-03-12T09:00:00"}),
        (["remind me tomorrow to call Jo", "in an hour"], {"text": "call Jo", "at": "2027-03-10T11:00:00"}),
        (["remind me tonight to call Jo", "eight"], {"text": "call Jo", "at": "2027-03-10T20:00:00"}),
        (["remind me to call Jo", "tomorrow", "9"], {"text": "call Jo", "at": "2027-03-11T09:00:00"}),
        (
            ["remind me to pay in five working days at 10am", "Friday at 10am"],
            {"text": "pay in five working days", "at": "2027-03-12T10:00:00"},
        ),
        (["remind me", "to call Jo at 4"], {"text": "call Jo", "at": "2027-03-10T16:00:00"}),
        (["remind me", "at 4", "to check the weather"], {"text": "check the weather", "at": "2027-03-10T16:00:00"}),
        (["remind me every day to run", "7 am"], {"text": "run", "at": "2027-03-11T07:00:00", "repeat": "FREQ=DAILY"}),
        (["make a packing list", "Socks, a hat and SPF 50"], {"list": "packing", "items": ["Socks", "hat", "SPF 50"]}),
        (["take a note", "Bins go out on Monday"], {"text": "Bins go out on Monday"}),
        (["run a command", "ls -l ."], {"command": "ls -l ."}),
        (["设置一个计时器", "十分钟"], {"seconds": 600}),
        (["设置一个计时器", "10"], {"seconds": 600}),
        (["明天提醒我开会", "下午三点"], {"text": "开会", "at": "2027-03-11T15:00:00"}),
        (["提醒我", "明天早上八点吃药"], {"text": "吃药", "at": "2027-03-11T08:00:00"}),
    ],
)
def test_a_reply_completes_the_call(dialogue, turns, args):
    assert dialogue(*turns) == args


@pytest.mark.parametrize("asked", ["set a timer", "remind me at 5", "make a list", "提醒我"])
@pytest.mark.parametrize(
    "reply", ["", "never mind", "no", "yes", "what time is it", "who won the game?", "I don't know", "算了", "现在几点"]
)
def test_other_replies_are_no_answer(dialogue, asked, reply):
    assert dialogue(asked, reply) is None


def test_one_question_covers_all_that_is_missing(parser):
    assert parser.question(Call("reminder_add"), ["text", "at"], "en") == "What should I remind you of, and when?"
    assert parser.question(Call("timer_start"), ["seconds"], "zh") == "计时多久？"
    assert (
        parser.question(Call("send_fax"), ["number", "page_count"], "en") == "For send fax, what number and page count?"
    )
