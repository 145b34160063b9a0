"""The loop's guarantees, over HTTP against a scripted chat model."""

import asyncio
import json
import threading

import pytest

from assistant import AssistantError, Context, NeedsAnswer, Result, TemporaryError, tool
from support.chat_server import Raw, call

TASK = "please sort out the usual business"


def tool_messages(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


@tool(effect="read")
def echo(text: str):
    return text


async def test_an_answer_streams_before_it_is_complete(chat, start):
    rest = threading.Event()
    chat.will(Raw([{"content": "First sentence. Sec"}, rest, {"content": "ond one."}]))
    driver = await start()
    driver.assistant.submit(TASK)
    assert (await driver.until("delta")).text == "First sentence."
    rest.set()
    assert await driver.reply() == "".join(each.text for each in driver.all("delta")) == "First sentence. Second one."


async def test_calls_run_together_after_a_plan_and_one_failure_spares_the_rest(chat, start):
    together = threading.Barrier(3)

    @tool
    def meet(name: str):
        together.wait(60)
        if name == "b":
            raise AssistantError("b broke")
        return f"{name} met"

    chat.will([call("meet", name=name) for name in "abc"], "All done!")
    driver = await start(meet, tool_timeout_seconds=100)
    answer = await driver.say(TASK)
    kinds = [each.type for each in driver.events]
    assert kinds.index("plan") < kinds.index("tool_call")
    assert tool_messages(chat.requests[1]) == ["success: a met", "error: b broke", "success: c met"]
    assert [each["tool_call_id"] for each in chat.requests[1]["messages"][-3:]] == [f"call_1_{n}" for n in range(3)]
    assert "Not done (meet): b broke" in answer
    assert "All done" not in answer
    assert driver.outcome == "partial"


async def test_changes_to_the_assistants_own_data_keep_their_order(chat, start):
    chat.will([call("list_add", list="shopping", items=["milk"]), call("list_show", list="shopping")], "Milk.")
    await (await start()).say(TASK)
    assert "milk" in tool_messages(chat.requests[1])[1]


@pytest.mark.parametrize(
    ("bad", "hint"),
    [
        (call("timer_strat", seconds=5), "Did you mean 'timer_start'"),
        (call("timer_start", seconds="soon"), "seconds: Input should be a valid"),
        (call("timer_start", seconds=5, nmae="x"), "Did you mean 'name'"),
        (call("reminder_add"), "text, at.\nTake it from the conversation, or ask the user"),
        (call("chat_model", prompt="x"), "Unknown tool"),
        (call("echo", text="ORD-884213"), "Nobody gave the value"),
        ({"name": "echo", "arguments": "[1, 2]"}, "valid JSON"),
    ],
)
async def test_a_bad_call_goes_back_with_its_remedy(chat, start, bad, hint):
    chat.will(bad, call("timer_start", seconds=5), "Started.")
    driver = await start(echo)
    await driver.say(TASK)
    assert hint in tool_messages(chat.requests[1])[0]
    assert driver.results == [(bad["name"], "error"), ("timer_start", "success")]


async def test_unreadable_arguments_are_asked_for_again_once(chat, start):
    chat.will(*[{"name": "echo", "arguments": "no idea"}] * 3)
    driver = await start(echo)
    await driver.say(TASK)
    assert (len(chat.requests), driver.outcome) == (2, "failed")


async def test_a_missing_value_becomes_one_question_and_the_reply_follows_on(chat, start):
    chat.will(call("echo"), "Which order, and which day?", call("echo", text="884213"), "It is on its way.")
    driver = await start(echo)
    assert await driver.say(TASK) == "Which order, and which day?"
    assert driver.outcome == "question"
    assert await driver.say("884213 of course") == "It is on its way."


async def test_a_follow_up_sees_old_answers_but_no_old_tool_output(chat, start):
    chat.will(call("echo", text="raw-output"), "Beijing is cold.", "Shanghai is mild.")
    driver = await start(echo, home_city="Lyon", units="imperial")
    await driver.say(TASK)
    await driver.say("and Shanghai?")
    prompt = json.dumps(chat.requests[2]["messages"])
    assert "Beijing is cold." in prompt
    assert "raw-output" not in prompt
    assert "Home city: Lyon. Units: imperial." in prompt


async def test_only_relevant_memories_go_to_the_model_and_are_shown(chat, start):
    chat.will("Try a lentil curry.")
    driver = await start()
    driver.assistant.memory.add("my favourite dish is lentil curry")
    driver.assistant.memory.add("the spare key is with the neighbour")
    await driver.say("write a haiku on my favourite dish")
    assert driver.all("recalled")[0].memories == ["my favourite dish is lentil curry"]
    assert "lentil curry" in chat.requests[0]["messages"][0]["content"]
    assert "spare key" not in json.dumps(chat.requests)


@pytest.mark.parametrize(
    ("script", "reason", "requests"),
    [
        ([call("calculate", expression=f"{n} / 0") for n in range(9)], "calculate failed 3 times", 3),
        ([call("echo", text="same")] * 9, "kept repeating", 3),
        ([call("echo", text=f"new {n}") for n in range(9)], "limit of 4 steps", 5),
    ],
)
async def test_the_loop_stops_and_says_what_was_done(chat, start, script, reason, requests):
    chat.will(*script)
    driver = await start(echo, max_steps=4)
    answer = await driver.say(TASK)
    assert reason in answer
    assert len(chat.requests) == requests
    assert all(each.result in answer for each in driver.all("tool_result") if each.status == "success")


async def test_a_reading_is_retried_then_falls_back(chat, start):
    tries = []

    @tool(effect="read", fallback=lambda: Result("As of Monday: 3", partial=True))
    def level():
        tries.append(1)
        raise TemporaryError("no route")

    chat.will(call("level"), "It is 3.")
    driver = await start(level)
    assert await driver.say(TASK) == "It is 3.\n\nThe result of level is partial."
    assert (len(tries), driver.outcome) == (3, "partial")


@pytest.mark.parametrize("failure", ["raises", "hangs"])
async def test_a_change_never_runs_twice(chat, start, failure):
    tries = []

    @tool(timeout_seconds=0.3 if failure == "hangs" else 100)
    async def pay(amount: int = 5):
        tries.append(1)
        await asyncio.sleep(100 if failure == "hangs" else 0)
        raise TemporaryError("no route")

    chat.will(call("pay"), call("pay", amount="5"), "The money is on its way.")
    driver = await start(pay)
    answer = await driver.say(TASK)
    assert tries == [1]
    assert "on its way" not in answer
    assert ("outcome is unknown" in answer) == (failure == "hangs")


async def test_a_slow_step_can_be_waited_for_or_aborted(start):
    release = asyncio.Event()

    @tool(effect="read", timeout_seconds=0.2)
    async def slow():
        await release.wait()

    driver = await start(slow)
    driver.assistant.events.subscribe(lambda event: event.type == "slow" and driver.assistant.keep_waiting(event.id))
    driver.assistant.run_tool("slow", {})
    step = await driver.until("slow")
    await asyncio.sleep(0.3)
    assert driver.results == []
    driver.assistant.abort(step.id)
    await driver.reply()
    assert driver.results == [("slow", "canceled")]


async def test_a_prerequisite_comes_first(chat, start):
    @tool(requires=["echo"])
    def send():
        return "sent"

    chat.will(call("send"), [call("echo", text="draft"), call("send")], "I sent it.")
    driver = await start(echo, send)
    assert await driver.say(TASK) == "I sent it."
    assert driver.results == [("send", "error"), ("echo", "success"), ("send", "success")]


async def test_a_background_task_reports_progress_while_the_talk_goes_on(chat, start, monkeypatch):
    release = threading.Event()

    @tool(background=True)
    def render(context: Context):
        context.progress("Rendering", 1, 2)
        release.wait(100)

    chat.will(call("render"), "Finished.")
    driver = await start(render, tool_timeout_seconds=0.5)
    monkeypatch.setattr(driver.assistant.registry["timer_start"], "timeout_seconds", 100)
    driver.assistant.submit(TASK)
    await driver.assistant.idle(background=False)
    driver.assistant.submit("set a timer for 5 minutes")
    assert "5 minutes" in (await driver.until("answer")).text
    release.set()
    assert await driver.reply() == "Finished."
    assert {(each.id, each.done) for each in driver.all("progress")} == {
        (driver.all("tool_call")[0].id, n) for n in (0, 1)
    }


@pytest.mark.parametrize("during", ["request", "tool"])
async def test_stop_cancels_at_any_step(chat, start, during):
    reached, told = threading.Event(), threading.Event()

    @tool
    def work(context: Context):
        reached.set()
        if context.canceled.wait(100):
            told.set()

    chat.will(call("work") if during == "tool" else lambda _: reached.set() or Raw([told]))
    driver = await start(work, tool_timeout_seconds=100)
    trace_id = driver.assistant.submit(TASK)
    await asyncio.to_thread(reached.wait)
    await driver.say("stop")
    assert driver.assistant.runs.get(trace_id).outcome == "canceled"
    if during == "tool":
        assert await asyncio.to_thread(told.wait, 100)
        assert "outcome is unknown" in driver.all("answer")[0].text
    told.set()


async def test_an_edited_step_runs_and_the_rest_is_planned_again(chat, start):
    chat.will(call("calculate", expression="1 / 0"), "Sorry, that failed.", call("echo", text="next"), "It is 0.5.")
    driver = await start(echo)
    await driver.say(TASK)
    await driver.assistant.retry(driver.trace_id, driver.all("tool_call")[0].id, {"expression": "1 / 2"})
    assert await driver.reply() == "It is 0.5."
    assert driver.results == [("calculate", "error"), ("calculate", "success"), ("echo", "success")]
    assert driver.outcome == "done"


async def test_retrying_a_skill_repeats_none_of_its_finished_steps(start):
    done, broken = [], [True]

    @tool
    def part(name: str):
        if name == "second" and broken.pop():
            raise AssistantError("not now")
        done.append(name)

    @tool
    async def both(context: Context):
        await context.call("part", name="first")
        await context.call("part", name="second")

    driver = await start(part, both)
    trace_id = driver.assistant.run_tool("both", {})
    assert await driver.reply() == "not now"
    broken.append(False)
    await driver.assistant.retry(trace_id)
    await driver.reply()
    assert (done, driver.outcome) == (["first", "second"], "done")


async def test_a_tool_can_ask_its_own_question(start):
    @tool(effect="read")
    def pick(which: str = ""):
        if not which:
            raise NeedsAnswer("Red or blue?", "which")
        return f"Picked {which}."

    driver = await start(pick)
    driver.assistant.run_tool("pick", {})
    assert await driver.reply() == "Red or blue?"
    assert await driver.say("Blue") == "Picked Blue."


async def test_with_no_model_it_says_what_works_and_stores_nothing(start):
    driver = await start()
    answer = await driver.say("write me a sonnet about teapots")
    assert "Nearest to it" in answer
    assert "ASSISTANT_LLM_URL" in answer
    assert driver.assistant.runs.recent() == []


async def test_instructions_typed_in_a_rush_keep_their_order(start):
    driver = await start()
    for text in ("set a timer", "five minutes", "make it ten"):
        driver.assistant.submit(text)
    assert "10 minutes" in await driver.reply()


async def test_a_day_said_without_its_time_is_kept_until_the_reply(start):
    await (await start()).say("remind me tomorrow to water the fern")
    assert "tomorrow" in await (await start()).say("at 11:58 pm")


async def test_an_overlong_instruction_is_refused(chat, start):
    driver = await start()
    await driver.say("word " * 1_000_000)
    assert "at most 8,000" in driver.all("error")[0].text
    assert chat.paths == []
