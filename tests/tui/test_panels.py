"""Panels, the palette, themes and the keyboard line."""

import pytest
from textual import events as ui

from assistant import events
from assistant.config import load_settings
from assistant.tui.guide import SUGGESTIONS
from support.screen import screen


async def test_every_suggestion_of_the_welcome_works_offline():
    async with screen() as user:
        suggestions = [text for pair in SUGGESTIONS for text in pair]
        await user.sees("Welcome", *suggestions)
        for text in suggestions:
            await user.finish(text)
        assert [event.outcome for event in user.of_type("finished")] == ["done"] * len(suggestions)


async def test_memory_is_searched_edited_and_forgotten_without_a_trace(home):
    async with screen() as user:
        await user.finish("remember that the gate code is zq47")
        await user.finish("remember that my dentist is on Elm Street")
        await user.press("f2")
        await user.type("gate code")
        await user.until(lambda: user.app.screen.current and "zq47" in user.app.screen.current.text)
        await user.press("enter")
        await user.sees("Edit this memory")
        await user.send("9")
        await user.until(lambda: "zq479" in getattr(getattr(user.app.screen, "current", None), "text", ""))
        await user.press("ctrl+x", "y", "enter")
        await user.sees("Forget this")
        await user.click("^Y Yes")
        await user.no_longer_sees("zq47")
        await user.press("escape")
        await user.no_longer_sees("zq47")
        await user.press("up", "up", "up")
        assert "dentist" in user.home.prompt.value
        assert [fact.text for fact in user.assistant.memory.recent(9) if "dentist" not in fact.text] == []
    assert not [file for file in home.rglob("*") if file.is_file() and b"zq47" in file.read_bytes()]


async def test_forgetting_by_command_clears_the_card_and_the_input_history():
    async with screen(size=(80, 40)) as user:
        await user.finish("remember that the gate code is 4711")
        user.assistant.run_tool("forget", {"query": "the gate code"})
        await user.click("^Y Approve")
        await user.no_longer_sees("remember that the gate code")
        await user.press("up", "up")
        assert "4711" not in user.home.prompt.value


@pytest.mark.parametrize("mouse", [False, True])
async def test_history_is_searched_and_a_conversation_continued(chat, mouse):
    chat.will("Owls are **quiet**.", "Barn owls most of all.")
    async with screen() as user:
        await user.finish("why are owls so quiet")
        await user.finish("what is 6 times 7")
        with user.assistant.database.write() as connection:
            connection.execute("UPDATE runs SET started_at = started_at - 86400")
    async with screen() as user:
        await (user.click("F3 History") if mouse else user.press("f3"))
        await user.sees("6 times 7", "are owls")
        await user.type("OWLS")
        await user.no_longer_sees("6 times 7")
        await (user.click("Continue this") if mouse else user.press("enter"))
        await user.sees("Owls are quiet.", "goes on from here")
        await user.finish("which kind is the quietest of those birds")
        assert "Owls are **quiet**." in str(chat.requests[-1]["messages"])


async def test_the_trace_opens_on_the_selected_card_and_an_old_run_can_be_retried(home):
    async with screen() as user:
        await user.finish("check the boiler")
        await user.finish("what is 6 times 7")
        await user.press("tab", "up", "up", "up", "f4")
        await user.sees(user.of_type("instruction")[0].trace_id, "failed in", "━", "✗ boiler")
        await user.press("down")
        await user.sees("done in", "✓ calculate")
    (home / "release").touch()
    async with screen() as user:
        await user.press("f4")
        await user.sees("check the boiler")
        await user.press("down", "enter")
        await user.sees("^R Retry")
        await user.press("ctrl+r")
        await user.sees("Boiler 1 is warm.")


async def test_input_history_survives_a_restart_and_keeps_the_draft():
    async with screen() as user:
        await user.finish("what is 6 times 7")
    async with screen() as user:
        await user.finish("gibberish that nothing takes")
        await user.type("draft")
        values = []
        for key in ("up", "up", "up", "down", "down", "down"):
            await user.press(key)
            values.append(user.home.prompt.value.split()[0])
        assert values == ["gibberish", "what", "what", "gibberish", "draft", "draft"]


async def test_a_paste_keeps_all_its_lines_and_sends_nothing():
    async with screen() as user:
        user.app.post_message(ui.Paste("one\r\n二\x1b[2J\nthree"))
        await user.sees("one 二\ufffd[2J three")
        assert not user.of_type("instruction")


async def test_help_the_palette_and_an_alert_over_a_panel():
    async with screen() as user:
        await user.press("f1")
        await user.sees("Send ignored speech")
        user.emit(events.Alert("The [b]pasta is done."))
        await user.sees("The [b]pasta is done.")
        await user.press("escape", "ctrl+p")
        await user.type("listening mode")
        await user.no_longer_sees("Dictation")
        await user.sees("F6  What speech")
        await user.press("enter")
        await user.sees("Everything that is said")
        await user.press("down", "down", "enter")
        await user.until(lambda: load_settings().mode == "wake")


async def test_the_theme_is_saved_and_an_unknown_one_is_named():
    async with screen(theme="textual-lihgt") as user:
        await user.sees("Did you mean 'textual-light'?")
        dark = user.strips[2]
        await user.press("f7")
        await user.until(lambda: load_settings().theme == "textual-light" and user.strips[2] != dark)
    async with screen() as user:
        assert not user.app.current_theme.dark


async def test_keys_that_arrive_at_once_keep_their_order():
    async with screen() as user:
        for key in ("1", "x", "backspace", "+", "2", "enter", "n", "e", "x", "t"):
            user.app.post_message(ui.Key(key, key if len(key) == 1 else None))
        await user.until(lambda: user.of_type("instruction") and user.home.prompt.value == "next")
        assert [event.text for event in user.of_type("instruction")] == ["1+2"]
