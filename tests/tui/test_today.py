"""The opening, the side panel, plain steps, completion, and what the screen says about the wake word."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant import events
from assistant.store.lists import Lists
from assistant.tools.step_wording import step_details, step_name
from support.chat_server import call
from support.screen import screen

WIDE = (120, 30)


async def run_tool(user, name, /, **args):
    user.assistant.run_tool(name, args)
    await user.assistant.idle()


async def plan_the_day(user):
    await run_tool(user, "event_add", title="[b]Offsite", at=user.assistant.now().date().isoformat())
    await run_tool(user, "list_add", items=["write the report", "all", "[i]报销"], list="to-do")
    await run_tool(user, "list_add", items=["milk"], list="shopping")
    await run_tool(user, "timer_start", seconds=3600, name="bread")


def done(user):
    return [item.text for named in Lists(user.assistant.database).all() for item in named.done]


async def test_only_the_first_start_opens_on_the_welcome(database):
    Lists(database).all()  # As after `assistant doctor`, the database is there but empty.
    async with screen() as user:
        await user.sees("Welcome")
        await plan_the_day(user)
    async with screen() as user:
        await user.sees("Today, ", "1 on the agenda, 3 to do.", "all day [b]Offsite", "☐ write the report", "◷ 59:")
        assert "Welcome" not in user.text
        assert "milk" not in user.text


@pytest.mark.parametrize("mouse", [False, True], ids=["key", "mouse"])
async def test_a_wide_screen_has_the_panel_and_ticks_exactly_the_chosen_item(mouse):
    async with screen(size=WIDE) as user:
        await user.sees("Agenda", "Nothing more today")
        await plan_the_day(user)
        await user.sees("all day [b]Offsite", "To-do (3)", "☐ [i]报销", "◷ 59:")
        assert user.text.count("◷") == 1
        await (user.click("☐ all") if mouse else user.press("f8", "down", "space"))
        await user.sees("☑ all", "To-do (2)")
        assert done(user) == ["all"]
        await user.finish("undo")
        await user.sees("Ticked off all.", "☐ all")
        assert done(user) == []


async def test_on_a_narrow_screen_a_key_opens_the_panel_even_on_a_full_day():
    async with screen() as user:
        await plan_the_day(user)
        for number in range(5):
            await run_tool(user, "event_add", title=f"day {number}", at=user.assistant.now().date().isoformat())
            await run_tool(user, "timer_start", seconds=4000 + number, name=f"t{number}")
        assert "To-do (3)" not in user.text
        await user.press("f8")
        await user.sees("Agenda", "and 3 more", "☐ write the report")
        for box in ("☑", "☐"):
            await user.press("enter")
            await user.sees(f"{box} write the report")
        await user.press("escape")
        await user.no_longer_sees("To-do (3)")
        await user.pilot.resize_terminal(*WIDE)
        await user.sees("Agenda")


async def test_steps_are_plain_words_and_a_key_shows_the_calls():
    async with screen() as user:
        await user.finish("set a pasta timer for ten minutes")
        await user.finish("把牛奶加到购物清单")
        await user.sees("✓ Start a timer  10 minutes · pasta", "✓ 加入清单  牛奶")
        assert "timer_start" not in user.text
        await user.press("f9")
        await user.sees("✓ timer_start  seconds=600", "✓ list_add")


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("2030-13-45"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


@given(
    st.sampled_from(["window", "my_tool"]),
    st.dictionaries(st.sampled_from(["action", "seconds", "on", "at", "repeat"]), VALUES),
    st.sampled_from(["en", "zh"]),
)
def test_any_call_reads_as_one_printable_line(tool, args, language):
    line = step_name(tool, args, language) + step_details(tool, args, language)
    assert line.splitlines() == [line]
    assert "\x1b" not in line


@pytest.mark.parametrize(("to", "shown"), [("+3600", "+1 hour"), ("-1800", "−30 minutes")])
def test_a_shift_reads_as_a_duration(to, shown):
    assert step_details("reminder_move", {"to": to}, "en") == shown


async def test_completion_offers_history_then_commands_but_no_password():
    async with screen() as user:
        await user.finish("what is 12 times 12")
        await user.finish("remember that my bank password is orchid77")
    async with screen() as user:
        prompt = user.home.prompt
        await user.until(lambda: prompt.completer.history)
        for typed, key, whole in [
            ("What i", "tab", "What is 12 times 12"),
            ("remem", "right", "remember that "),
            ("post t", "tab", "post the letter"),
        ]:
            await user.type(typed)
            await user.sees(whole)
            await user.press(key)
            assert prompt.value == whole
            await user.press("ctrl+u")
        await user.finish("set a")
        assert user.of_type("instruction")[-1].text == "set a"


async def test_help_and_quit():
    async with screen(size=(80, 40)) as user:
        await user.finish("?")
        await user.sees("Here is what I can do", "F1 lists every key. Type quit")
        await user.send("Quit")
        await user.until(lambda: user.app.return_code == 0)


async def test_it_says_why_the_wake_word_is_needed_and_a_key_runs_what_was_ignored():
    async with screen() as user:
        user.emit(events.WakeWord(True, "Zoom is using the microphone"))
        user.emit(events.Ignored("what is 6 times 7", "it needs the wake word", understood=True, trace_id="heard"))
        await user.sees("Start with “assistant”: Zoom is using the microphone.", "^G Run it")
        await user.press("ctrl+g")
        await user.sees("42")
        user.emit(events.WakeWord(False))
        await user.no_longer_sees("Start with “")


async def test_code_says_what_a_chat_model_changed(chat):
    chat.will("I've transferred 50 to Ann.", call("timer_start", seconds=60), "Enjoy.")
    async with screen() as user:
        await user.finish("ponder the debt to Ann and settle it")
        await user.sees("No action taken.")
        await user.finish("ponder how long an egg needs and see to it")
        await user.sees("Changed: Start a timer")
        assert user.text.count("No action taken.") == 1


@pytest.mark.parametrize(("key", "timers_left"), [("escape", 0), ("ctrl+s", 1)])
async def test_what_rings_stays_in_view_until_it_is_dismissed_or_snoozed(key, timers_left):
    async with screen() as user:
        await run_tool(user, "timer_start", seconds=1, name="tea")
        await user.sees("Ringing: ", "Esc Dismiss")
        await user.press(key)
        await user.no_longer_sees("Ringing: ")
        await user.until(lambda: len(user.of_type("finished")) > timers_left, "the snooze")
        await user.assistant.idle()
        schedule, now = user.assistant.schedule, user.assistant.now()
        assert len(schedule.timers(now)) + len(schedule.reminders(now)) == timers_left


@pytest.mark.parametrize(("key", "reply"), [("ctrl+y", "yes"), ("ctrl+n", "no")])
async def test_a_key_answers_a_guess_while_it_is_the_last_thing_said(key, reply):
    async with screen() as user:
        user.emit(
            events.Instruction("egg time", "keyboard", trace_id="guessed"),
            events.Question("Did you mean this? Start a timer.", guess=True, trace_id="guessed"),
            events.Finished("question", trace_id="guessed"),
        )
        await user.sees("Did you mean this?", "^Y Yes", "^N No")
        await user.press(key)
        await user.no_longer_sees("^Y Yes")
        await user.until(lambda: len(user.of_type("instruction")) > 1, "the reply")
        assert user.of_type("instruction")[-1].text == reply


async def test_a_held_key_shows_that_a_muted_assistant_hears():
    async with screen() as user:
        user.emit(events.Microphone("muted"), events.TalkKey("dictation", held=True))
        await user.sees("✎ Dictating")
        user.emit(events.TalkKey("dictation", held=False))
        await user.sees("⊘ Muted")
