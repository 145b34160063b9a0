from support.screen import screen


async def test_the_history_panel_erases_a_conversation_and_then_all(home):
    async with screen() as user:
        await user.finish("what is 314159265358 plus 1")
        with user.assistant.database.write() as connection:
            connection.execute("UPDATE runs SET started_at = started_at - 86400")
        await user.finish("what is 271828182845 plus 1")
        await user.press("f3")
        await user.until(lambda: getattr(user.app.screen, "current", None))
        await user.press("ctrl+x")
        await user.sees("Erase this conversation", "271828182845")
        await user.press("ctrl+y")
        await user.no_longer_sees("271828182845")
        await user.sees("314159265358")
        await user.press("ctrl+l")
        await user.sees("Erase every conversation")
        await user.press("ctrl+y")
        await user.sees("No conversation is stored")
        await user.press("escape")
        await user.no_longer_sees("314159265358")
    assert not [file for file in home.rglob("*") if file.is_file() and b"271828182845" in file.read_bytes()]
