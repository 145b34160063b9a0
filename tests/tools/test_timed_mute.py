from assistant.store.schedule import Schedule
from assistant.threads import in_thread
from support.rigs import wait_for
from support.screen import screen


async def test_the_running_assistant_brings_the_sound_back(pulse):
    async with screen(listen=False) as user:
        user.assistant.submit("mute for 1 second", "keyboard")
        await user.sees("The sound is muted for 1 second.")
        await in_thread(wait_for, lambda: "no" in pulse.pactl("get-sink-mute", "speaker").stdout, "the sound")


def test_a_later_mute_or_unmute_ends_the_wait(pulse, tools):
    schedule = Schedule(tools.context.database)
    assert tools.volume(mute=True, seconds=60) == "The sound is muted for 1 minute."
    assert not schedule.claim_unmute(tools.now)
    tools.volume(mute=True)
    tools.wait(60)
    assert not schedule.claim_unmute(tools.now)
    assert "until you say" in tools.change(will_ring=lambda: False).volume(mute=True, seconds=60)
