"""Every control of a card, by its key and by its button."""

import threading

import pytest

from assistant import events
from support.chat_server import Raw
from support.screen import screen

by_key_and_mouse = pytest.mark.parametrize("mouse", [False, True], ids=["key", "mouse"])


async def use(user, mouse, key, label):
    await user.sees(label)
    await (user.click(label) if mouse else user.press(key))


async def start_slow_step(user):
    """The warning is brought forward, since a short timeout could pass on a busy machine."""
    await user.send("brew the tea")
    await user.until(lambda: user.of_type("tool_call"))
    [call] = user.of_type("tool_call")
    user.emit(events.Slow(call.id, call.tool, 30, trace_id=call.trace_id))
    await user.sees("This is slow")
    await user.until(lambda: call.id in user.assistant.executor._deadlines)
    return user.assistant.executor.deadline_of(call.id)


@by_key_and_mouse
async def test_a_step_opens_to_its_arguments_and_result(mouse):
    async with screen() as user:
        await user.finish("set a timer for five minutes")
        await user.sees("✓ Start a timer", "◷ ")
        assert "seconds: 300" not in user.text
        await (user.click("Start a timer") if mouse else user.press("tab", "down", "enter"))
        await user.sees("seconds: 300", "→ ")
        await (user.click("Start a timer") if mouse else user.press("enter"))
        await user.no_longer_sees("seconds: 300")


@by_key_and_mouse
async def test_approve(home, mouse):
    async with screen() as user:
        await user.finish("post the letter")
        assert not (home / "posted").exists()
        await use(user, mouse, "ctrl+y", "^Y Approve")
        await user.sees("Posted 1 to Ada.", "✓ Post letter")
        assert "^Y Approve" not in user.text


@by_key_and_mouse
async def test_deny(home, mouse):
    async with screen() as user:
        await user.finish("post the letter")
        await use(user, mouse, "ctrl+n", "^N Deny")
        await user.sees("denied")
        assert not (home / "posted").exists()


async def test_an_approval_takes_neither_the_focus_nor_a_letter(home):
    async with screen() as user:
        await user.type("bu")
        user.assistant.run_tool("post_letter", {"to": "Bo"})
        await user.sees("^Y Approve")
        await user.press("y", "space", "n", "a", "tab", "y", "e", "s")
        assert user.home.prompt.value == "buy nayes"
        await user.press("tab", "down", "enter", "enter")
        await user.assistant.idle()
        assert not (home / "posted").exists()
        assert len(user.assistant.runs.waiting_steps()) == 1


async def test_an_approval_shows_every_character_and_only_acts_once_in_sight(home):
    to = "start\u200b\n" + "x" * 6000 + " end"
    async with screen() as user:
        user.assistant.run_tool("post_letter", {"to": to})
        await user.sees("^Y Approve")
        [card] = user.home.feed.cards.values()
        shown = "".join(
            line.strip.text.strip("▎ ") for line in user.home.feed.blocks[card] if line.row and line.row.step
        )
        assert '"start\\u200b\\n' + "x" * 6000 in shown
        await user.press("pageup")
        await user.no_longer_sees("^Y Approve")
        await user.press("ctrl+y")
        await user.sees("^Y Approve")
        await user.assistant.idle()
        assert not (home / "posted").exists()
        await user.press("ctrl+y")
        await user.until((home / "posted").exists)


async def test_of_two_approvals_the_key_first_shows_which_it_means(home):
    async with screen(size=(80, 40)) as user:
        for name in ("Bo", "Cy"):
            user.assistant.run_tool("post_letter", {"to": name})
            await user.sees(f"to: {name}")
        await user.press("ctrl+y")
        await user.sees("▶ ? Post letter  post_letter")
        assert len(user.assistant.runs.waiting_steps()) == 2
        await user.press("ctrl+y")
        await user.sees("Posted 1 to Cy.")
        assert (home / "posted").read_text() == "Cy 1\n"


async def test_an_approval_is_back_after_a_restart():
    async with screen() as user:
        await user.finish("post the letter")
    async with screen() as user:
        await use(user, False, "ctrl+y", "^Y Approve")
        await user.sees("Posted 1 to Ada.")


@by_key_and_mouse
async def test_retry(home, mouse):
    async with screen() as user:
        await user.finish("check the boiler")
        await user.sees("✗ Boiler", "does not answer")
        (home / "release").touch()
        await use(user, mouse, "ctrl+r", "^R Retry")
        await user.sees("Boiler 1 is warm.")
        await user.no_longer_sees("^R Retry")


@by_key_and_mouse
async def test_edit_arguments_and_go_on(mouse):
    async with screen() as user:
        await user.finish("check the boiler")
        await use(user, mouse, "ctrl+o", "^O Edit")
        await user.sees("Arguments of boiler")
        await user.send("upstairs")
        await user.sees("Bad arguments", "upstairs")
        await user.press("ctrl+u", "2")
        await use(user, mouse, "enter", "Go on")
        await user.sees("Boiler 2 is warm.")


async def test_edited_arguments_are_approved_afresh_and_text_stays_text(home):
    async with screen() as user:
        user.assistant.run_tool("post_letter", {"to": "Bo"})
        await use(user, False, "ctrl+o", "^O Edit")
        await user.press("ctrl+u")
        await user.send("1e3")
        await user.sees("to: 1e3", "skipped")
        assert not (home / "posted").exists()
        await user.press("ctrl+y")
        await user.sees("Posted 1 to 1e3.")


@pytest.mark.parametrize("how", ["ctrl+x", "escape", "mouse"])
async def test_cancel(how):
    async with screen() as user:
        await user.send("brew the tea")
        await user.until(lambda: user.of_type("tool_call"))
        await use(user, how == "mouse", how, "^X Cancel")
        await user.sees("– Brew", "canceled")


@by_key_and_mouse
async def test_keep_waiting(home, mouse):
    async with screen() as user:
        deadline = await start_slow_step(user)
        await use(user, mouse, "ctrl+l", "^L Wait longer")
        await user.no_longer_sees("This is slow")
        assert deadline.seconds is None
        (home / "release").touch()
        await user.sees("The tea is ready.")


@by_key_and_mouse
async def test_abort(mouse):
    async with screen() as user:
        await start_slow_step(user)
        await use(user, mouse, "ctrl+x", "^X Abort")
        await user.sees("Aborted.")


@by_key_and_mouse
async def test_a_misheard_instruction_is_fixed_without_touching_the_draft(mouse):
    async with screen() as user:
        await user.type("my draft")
        user.assistant.submit("what is 2 plus 30", "voice")
        await user.sees("32")
        if mouse:
            await user.click("what is 2 plus 30")
        await (user.click("^F Fix") if mouse else user.press("ctrl+f"))
        await user.sees("Enter Done")
        await user.press("backspace", "enter")
        await user.until(lambda: len(user.of_type("answer")) == 2)
        assert user.of_type("instruction")[-1].text == "what is 2 plus 3"
        assert user.home.prompt.value == "my draft"


async def test_copy():
    async with screen() as user:
        user.assistant.run_tool("quote", {"text": "a *whole* answer"})
        await user.sees("✓ Quote")
        await user.assistant.idle()
        await user.press("tab", "ctrl+k")
        await user.until(lambda: user.app.clipboard == "a *whole* answer")


async def test_an_answer_streams_as_markdown(chat):
    rest = threading.Event()
    chat.will(Raw([{"content": "Owls are **very** quiet.\n\nThey"}, rest, {"content": " hunt:\n\n- mice\n- <voles>"}]))
    async with screen() as user:
        await user.send("why are owls so quiet")
        await user.sees("Owls are very quiet.", "scripted", "local")
        assert "mice" not in user.text
        rest.set()
        await user.sees("• mice", "• <voles>")
        assert user.text.count("Owls are") == 1


async def test_a_background_task_stays_in_view_while_the_talk_goes_on(home):
    async with screen() as user:
        await user.send("sort the photos")
        await user.sees("25% Sorting photos")
        user.emit(*(events.Notice(f"notice {number}") for number in range(30)))
        await user.no_longer_sees("sort the photos")
        await user.click("Sorting photos")
        await user.sees("^X Abort")
        (home / "release").touch()
        await user.no_longer_sees("Sorting photos")


async def test_a_timer_counts_down_and_rings():
    async with screen() as user:
        user.assistant.run_tool("timer_start", {"seconds": 3600, "name": "面包"})
        await user.sees("◷ 59:", "面包")
        user.assistant.run_tool("timer_change", {"seconds": 1, "how": "set"})
        await user.sees("◆ ")
        await user.no_longer_sees("◷ ")
