from support.screen import screen


async def test_the_whole_passage_and_the_nearest_match_are_a_key_away(documents, folder):
    text = "The walrus came on Friday. It stayed by the harbour wall all weekend, and hundreds of people went to look."
    (folder / "log.md").write_text(f"# Week\n{text} The ferry timetable was not affected.")
    async with screen() as user:
        await user.finish("when did the walrus come?")
        await user.sees("came on Friday", "F12 Passages")
        assert "timetable" not in user.of_type("answer")[-1].text
        await user.press("f12")
        await user.sees("answers", "timetable")
        await user.press("escape")
        await user.finish("how heavy is an adult polar bear?")
        await user.press("f12")
        await user.sees("near", "timetable")
        assert not user.of_type("answer")[-1].sources and "walrus" not in user.of_type("answer")[-1].text
