import re

import pytest

from assistant.speech.engines.chinese import in_usual_script
from assistant.speech.engines.guards import is_doubled, is_looping, is_noise, repeats_prompt, spoken_part
from assistant.speech.engines.whisper import WhisperReading
from assistant.speech.recogniser import TimedPhrase, TimedWord, text_of
from assistant.speech.vocabulary import with_vocabulary


def reading(text, log_probability=-0.2, no_speech=0.01):
    return WhisperReading([TimedPhrase(0, 1, text)], log_probability, no_speech, overran=False)


@pytest.mark.parametrize("text", ["the " * 9, "Set a timer. " * 4, "你好" * 6, "I like that account of it. " * 3])
def test_a_loop_is_recognised(text):
    assert is_looping(reading(text))


@pytest.mark.parametrize(
    "text", ["No, no, no, no!", "Thank you, thank you, thank you.", "谢谢谢谢", "Call 555 555 5555"]
)
def test_people_may_repeat_themselves(text):
    assert not is_looping(reading(text))


@pytest.mark.parametrize(
    "text", ["[Music]", "(dog barks)", "♪♪", "Subtitles by the Amara.org community", "字幕由某某提供"]
)
def test_captions_are_not_speech(text):
    assert spoken_part(text, reading(text)) == ""


def test_a_command_written_twice_is_noticed():
    assert is_doubled("Turn off the lights. Turn off the lights.")
    assert not any(map(is_doubled, ("Stop it, stop it.", "Turn off the lights. Turn off the fan.", "")))


def test_a_sign_off_goes_only_where_it_is_doubted():
    text = "Thanks for watching!"
    assert spoken_part(text, reading(text)) == text
    assert spoken_part(text, reading(text, no_speech=0.7)) == ""


def test_doubt_rejects_a_short_sound_before_a_long_one():
    unsure, chances = reading("Choo!", -1.0, 0.3), {"ja": 0.35, "en": 0.25}
    assert is_noise(unsure, chances, voiced_seconds=0.4)
    assert not is_noise(unsure, chances, voiced_seconds=4)
    assert not is_noise(reading("Next.", -0.4, 0.2), chances, voiced_seconds=0.4)


def test_a_copy_of_the_prompt_counts_only_where_there_surely_was_speech():
    prompt = "Set a timer. Pause, resume, stop."
    assert repeats_prompt(reading("Set a timer.", no_speech=0.4), prompt)
    assert not repeats_prompt(reading("Set a timer.", no_speech=0.05), prompt)
    assert not repeats_prompt(reading("Set a time.", no_speech=0.4), prompt)


def test_chinese_is_simplified_and_japanese_is_left_alone():
    assert in_usual_script("打開 Chrome, 設定計時器,好嗎?", "zh") == "打开 Chrome, 设定计时器，好吗？"
    assert in_usual_script("時間を設定", "ja") == "時間を設定"


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("Restart kuber netties now.", "Restart Kubernetes now."),
        ("Ask Siobhan about git hub.", "Ask Siobhan about GitHub."),
        ("打开kubernetis吧", "打开Kubernetes吧"),
        ("a kubernetes cluster", "a Kubernetes cluster"),
        ("I will strip the wire", "I will strip the wire"),
        ("two githubs", "two githubs"),
        ("(kubernetis's pods)", "(Kubernetes's pods)"),
        ("git, hub", "git, hub"),
    ],
)
def test_vocabulary_respells_near_misses_only(heard, written):
    vocabulary = ("Kubernetes", "GitHub", "Will", "Stripe", "张伟")
    words = [TimedWord(0, 1, text) for text in re.findall(r" ?[!-~]+|.", heard)]

    def supports(respelling):
        return words[respelling.first].text not in (" will", " strip")

    assert text_of(with_vocabulary(words, vocabulary, 80, supports)) == written
