"""A full disk, a reused process id, an undecodable file name and a front end that fails."""

import asyncio
import os

import pytest

from assistant import AssistantError, Result, tool
from assistant.events import EventBus, Notice
from assistant.store.runs import Run, State, Step
from support.chat_server import call
from support.disk import full_disk


async def test_reading_needs_no_write_and_the_user_is_told_once(start):
    driver = await start()
    await driver.say("add oats to the shopping list")
    with full_disk():
        assert "oats" in await driver.say("what's on my shopping list")
        assert "not kept" in driver.all("notice")[0].text
        await driver.say("what time is it")
        assert (driver.outcome, driver.all("notice"), driver.all("error")) == ("done", [], [])
        await driver.say("add rice to the shopping list")
        assert driver.outcome == "failed"


@pytest.mark.parametrize("is_another_process", [True, False])
async def test_a_run_resumes_when_its_process_id_belongs_to_another_process_now(start, is_another_process):
    driver = await start()
    await driver.say("what time is it")
    earlier = driver.assistant.runs.get(driver.trace_id)
    started_at = earlier.process_started_at - 3600 * is_another_process
    run = Run("what day is it", "keyboard", "en", process_id=os.getpid(), process_started_at=started_at)
    run.steps = [Step("clock", {}, trace_id=run.trace_id, state=State.RUNNING)]
    driver.assistant.runs.add(run)
    if is_another_process:
        await driver.assistant.retry(run.trace_id)
        await driver.reply()
        assert driver.assistant.runs.get(run.trace_id).outcome == "done"
    else:
        with pytest.raises(AssistantError, match="still going"):
            await driver.assistant.retry(run.trace_id)


async def test_an_undecodable_file_name_is_a_result_like_any_other(chat, start):
    name = os.fsdecode(b"caf\xe9.txt")
    chat.will(call("newest"), "There is one file.")
    driver = await start(tool(name="newest", effect="read")(lambda: Result(name, {"path": name}, [name])))
    assert await driver.say("please sort out the usual business") == "There is one file."
    [step] = driver.assistant.runs.get(driver.trace_id).steps
    assert (driver.outcome, step.result, step.data) == ("done", "caf\ufffd.txt", {"path": name})


def test_a_failing_subscriber_is_reported_once_and_disturbs_nobody():
    bus, seen = EventBus(), []
    bus.subscribe(lambda _: 1 / 0)
    bus.subscribe(seen.append)
    bus.emit(Notice("one"))
    bus.emit(Notice("two"))
    assert [each.type for each in seen] == ["notice", "error", "notice"]


@pytest.mark.parametrize("fault", ["hangs", "raises"])
async def test_a_step_that_runs_early_has_a_deadline_and_is_not_run_again(room, fault):
    tries = []

    @tool(effect="read", early=True, timeout_seconds=0.2, phrases=["check the gauge"])
    async def gauge():
        tries.append(1)
        await asyncio.sleep(100 if fault == "hangs" else 0)
        raise AssistantError("The gauge is broken.")

    answer = await (await room(gauge)).speak("Check the gauge.")
    assert (answer, tries) == ("Timed out after 0.2 s." if fault == "hangs" else "The gauge is broken.", [1])
