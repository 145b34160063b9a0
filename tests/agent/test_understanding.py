"""Guesses, misses and references, through the real application."""


async def test_a_guess_is_offered_and_runs_only_on_a_yes(start):
    driver = await start()
    assert "renew the passport" in await driver.say("I need to renew the passport")
    assert (driver.all("question")[-1].guess, driver.results) == (True, [])
    await driver.say("no")
    assert driver.results == []

    await driver.say("I need to renew the passport")
    await driver.say("yes")
    assert driver.results == [("list_add", "success")]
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
