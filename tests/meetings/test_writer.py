from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.meetings.transcripts import MeetingFile, TranscriptLine, meetings_in, parse_line
from assistant.meetings.writer import SpokenSentence, TranscriptWriter
from support.meetings import LAUNCH, write_meeting

STARTED = datetime(2026, 3, 2, 10, 0)


@pytest.fixture
def writer(home):
    return TranscriptWriter(home, STARTED, "en")


def add(writer, start, text, voices):
    """`voices` gives the voice of each sentence so far, by its first letter."""
    writer.add([SpokenSentence(start, start + 2, text, True)], lambda sentence: voices[sentence.text[0]])
    return [line.speaker for line in writer.file.lines()]


def test_numbers_stay_when_the_voices_are_numbered_anew_and_mistakes_are_corrected(writer):
    add(writer, 0, "a", {"a": 0})
    add(writer, 5, "b", {"a": 0, "b": 0})
    assert add(writer, 9, "c", {"a": 7, "b": 3, "c": 3}) == ["Speaker 1", "Speaker 2", "Speaker 2"]
    assert add(writer, 7, "d", {"a": 0, "b": 1, "c": 1, "d": "Me"}) == ["Speaker 1", "Speaker 2", "Me", "Speaker 2"]


def test_a_short_first_sentence_stays_the_first_speakers_when_the_voices_are_told_apart(writer):
    add(writer, 0, "a", {"a": 0})
    writer.add([SpokenSentence(3, 12, "b", True)], lambda _: 0)
    writer.add([SpokenSentence(13, 20, "c", True)], lambda _: 0)
    assert add(writer, 21, "d", {"a": 1, "b": 0, "c": 0, "d": 1}) == [f"Speaker {n}" for n in (1, 2, 2, 1)]


def test_later_on_a_corrected_first_sentence_renumbers_nobody(writer):
    add(writer, 0, "a", {"a": 0})
    writer.add([SpokenSentence(3, 100, "b", True)], lambda _: 0)
    assert add(writer, 101, "c", {"a": 1, "b": 0, "c": 1}) == ["Speaker 2", "Speaker 1", "Speaker 2"]


def test_when_a_room_turns_out_to_be_a_call_the_other_side_starts_at_one(writer):
    add(writer, 0, "a", {"a": 0})
    assert add(writer, 5, "b", {"a": 0, "b": 1}) == ["Speaker 1", "Speaker 2"]
    assert add(writer, 9, "c", {"a": "Me", "b": 1, "c": 1}) == ["Me", "Speaker 1", "Speaker 1"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_name_and_the_users_edits_outlast_later_sentences(writer, encoding):
    voices, path = {"a": 0, "b": 1, "c": 1, "d": 0}, writer.file.path
    add(writer, 0, "a", voices)
    add(writer, 5, "b", voices)
    MeetingFile(path).rename("Speaker 2", "Priya")
    path.write_text(path.read_text() + "\nMy own note", encoding=encoding, newline="\r\n")

    assert add(writer, 9, "c", voices) == ["Speaker 1", "Priya", "Priya"]
    assert writer.close(65) and writer.file.length_seconds() == 65
    assert "\nMy own note\n\n[00:00:09] Priya: c\n" in path.read_text()


def test_two_meetings_in_a_minute_have_two_files_and_an_empty_one_has_none(writer, home):
    second = TranscriptWriter(home, STARTED, "en")
    assert meetings_in(home) == [second.file, writer.file]
    assert not second.close(3)
    assert meetings_in(home) == [writer.file]


def test_a_transcript_that_was_cut_short_lasts_to_its_last_line(home):
    assert MeetingFile(write_meeting(home, LAUNCH.replace(" (00:31:10)", ""))).length_seconds() == 21 * 60


@given(st.integers(0, 400_000), st.text("aé王 :[]*1", min_size=1).map(str.strip))
def test_a_line_is_read_as_it_was_written(seconds, text):
    line = TranscriptLine(seconds, "Speaker 2", text)
    assert parse_line(str(line)) == line
