import json
from dataclasses import replace

import pytest
import srt

import assistant
from assistant.errors import AssistantError
from assistant.speech.transcription import job
from support.rigs import recording
from support.voices import DIALOGUE, dialogue


@pytest.fixture
def talk(tmp_path):
    return recording(tmp_path / "talk.wav", *dialogue(0.15))


def turns(transcript):
    return [(paragraph[:9], paragraph.split()[2]) for paragraph in transcript.text.split("\n\n")]


TURNS = [("Speaker 1", "Good"), ("Speaker 2", "We"), ("Speaker 1", "That"), ("Speaker 2", "I")]


def test_every_format_names_the_speakers(talk):
    transcript = assistant.transcribe(talk, speakers=True)

    assert turns(transcript) == TURNS
    speakers = [segment.speaker for segment in transcript.segments]
    assert [each["speaker"] for each in json.loads(transcript.render("json"))["segments"]] == speakers
    assert [cue.content.partition(":")[0] for cue in srt.parse(transcript.render("srt"))] == speakers
    assert "\n<v Speaker 2>We have moved" in transcript.render("vtt")
    assert transcript.render("txt", timestamps=True).startswith("[00:00:00] Speaker 1: Good morning")


def test_one_speaker_stays_one_and_no_word_changes(tmp_path):
    path = recording(tmp_path / "alone.wav", *(part for _, text in DIALOGUE for part in (text, 0.4)))

    labelled, plain = assistant.transcribe(path, speakers=True), assistant.transcribe(path)

    assert {segment.speaker for segment in labelled.segments} == {"Speaker 1"}
    assert [segment.text for segment in labelled.segments] == [segment.text for segment in plain.segments]
    assert "speaker" not in json.loads(plain.render("json"))["segments"][0]


def test_the_flag_takes_a_number_or_is_followed_by_the_recording(cli, talk):
    assert "\n\nSpeaker 2: We" in cli("transcribe", "--speakers", talk).stdout
    as_one = cli("transcribe", talk, "--speakers", "1").stdout
    assert as_one.startswith("Speaker 1: ") and "Speaker 2" not in as_one
    assert "from 1 to 32" in cli("transcribe", "--speakers", "0", talk).stderr


def test_whisper_is_labelled_too_and_a_resumed_job_knows_the_earlier_voices(talk, settings, home):
    transcriber = job.Transcriber(replace(settings, transcribe_model="base"), lambda *_: None)
    job.Job(transcriber, talk).transcript()
    (checkpoint,) = (home / "unfinished").iterdir()
    before = checkpoint.read_bytes()

    assert turns(job.Job(transcriber, talk, True).transcript()) == TURNS
    assert checkpoint.read_bytes() == before


def test_silence_has_no_speakers(tmp_path):
    assert assistant.transcribe(recording(tmp_path / "quiet.wav", 2), speakers=2).segments == []
    with pytest.raises(AssistantError, match="from 1 to 32"):
        assistant.transcribe(tmp_path / "quiet.wav", speakers=33)
