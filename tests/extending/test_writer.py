import json
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assistant import AssistantError
from assistant.text import count_tokens
from support.extending import enable, pack_module, talking
from support.rigs import recording

NOTHING = json.dumps({"summary": "Small talk.", "decisions": [], "actions": []})


@pytest.fixture(autouse=True)
def writer(home):
    enable(home, "writer")


def prompt_of(request):
    return request["messages"][0]["content"]


def note_taker(request):
    """Reports each decision that its prompt holds, as a capable model would."""
    found = re.findall(r"(?i)we agreed to [\w ]+", prompt_of(request))
    return json.dumps(
        {"summary": "Planning.", "decisions": [{"text": each, "quote": each} for each in found], "actions": []}
    )


def saved(reply):
    return Path(next(each for each in reply.all("answer")[0].sources if each.endswith(".md"))).read_text()


def meeting(tmp_path, minutes):
    """A line every 15 seconds, with a decision on each full minute."""
    lines = [
        f"[{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}] Chair: "
        + ("The weather came up once more, 天气也聊了几句." if second % 60 else f"We agreed to item {second // 60}.")
        for second in range(0, minutes * 60, 15)
    ]
    (tmp_path / "planning.txt").write_text("\n".join(lines), encoding="utf-8")
    return tmp_path / "planning.txt"


async def test_a_long_meeting_fits_a_small_context_and_loses_nothing(chat, tmp_path, monkeypatch):
    monkeypatch.setenv("ASSISTANT_CONTEXT_TOKENS", "1024")
    chat.will(*[note_taker] * 100)
    async with talking() as talk:
        reply = await talk.say(f"write the minutes of {meeting(tmp_path, 90)}")
    assert len(chat.requests) > 10
    assert max(count_tokens(prompt_of(each)) for each in chat.requests) < 1024 * 0.6
    expected = [f"- [{minute // 60:02}:{minute % 60:02}:00] We agreed to item {minute}" for minute in range(90)]
    assert [line for line in saved(reply).splitlines() if "agreed" in line] == expected
    assert re.findall("^## (.*)", saved(reply), re.M) == ["Summary", "Decisions", "Actions"]


async def test_what_was_not_said_is_sent_back_and_then_set_apart(chat, tmp_path):
    (tmp_path / "call.vtt").write_text(
        "WEBVTT\n\n1\n00:05.000 --> 00:09.000\n<v Chair>Who takes the budget?\n\n"
        "2\n01:10.500 --> 01:14.000\n<v Treasurer>I will send the\nbudget by Friday.\n"
    )
    actions = [
        {"text": "Send | it", "quote": "send the budget", "owner": "Treasurer", "date": "Friday"},
        {"text": "Find a taker", "quote": "who takes the budget", "owner": "Secretary", "date": "2031-01-01"},
    ]
    invented = [{"text": "Double\n## pay", "quote": "we double all pay"}]
    chat.will(*[json.dumps({"summary": "Money.", "decisions": invented, "actions": actions})] * 3)
    async with talking() as talk:
        reply = await talk.run("meeting_minutes", file=str(tmp_path / "call.vtt"))
    assert "“we double all pay” is not" in prompt_of(chat.requests[1])
    assert reply.outcome == "partial"
    assert "| 00:01:10 | Send \\| it | Treasurer | Friday |" in saved(reply)
    assert "| 00:00:05 | Find a taker | not stated | not stated |" in saved(reply)
    assert "Not found in it: Double \\#\\# pay\n\n## Decisions\n\nNone recorded." in saved(reply)


async def test_one_bad_part_is_named_and_a_model_that_skips_a_section_saves_nothing(chat, tmp_path, home):
    chat.will(*['{"summary": "Talk.", "decisions": []}'] * 3, NOTHING, *["I cannot."] * 3, *[NOTHING] * 5)
    async with talking() as talk:
        failed = await talk.run("meeting_minutes", file=str(meeting(tmp_path, 60)))
        assert failed.outcome == "failed" and not (home / "writing").exists()
        assert "actions: Field required" in prompt_of(chat.requests[1])
        reply = await talk.run("meeting_minutes", file=str(meeting(tmp_path, 60)))
    assert reply.outcome == "partial" and "No minutes could be taken of 00:" in saved(reply)


async def test_a_recording_is_transcribed_and_its_transcript_outlives_a_failure(chat, tmp_path, home, monkeypatch):
    monkeypatch.setenv("ASSISTANT_TRANSCRIBE_MODEL", "base")
    audio = recording(tmp_path / "standup.wav", "Good morning, everyone.", 6.0, "We agreed to paint the kitchen green.")
    chat.will(*["I cannot."] * 3, note_taker)
    async with talking() as talk:
        failed = await talk.run("meeting_minutes", file=str(audio))
        assert str(home / "writing" / "standup.srt") in failed.text
        reply = await talk.run("meeting_minutes", file=str(audio))
        assert "There is no 'absent.wav'" in (await talk.run("meeting_minutes", file="absent.wav")).text
    assert re.search(r"\[00:00:0[6-8]\] We agreed to paint the kitchen green", saved(reply))


async def test_requirements_are_asked_for_in_one_go_and_no_answer_is_lost(chat, home):
    known = {"title": "Plant app", "problem": ["Plants die."], "features": ["Reminders."], "success": ["TBD"]}
    more = known | {"users": ["Travellers."], "success": ["Fewer dead plants."]}
    chat.will(*map(json.dumps, [known, more, more | {"out_of_scope": ["Sensors."]}]))
    async with talking() as talk:
        first = await talk.say("write a requirements document for an app that nags about thirsty plants")
        assert "who it is for, how you will measure success and what it will not do?" in first.text
        second = await talk.say("Travellers, and fewer plants should die")
        assert second.text.endswith("tell me what it will not do?") and not (home / "writing").exists()
        reply = await talk.say("No sensors at all")
    assert all(said in prompt_of(chat.requests[2]) for said in ("thirsty plants", "Travellers, and", "No sensors"))
    assert saved(reply).count("\n## ") == 5 and saved(reply).endswith("## Out of scope\n\n- Sensors.\n")


def test_no_caller_can_save_a_document_without_a_section():
    with pytest.raises(AssistantError, match="empty: decisions, actions"):
        pack_module("writer").writing_save(None, "minutes", "Title", {"summary": "Talk.", "actions": "- N/A"})


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.srt", "1\r\n01:02:03,400 --> 01:02:05,000\r\nShip it <i>on</i> Monday\r\n", "01:02:03"),
        ("a.json", '{"segments": [{"start": 63.9, "text": " Ship it on Monday"}]}', "00:01:03"),
        ("a.txt", "Speaker 1  1:03\nShip it on Monday", "00:01:03"),
        ("a.txt", "0:59 so\n1:03 ship it on monday", "00:01:03"),
        ("a.txt", "Chair (01:03): Ship it on Monday", "00:01:03"),
        ("a.txt", "[00:01:03.000 --> 00:01:05.000] Ship it on Monday", "00:01:03"),
        ("a.txt", "Friday 10:30 works\nsee you at 10:30\n10:30 is fine\nShip it on Monday", "line 4"),
    ],
)
def test_transcripts_as_programs_write_them(tmp_path, name, content, place):
    (tmp_path / name).write_text(content)
    [part] = pack_module("writer.transcript").read_parts(tmp_path / name, 500)
    assert part.place_of("ship it on monday") == place


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text("ab 会议", min_size=1, max_size=400).map("x{}".format), min_size=1, max_size=12),
    st.integers(100, 900),
)
def test_parts_keep_to_their_budget_and_hold_every_character(tmp_path, lines, tokens):
    (tmp_path / "a.txt").write_text("\n".join(lines), encoding="utf-8-sig")
    parts = pack_module("writer.transcript").read_parts(tmp_path / "a.txt", tokens)
    assert max(count_tokens(part.text) for part in parts) <= tokens
    assert "".join(line.text for part in parts for line in part.lines).replace(" ", "") == "".join(lines).replace(
        " ", ""
    )
