"""Meetings heard from a recording in place of the microphone."""

import pytest

from assistant.errors import AssistantError
from assistant.meetings import session
from assistant.meetings.transcripts import meetings_in
from support.rigs import recording
from support.voices import dialogue

QUICK = {"engine": "parakeet", "model": "base", "sounds": False}


def test_a_room_is_labelled_by_voice(cli, home, tmp_path):
    talk = recording(tmp_path / "talk.wav", *dialogue(0.8))
    result = cli("meeting", "--audio", talk, "--fast", "--engine", "parakeet", "--model", "base")

    (meeting,) = meetings_in(home)
    assert [line.speaker for line in meeting.lines()] == ["Speaker 1", "Speaker 2"] * 2
    assert result.returncode == 0 and result.stdout.startswith("[00:00:00] Speaker 1: Good morning")
    assert str(meeting.path) in result.stderr and meeting.path.stat().st_mode & 0o077 == 0


async def test_it_starts_only_when_addressed_and_then_only_the_wake_word_runs(start, home, tmp_path):
    said = [
        "Take notes for this call.",
        "Assistant, take notes for this call.",
        "Set a timer for two minutes.",
        "Assistant, set a timer for five minutes.",
        "Assistant, end the meeting.",
        "The garden needs water every morning.",
    ]
    user = await start(**QUICK)
    await user.assistant.run(True, recording(tmp_path / "talk.wav", *(x for each in said for x in (each, 3))), True)

    calls = [(each.tool, each.args.get("seconds")) for each in user.all("tool_call")]
    assert calls == [("meeting", None), ("timer_start", 300), ("meeting", None)]
    written = meetings_in(home)[0].path.read_text().lower()
    assert "timer for two" in written.replace("2", "two") and "garden" not in written and "this call" not in written


@pytest.mark.parametrize(
    ("limit", "value", "told"),
    [("LONGEST_HOURS", 6 / 3600, "reached the limit"), ("MOST_MINUTES_BEHIND", 0.02, "behind")],
)
async def test_it_stops_at_its_limit_and_keeps_what_was_said(start, home, tmp_path, monkeypatch, limit, value, told):
    monkeypatch.setattr(session, limit, value)
    user = await start(**QUICK, mode="push")
    await user.assistant.take_down("call", recording(tmp_path / "talk.wav", *dialogue(2)), True)

    assert told in user.all("error")[0].text and user.all("meeting")[-1].failed
    assert [line.text[:12] for line in meetings_in(home)[0].lines()] == ["Good morning"]


async def test_a_wrong_recording_leaves_no_transcript(start, home, tmp_path):
    user = await start(**QUICK)
    with pytest.raises(AssistantError, match=r"missing\.wav"):
        await user.assistant.take_down("auto", tmp_path / "missing.wav")
    assert not meetings_in(home)
