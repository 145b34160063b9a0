import asyncio

from assistant import events
from support.meetings import LAUNCH, write_meeting
from support.rigs import recording
from support.screen import room_noise, screen


async def test_meetings_are_listed_and_searched_and_a_live_one_grows(home):
    write_meeting(home)
    live = write_meeting(home, "# Meeting\n\n[00:00:01] Me: Hello [bold]there.\n", "2026-03-03 09.00")
    async with screen(size=(100, 40)) as user:
        user.emit(events.Meeting("on", str(live), "I am taking this meeting down."))
        await user.click("● Meeting")
        await user.sees("● Now", "00:00:01 Me Hello [bold]there.", "Me, Speaker 1, Speaker 2")
        live.write_text(live.read_text() + LAUNCH.partition("\n")[2] * 10 + "\n[00:30:00] Priya: Goodbye.\n")
        await user.sees("Priya Goodbye.")

        await user.type("zebra")
        await user.no_longer_sees("Goodbye")
        await user.sees("00:12:24 Speaker 2 About four thousand")


async def test_a_key_starts_and_stops_it(home, pulse, tmp_path):
    sentence = recording(tmp_path / "said.wav", 1.0, "The garden needs water every morning.")
    with room_noise(pulse):
        async with screen(listen=True, engine="parakeet", model="base", sounds=False) as user:
            await user.sees("Listening")
            await user.press("f10")
            await user.sees("● Meeting", "a meeting is being taken down")
            await asyncio.to_thread(pulse.play, sentence)
            await user.press("f11")
            await user.sees("Speaker 1 The garden needs water")
            await user.press("escape", "f10")
            await user.sees("The meeting is in")
            await user.no_longer_sees("● Meeting")
