import subprocess

import pytest

from assistant.desktop.clipboard import copy, paste
from assistant.errors import AssistantError
from assistant.tools.definition import NothingFound
from support.chat_server import call
from support.rigs import wait_for

TEXT = "Tiger42! 你好 $(id) {braces}\n  second line"


def put(text):
    assert copy(text)
    wait_for(lambda: paste() == text, "the copy")


def offer_as(format):
    command = ["xclip", "-selection", "clipboard", "-target", format]
    subprocess.run(command, input=b"hunter2", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    formats = ["xclip", "-selection", "clipboard", "-out", "-target", "TARGETS"]
    wait_for(lambda: format in subprocess.run(formats, capture_output=True, text=True).stdout, format)


@pytest.mark.parametrize("desktop", ["display", "sway", "kde", "gnome"])
def test_text_comes_back_letter_for_letter(desktop, request, tools):
    request.getfixturevalue(desktop)
    # KWin 5 leaves wl-paste waiting until something has been copied.
    if desktop != "kde":
        with pytest.raises(NothingFound, match="no text"):
            tools.clipboard()
    tools.clipboard(action="copy", text=TEXT)
    wait_for(paste, "the copy")
    assert tools.clipboard() == f"The clipboard holds: {TEXT}"
    tools.clipboard(action="clear")
    wait_for(lambda: not paste(), "an empty clipboard")


def test_a_picture_a_password_and_a_book_are_not_read_out(display, tools):
    offer_as("image/png")
    with pytest.raises(NothingFound, match="no text"):
        tools.clipboard()
    offer_as("x-kde-passwordManagerHint")
    with pytest.raises(AssistantError, match="password manager"):
        tools.clipboard()
    put("word " * 30_000)
    assert tools.clipboard().endswith("word  … and 146,000 more characters.")
    with pytest.raises(AssistantError, match="more than 100,000"):
        tools.clipboard(action="use", tool="note_add", args={"text": "{clipboard}"})


async def test_the_clipboard_as_the_object_of_another_command(display, start):
    driver = await start()

    async def use(tool, **args):
        driver.assistant.run_tool("clipboard", {"action": "use", "tool": tool, "args": args})
        return await driver.reply()

    put("call Sam, then Ann\n\nbook flights\n")
    await use("list_add", items=["{clipboard}"], list="todo")
    assert [action.partition("(")[0] for action in driver.all("answer")[-1].actions] == ["list_add"]
    assert driver.all("tool_call")[-1].args["items"] == ["call Sam, then Ann", "book flights"]
    put(TEXT)
    await use("note_add", text="{clipboard}")
    assert "Tiger42! 你好 $(id) {braces}" in await driver.say("read my notes")
    assert "one of these" in await use("shell", command="{clipboard}")
    assert driver.results[-1] == ("clipboard", "error")


async def test_copy_that_takes_the_last_answer(display, start):
    driver = await start()
    driver.assistant.run_tool("clipboard", {"action": "copy_answer"})
    assert await driver.reply() == "There is no answer to copy yet."
    answer = await driver.say("what is 12 times 12")
    for _ in range(2):
        driver.assistant.run_tool("clipboard", {"action": "copy_answer"})
        await driver.reply()
        wait_for(lambda: paste() == answer, "the answer")


async def test_a_chat_model_gets_the_clipboard_only_with_approval(display, start, chat):
    driver = await start()
    put("kq7-Zebra")
    driver.assistant.run_tool("clipboard", {})
    assert "kq7-Zebra" in await driver.reply()
    chat.will(call("clipboard"), "It looks like a code.")
    await driver.say("ponder the meaning of it all for me")
    assert driver.outcome == "approval"
    assert "Zebra" not in str(chat.requests)
    await driver.assistant.approve(driver.all("approval")[-1].id, True)
    await driver.reply()
    assert "Zebra" in str(chat.requests[-1])
