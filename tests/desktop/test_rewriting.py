"""A real editor and clipboard. A scripted server stands in for a capable chat model."""

import pytest

from assistant.desktop import clipboard, typing
from support.chat_server import Raw
from support.rigs import wait_for

LONG, SHORT = "We regret that the zeppelin\nis running late. ", "Zeppelin late."


@pytest.fixture
async def desk(openbox, letter, start, chat):
    driver = await start()
    driver.editor = letter()
    wait_for(driver.editor.has_focus, "the focus")
    typing.replace_selection(LONG)
    driver.editor.comes_to_hold(LONG)
    driver.editor.ask("select")

    async def run(tool, **args):
        driver.events.clear()
        driver.assistant.run_tool(tool, args)
        return await driver.reply()

    driver.run = run
    return driver


async def test_it_rewrites_and_undoes_and_stores_neither_text(desk, chat, home):
    chat.will(f"<text>\n{SHORT}\n</text>")
    assert "Rewrote" in await desk.run("selection_rewrite", instruction="make this shorter")
    desk.editor.comes_to_hold(SHORT + " ")
    prompt = chat.requests[0]["messages"][-1]["content"]
    assert LONG.strip() in prompt and "make this shorter" in prompt
    assert await desk.run("undo") == "Put the text back."
    desk.editor.comes_to_hold(LONG)
    assert not [path for path in home.iterdir() if path.is_file() and b"eppelin" in path.read_bytes()]


async def test_undo_takes_a_later_change_first_and_never_other_text(desk, chat):
    chat.will(SHORT)
    await desk.run("selection_rewrite", instruction="make this shorter")
    await desk.run("note_add", text="milk")
    assert "text back" not in await desk.run("undo")
    typing.type_into(None, "More")
    assert "on the clipboard" in await desk.run("undo")
    typing.type_into(None, "!")
    desk.editor.comes_to_hold(SHORT + " More!")
    assert wait_for(clipboard.paste, "the clipboard") == LONG


async def test_a_reply_that_was_cut_off_replaces_nothing(desk, chat):
    chat.will(Raw([{"content": "We regret"}], finish="length"))
    assert "stopped before the end" in await desk.run("selection_rewrite", instruction="fix this")
    assert desk.editor.ask()["text"] == LONG


async def test_a_selection_that_changed_meanwhile_is_left_alone(desk, chat):
    chat.will(lambda _: typing.press_keys("End") or SHORT)
    assert "selection changed" in await desk.run("selection_rewrite", instruction="make this shorter")
    assert desk.editor.ask()["text"] == LONG


async def test_with_nothing_selected_the_clipboard_is_not_sent(desk, chat):
    typing.press_keys("End")
    clipboard.copy("private")
    assert "No text is selected" in await desk.run("selection_rewrite", instruction="make this shorter")
    assert not chat.requests


async def test_a_terminal_is_refused(terminal, start):
    terminal()
    driver = await start()
    driver.assistant.run_tool("selection_rewrite", {"instruction": "make this shorter"})
    assert "terminal" in await driver.reply()


async def test_without_a_chat_model_it_says_so(openbox, letter, start):
    editor, driver = letter(), await start()
    wait_for(editor.has_focus, "the focus")
    typing.replace_selection(LONG)
    editor.comes_to_hold(LONG)
    editor.ask("select")
    driver.assistant.run_tool("selection_rewrite", {"instruction": "make this shorter"})
    assert "chat model" in await driver.reply()
    assert editor.ask()["text"] == LONG
