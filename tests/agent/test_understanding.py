"""Guesses, misses and references, through the real application."""

import pytest

# It asks for nothing, so remembering it is only offered.
STATEMENT = "My passport is in the top drawer"


async def test_a_guess_is_offered_and_runs_only_on_a_yes(start):
    driver = await start()
    assert "top drawer" in await driver.say(STATEMENT)
    assert (driver.all("question")[-1].guess, driver.results) == (True, [])
    await driver.say("no")
    assert driver.results == []

    await driver.say(STATEMENT)
    await driver.say("yes")
    assert driver.results == [("remember", "success")]
    await driver.say("yes")
    assert driver.results == []


async def test_a_miss_names_the_nearest_thing_and_advises_once(start):
    driver = await start()
    first, second = [await driver.say("cancel all timers but the pasta one") for _ in range(2)]
    assert '"cancel the timer"' in second
    assert "\n" not in second
    assert ("assistant models chat" in first, "assistant models chat" in second) == (True, False)


async def test_say_that_again_repeats_and_changes_nothing(start):
    driver = await start()
    assert "not said anything" in await driver.say("say that again")
    answer = await driver.say("what is 6 times 7")
    assert await driver.say("sorry, I didn't catch that") == answer
    assert (await driver.say("half of that")).endswith("= 21")


async def test_loose_names_find_what_is_stored(start):
    driver = await start()
    for text in ("set a tea timer for 4 minutes", "set a pasta timer for 9 minutes", "add write the design doc"):
        await driver.say(text)
    assert "tea timer" in await driver.say("kill the tea one")
    assert driver.results == [("timer_cancel", "success")]
    await driver.say("I finished the design doc")
    assert driver.results == [("list_check", "success")]


async def test_it_reaches_past_a_turn_that_changed_nothing(start):
    driver = await start()
    await driver.say("set a tea timer for 4 minutes")
    await driver.say("what time is it")
    assert "10 minutes" in await driver.say("make it ten")


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("add an event at 4 pm tomorrow", "Am I having any meeting before lunch?"),
        ("add an event at 4 pm tomorrow", "is there anything good on tonight"),
        ("remind me tomorrow at 5", "undo that"),
        ("take a note", "Walk me through today's schedule"),
        ("记个笔记", "蛋挞还得烤几分钟"),
    ],
)
async def test_a_new_request_or_a_question_is_no_answer(start, asked, reply):
    driver = await start()
    await driver.say(asked)
    assert driver.outcome == "question"
    await driver.say(reply)
    assert not [tool for tool, _ in driver.results if tool.endswith("_add")]


@pytest.mark.parametrize("reply", ["buy milk", "battery", "cancel the gym membership", "check the oven"])
async def test_a_text_that_is_like_a_command_is_still_an_answer(start, reply):
    driver = await start()
    await driver.say("remind me tomorrow at 5")
    assert reply in await driver.say(reply)
    assert driver.results == [("reminder_add", "success")]


@pytest.mark.parametrize("between", ["the wibble wants frobbing", STATEMENT, "cancel my alarm"])
async def test_only_a_plain_undo_reaches_past_a_miss_a_guess_or_a_failure(start, between):
    driver = await start()
    await driver.say("set a tea timer for 4 minutes")
    for loose in ("I didn't mean to, bring it back", "改回去", "make it ten", "cancel it"):
        await driver.say(between)
        await driver.say(loose)
        assert "success" not in dict(driver.results).values(), loose
    assert "Tea timer" in await driver.say("undo that")
    await driver.say("set a tea timer for 4 minutes")
    await driver.say("take that back")
    assert driver.results == [("undo", "success")]


async def test_after_a_miss_a_question_takes_a_value_but_no_text(start):
    driver = await start()
    for text in ("take a note", "who won the game?", "the cake looks pale"):
        await driver.say(text)
    assert driver.results == []
    for text in ("set a timer", "the wibble wants frobbing", "ten minutes"):
        await driver.say(text)
    assert driver.results == [("timer_start", "success")]


async def test_a_yes_does_not_reach_past_a_miss(start):
    driver = await start()
    for text in (STATEMENT, "the wibble wants frobbing", "yes"):
        await driver.say(text)
    assert driver.results == []


@pytest.mark.parametrize(
    "turns",
    [
        ["in five working days remind me to chase payment, 10am"],
        ["in five working days, remind me to chase payment at 10am"],
        ["remind me to chase payment in five working days at 10am"],
        ["the two o'clock reminder can go"],
        ["把桂圆加到购物清单", "再来一遍"],
        ["把桂圆加到购物清单", "最后那个不需要"],
        ["还是带着吧，加回去"],
    ],
)
async def test_misread_words_add_nothing(start, turns):
    driver = await start()
    for text in turns:
        await driver.say(text)
    assert {("reminder_add", "success"), ("list_add", "success")}.isdisjoint(driver.results)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("add email tutor about extension to todo", "extension to the to-do list"),
        ("New calendar event: design sync, 11am, 45 minutes", "design sync"),
        ("备忘一下，下回烤箱温度调低十度", "下回烤箱"),
    ],
)
async def test_words_go_where_they_belong(start, text, told):
    driver = await start()
    assert told in await driver.say(text)
    assert driver.outcome == "done"


async def test_a_note_answers_what_the_agenda_has_no_event_for(start):
    driver = await start()
    await driver.say("王老师什么时候上课")
    assert driver.results == [("agenda", "success")]
    await driver.say("记个笔记：王老师每周三下午上课")
    assert "每周三下午" in await driver.say("王老师什么时候上课")


async def test_how_long_an_event_is_gives_its_end(start):
    driver = await start()
    await driver.say("schedule a budget review tomorrow from 2 to 3:30 pm")
    assert "15:30" in await driver.say("How long is the budget review")


async def test_the_days_in_a_month_are_not_the_days_until_it(start):
    driver = await start()
    assert "until" not in await driver.say("Count the working days in February for me")


async def test_a_unit_is_not_cut_short(start):
    driver = await start()
    assert "12.5" in await driver.say("一百兆比特等于多少兆字节")


async def test_a_time_from_another_zone_is_booked_and_reminded_of(start):
    driver = await start()
    converted = await driver.say("what is 10 am tomorrow in Tokyo in my time")
    local = converted.rpartition(" is ")[2][:5]
    assert local in await driver.say("put that in my calendar as the supplier call")
    await driver.say("move it to next Friday")
    assert "supplier call" in await driver.say("remind me ten minutes before it starts")
    assert driver.results == [("reminder_add", "success")]


async def test_that_day_outlasts_a_turn_about_something_else(start):
    driver = await start()
    day = (await driver.say("what date is it in 40 days")).removeprefix("That is ").rpartition(" ")[0]
    await driver.say("add milk to the shopping list")
    assert day in await driver.say("remind me that day at 9 am to pay the invoice")


async def test_undo_after_a_question_takes_back_that_request_and_nothing_older(start):
    driver = await start()
    await driver.say("add milk to the shopping list")
    assert await driver.say("remind me tomorrow to call Jo") == "For what time?"
    await driver.say("no, undo that")
    assert "milk" in await driver.say("what is on the shopping list")


async def test_a_timer_tells_when_it_will_ring(start):
    driver = await start()
    await driver.say("set a bread timer for two hours")
    assert "The bread timer rings at " in await driver.say("what time will that be done")


async def test_a_bare_duration_is_the_length_of_an_event(start):
    driver = await start()
    await driver.say("put lunch with Jo in my calendar tomorrow at noon")
    assert "from 12:00 to 14:00" in await driver.say("make it two hours")


async def test_after_a_miss_a_question_still_follows_up_but_a_change_does_not(start):
    driver = await start()
    await driver.say("set a tea timer for 4 minutes")
    await driver.say("why is the sky blue")
    await driver.say("make it ten")
    assert driver.results == []
    assert "The tea timer has" in await driver.say("how long has it got left")


async def test_a_canceled_event_takes_its_reminder_with_it(start):
    driver = await start()
    await driver.say("put the design review in my calendar tomorrow at 2 pm")
    await driver.say("remind me ten minutes before it starts")
    await driver.say("cancel the design review")
    assert driver.results == [("reminder_cancel", "success")]
    assert "design review" not in await driver.say("what is on my calendar tomorrow")


async def test_after_a_miss_no_older_answer_is_said_again(start):
    driver = await start()
    await driver.say("what is 6 times 7")
    await driver.say("cancel all timers but the pasta one")
    assert await driver.say("say that again") == "I could not do what you last asked."


async def test_the_day_can_be_corrected_while_the_time_is_asked_for(start):
    driver = await start()
    for text in ("remind me to call the vet on June 3 2090", "no make it June 5 2090"):
        assert await driver.say(text) == "For what time?"
    assert "5 June 2090" in await driver.say("at 9")


async def test_a_corrected_memory_takes_the_place_of_the_wrong_one(start):
    driver = await start()
    await driver.say("remember that Ann is on duty on Friday")
    await driver.say("no, remember that Ben is on duty on Friday")
    known = await driver.say("what do you remember")
    assert ("Ann" in known, "Ben" in known) == (False, True)
    await driver.say("undo")
    assert "Ann" in await driver.say("what do you remember")


async def test_an_alarm_is_not_the_reminder_of_the_last_turn(midday, start):
    driver = await start()
    for text in ("wake me at 5:30 every day", "remind me every Friday at four to do the wages"):
        await driver.say(text)
    assert "Skipping the alarm" in await driver.say("skip tomorrow's alarm")


async def test_the_same_day_is_that_of_the_event_that_moves(midday, start):
    driver = await start()
    for text in ("put the fire drill on my calendar tomorrow at 10:30", "remind me today at 11 pm to lock up"):
        await driver.say(text)
    assert "14:00 to 15:00 tomorrow" in await driver.say("the fire drill has been pushed to two, same day")


async def test_a_number_in_a_reminder_is_not_its_name(midday, start):
    driver = await start()
    await driver.say("I file at six. Remind me at five")
    assert "until 18:00" in await driver.say("how long have I got until six?")


@pytest.mark.parametrize(
    ("first", "second", "answer"),
    [
        (
            "remind me tomorrow at 10 to send invoices",
            "do the invoices one on 3 May 2090 instead",
            "reminder at 10:00",
        ),
        ("put a call with Priya on my calendar tomorrow at 2:30", "Priya can't do 2:30, make it four", "Moved"),
        ("remind me at 9 to send out invoices", "we're out of tea, put that on the shopping list", "Added tea"),
        ("wake me at 6:30", "remind me in a wee while to do my timesheet, say twenty minutes", "can't do that"),
    ],
)
async def test_words_that_only_look_like_a_value_or_a_name(midday, start, first, second, answer):
    driver = await start()
    await driver.say(first)
    assert answer in await driver.say(second)
