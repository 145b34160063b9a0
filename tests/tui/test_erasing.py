from support.screen import screen


async def test_the_history_panel_erases_a_conversation_and_then_all(home):
    async with screen() as user:
        await user.finish("what is 31337 plus 1")
        with user.assistant.database.write() as connection:
            connection.execute("UPDATE runs SET started_at = started_at - 86400")
        await user.finish("what is 271828 plus 1")
        await user.press("f3")
        await user.until(lambda: getattr(user.app.screen, "current", None))
        await user.press("ctrl+x")
        await user.sees("Erase this conversation", "271828")
        await user.press("ctrl+y")
        await user.no_longer_sees("271828")
        await user.sees("31337")
        await user.press("ctrl+l")
        await user.sees("Erase every conversation")
        await user.press("ctrl+y")
        await user.sees("No conversation is stored")
        await user.press("escape")
        await user.no_longer_sees("31337")
    assert not [file for file in home.rglob("*") if file.is_file() and b"271828" in file.read_bytes()]
