"""A name that fits several things becomes a question, which a short reply answers."""

import pytest

from assistant.addressing import Request
from assistant.store.runs import Standing
from support.chat_server import call

TIMERS = ["set a pasta timer for 10 minutes", "set a pasta sauce timer for 20 minutes", "set a timer for 5 minutes"]
REMINDERS = ["remind me to call Sam tomorrow at 3 pm", "remind me to call the bank tomorrow at 9 am"]


async def talk(start, *lines):
    driver = await start()
    for line in lines:
        driver.answer = await driver.say(line)
    return driver


def timers(driver):
    running = driver.assistant.schedule.timers(driver.assistant.context.now())
    return [timer.name or f"{timer.seconds // 60:.0f} minutes" for timer in running]


@pytest.mark.parametrize(
    ("reply", "left"),
    [
        ("pasta", ["pasta sauce", "5 minutes"]),
        ("The sauce one, please.", ["pasta", "5 minutes"]),
        ("five minutes", ["pasta", "pasta sauce"]),
        ("the second", ["pasta", "5 minutes"]),
        ("2", ["pasta", "5 minutes"]),
        ("all of them", []),
        ("cancel the pasta sauce timer", ["pasta", "5 minutes"]),
        ("no", ["pasta", "pasta sauce", "5 minutes"]),
        ("what a day we had", ["pasta", "pasta sauce", "5 minutes"]),
        ("set a tea timer for 3 minutes", ["tea", "pasta", "pasta sauce", "5 minutes"]),
    ],
)
async def test_a_reply_picks_a_timer_and_other_talk_picks_none(start, reply, left):
    driver = await talk(start, *TIMERS, "cancel the timer")
    assert (driver.outcome, len(timers(driver))) == ("question", 3)
    await driver.say(reply)
    assert sorted(timers(driver)) == sorted(left)


@pytest.mark.parametrize(
    ("lines", "answer"),
    [
        ([*TIMERS, "add 2 minutes to the timer", "sauce"], "The pasta sauce timer now has 2"),
        ([*TIMERS, "cancel the timer", "timer"], "Which one: the pasta timer, the pasta sauce timer or the 5 minute"),
        ([*TIMERS, "cancel the timer", "no"], "All right"),
        ([*TIMERS, "cancel the timer and add oats to the list"], "Added oats to the shopping list.\nWhich one"),
        ([*REMINDERS, "cancel my reminder", "the 3pm one"], "Canceled the reminder at 15:00 tomorrow: call Sam."),
        ([*REMINDERS, "cancel my reminder", "the bank"], "Canceled the reminder at 09:00 tomorrow: call the bank."),
        (["add oat milk and soy milk to my list", "remove milk from my list", "soy"], "Removed soy milk from"),
        (
            ["add tea to the shopping list", "add tea to the gift list", "remove tea from my list", "gift"],
            "Removed tea from the gift list.",
        ),
        (
            ["take a note gate code", "take a note gate code 1234", "delete the note about gate", "gate code"],
            "Deleted the note: gate code",
        ),
        (["定一个五分钟的计时器", "定一个十分钟的计时器", "取消计时器", "十分钟的那个"], "已取消10分钟计时器。"),
        (["定一个五分钟的计时器", "定一个五分钟的计时器", "取消计时器", "第二个"], "已取消5分钟计时器。"),
        (
            ["明天下午三点提醒我开会", "明天上午九点提醒我买菜", "取消提醒", "下午三点的"],
            "已取消明天15:00的提醒：开会。",
        ),
    ],
)
async def test_conversations(start, lines, answer):
    assert (await talk(start, *lines)).answer.startswith(answer)


async def test_overheard_speech_answers_no_question(start):
    driver = await talk(start, *TIMERS, "cancel the timer")
    driver.assistant.runner.submit(Request("pasta", Standing.ALONE), "voice")
    await driver.reply()
    assert (driver.outcome, len(timers(driver))) == ("ignored", 3)


async def test_a_models_unclear_call_is_asked_about_too(chat, start):
    chat.will(call("timer_cancel"))
    driver = await talk(start, *TIMERS, "please sort out the usual business", "sauce")
    assert (driver.answer, len(chat.requests)) == ("Canceled the pasta sauce timer.", 1)


async def test_a_yes_with_nothing_to_approve_is_told_so(start):
    assert (await talk(start, "yes")).answer == "Nothing is waiting for a reply."
