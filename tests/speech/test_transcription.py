import io
import json
import os
import signal
import subprocess
import sys
from dataclasses import replace

import jiwer
import numpy as np
import pytest
import srt

import assistant
from assistant.errors import AssistantError
from assistant.speech.engines.whisper import Whisper
from assistant.speech.recogniser import TimedPhrase
from assistant.speech.transcription import job
from assistant.speech.transcription.checkpoints import Checkpoint
from assistant.speech.transcription.saving import save
from assistant.speech.transcription.segments import Segment
from assistant.text import words
from support.media import encoded, melody
from support.rigs import recording, spoken

SENTENCES = [
    "The train to the coast goes early in the morning.",
    "Please bring a warm coat and something to read.",
    "We will stop for lunch in a small town by the river.",
    "After that the road climbs slowly into the mountains.",
    "My brother has never seen snow before.",
    "He wants to take pictures of everything.",
    "The hotel is old but the rooms are clean and quiet.",
    "On the last day we will walk around the lake.",
]
SAID = " ".join(words(" ".join(SENTENCES)))


@pytest.fixture(autouse=True)
def quick_model(home, monkeypatch):
    monkeypatch.setenv("ASSISTANT_TRANSCRIBE_MODEL", "base")
    monkeypatch.setenv("ASSISTANT_THREADS", "1")


@pytest.fixture
def talk(tmp_path):
    return recording(tmp_path / "talk.wav", *(part for sentence in SENTENCES for part in (sentence, 0.4)))


@pytest.fixture
def memo(tmp_path):
    return recording(tmp_path / "memo.wav", 0.5, SENTENCES[0], 0.5)


def assert_whole(text):
    errors = jiwer.process_words(SAID, " ".join(words(text)))
    assert (errors.deletions, errors.insertions) == (0, 0), text
    assert errors.substitutions <= 2, text


def test_times_are_true_across_silence_and_music(tmp_path):
    gaps = [np.zeros(16_000 * 3), melody(8), np.zeros(16_000 * 40), np.zeros(16_000 * 2), np.zeros(16_000)]
    parts = [part for gap, sentence in zip(gaps, SENTENCES, strict=False) for part in (gap, spoken(sentence))]
    edges = np.cumsum([len(part) for part in parts]) / 16_000
    transcript = assistant.transcribe(str(recording(tmp_path / "gaps.wav", *parts)))
    assert [edge for each in transcript.segments for edge in (each.start, each.end)] == pytest.approx(edges, abs=0.4)
    assert [words(each.text)[-1] for each in transcript.segments] == [words(each)[-1] for each in SENTENCES[:5]]
    assert (transcript.language, transcript.duration_seconds) == ("en", pytest.approx(edges[-1]))


def test_no_word_is_lost_or_doubled_where_windows_meet(talk, monkeypatch):
    monkeypatch.setenv("ASSISTANT_THREADS", "2")
    assert_whole(assistant.transcribe(talk).text)


@pytest.mark.parametrize("fault", ["stops early", "loops"])
def test_a_window_that_goes_wrong_is_read_again(talk, monkeypatch, fault):
    decode, calls = Whisper.decode, []

    def faulty_at_first(self, *args, **options):
        calls.append(readings := decode(self, *args, **options))
        phrases = (
            [TimedPhrase(0, 2, " The train")] if fault == "stops early" else [TimedPhrase(0, 15, " The train" * 30)]
        )
        return [replace(readings[0], phrases=phrases), *readings[1:]] if len(calls) == 1 else readings

    monkeypatch.setattr(Whisper, "decode", faulty_at_first)
    assert_whole(assistant.transcribe(talk).text)


def test_silence_and_music_give_no_text(tmp_path):
    transcript = assistant.transcribe(io.BytesIO(recording(tmp_path / "tune.wav", 10, melody(20)).read_bytes()))
    assert (transcript.text, transcript.segments, transcript.language) == ("", [], "")


def test_an_interrupted_job_goes_on_from_where_it_was(talk, home, monkeypatch):
    monkeypatch.setattr(job, "_ROUND_SECONDS_PER_WORKER", 1)

    def interrupt(*_):
        if any(home.glob("unfinished/*")):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        assistant.transcribe(talk, progress=interrupt)
    (checkpoint,) = home.glob("unfinished/*")
    checkpoint.write_text(checkpoint.read_text().replace("train", "TRAIN") + '\n[12.5, 20, [[12.6, "torn')
    reports = []
    text = assistant.transcribe(talk, progress=lambda _, done, total: reports.append(done / total)).text
    assert "TRAIN" in text
    assert_whole(text)
    assert reports == sorted(reports) and reports[0] > 0.2 and reports[-1] == 1
    assert not checkpoint.exists()


def test_a_checkpoint_is_only_for_the_same_recording_and_choices(memo, home):
    segment = Segment(0, 1, "Hello", "en")
    for _ in range(2):
        Checkpoint(home, memo, "base").add([segment], 5)
    assert Checkpoint(home, memo, "base").load() == [segment]
    assert Checkpoint(home, memo, "small").load() == []
    assert Checkpoint(home, recording(memo, 1), "base").load() == []


def test_standard_input_becomes_subtitles():
    content = encoded(np.pad(spoken(SENTENCES[0]), 32_000)[None], 16_000, "mp4", "aac")
    command = [sys.executable, "-m", "assistant", "transcribe", "-", "--format", "srt"]
    (cue,) = srt.parse(subprocess.run(command, input=content, capture_output=True, check=True).stdout.decode())
    assert words(cue.content) == words(SENTENCES[0])
    assert cue.start.total_seconds() == pytest.approx(2, abs=0.3)


def test_a_bad_file_is_named_and_the_rest_of_a_folder_is_done(cli, tmp_path):
    (tmp_path / "in/sub").mkdir(parents=True)
    (tmp_path / "in/bad.mp3").write_text("no sound")
    (tmp_path / "in/notes.md").write_text("not a recording")
    recording(tmp_path / "in/sub/a.b.WAV", SENTENCES[0])
    for name in ("same.wav", "same.mp3"):
        recording(tmp_path / "in" / name, 0)
    result = cli("transcribe", "in", "--output-dir", "out", "--format", "json", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert "bad.mp3" in result.stderr and "notes" not in result.stderr and "Traceback" not in result.stderr
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"same.wav.json", "same.mp3.json", "sub"}
    assert words(json.loads((tmp_path / "out/sub/a.b.json").read_text())["text"]) == words(SENTENCES[0])


def test_a_different_file_is_replaced_only_on_request(cli, tmp_path):
    recording(tmp_path / "quiet.wav", 1)
    (tmp_path / "quiet.vtt").write_text("my corrections")
    command = ("transcribe", "quiet.wav", "--format", "vtt", "--output-dir", ".")
    for _ in range(2):
        assert "quiet (2).vtt" in cli(*command, cwd=tmp_path).stderr
    assert (tmp_path / "quiet.vtt").read_text() == "my corrections"
    cli(*command, "--overwrite", cwd=tmp_path)
    assert (tmp_path / "quiet.vtt").read_text() == "WEBVTT\n\n"


def test_nothing_lies_in_the_folder_while_the_work_goes_on(tmp_path):
    """So a job that is killed leaves nothing behind."""

    def pieces():
        yield "One."
        assert not any((tmp_path / "out").iterdir())

    assert save(pieces(), tmp_path / "out/talk.txt").read_text() == "One."
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["talk.txt"]


def test_sigterm_ends_it_cleanly(talk):
    command = [sys.executable, "-m", "assistant", "transcribe", "-", "--format", "vtt"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        # More than a pipe holds, so the command is reading by the time this returns.
        process.stdin.write(talk.read_bytes()[:400_000])
        process.stdin.flush()
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 130
        assert b"Traceback" not in process.stderr.read()


@pytest.mark.parametrize(("cores", "plan"), [(1, (1, 1)), (2, (2, 1)), (6, (3, 2)), (16, (4, 4))])
def test_more_cores_are_used_when_there_are_more(talk, settings, monkeypatch, cores, plan):
    def load(folder, device, *, threads, workers):
        raise AssistantError(f"{device} {(workers, threads)}")

    monkeypatch.setattr(job, "Whisper", load)
    with pytest.raises(AssistantError) as asked:
        assistant.transcribe(talk, settings=replace(settings, threads=cores))
    assert str(asked.value) == f"cpu {plan}"


def test_the_tool_takes_the_newest_recording_in_downloads(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    (downloads := tmp_path / "Downloads").mkdir()
    os.utime(recording(downloads / "old.wav", SENTENCES[1]), (0, 0))
    recording(downloads / "new.wav", SENTENCES[0])
    assert "new.txt" in cli("ask", "transcribe the last recording in Downloads").stdout
    assert words((downloads / "new.txt").read_text()) == words(SENTENCES[0])
