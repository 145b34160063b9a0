from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.errors import AssistantError
from assistant.feedback.narrator import Reply
from assistant.speech.voice import MAX_SPOKEN_CHARACTERS, load_voice, sentences


@pytest.mark.parametrize(
    ("markdown", "spoken"),
    [
        ("# Plan\n\n- **Buy** _milk_\n- Run `make`", ["Plan", "Buy milk", "Run make"]),
        ("Try:\n```sh\nrm -r x\n```\nThen wait.", ["Try:", "Then wait."]),
        ("See [the guide](https://example.org/a) [1]. Or https://example.org/b.", ["See the guide .", "Or ."]),
        ("| City | Rain |\n|---|---|\n| Oslo | 4 mm |", ["City", "Rain", "Oslo", "4 mm"]),
        ("Dr. Lee comes at 3 p.m. today. It costs 2.50!", ["Dr. Lee comes at 3 p.m. today.", "It costs 2.50!"]),
        ("今天晴。明天**下雨**！", ["今天晴。", "明天下雨！"]),
        ("3 * 4*2 ** 1 = 24", ["3 * 4*2 ** 1 = 24"]),
        ("42.", ["42."]),
        ("--- \n\n 🙂", []),
    ],
)
def test_markdown_is_not_read_aloud(markdown, spoken):
    assert sentences(markdown) == spoken


def test_the_first_sentence_is_ready_before_the_rest():
    reply = Reply()
    assert reply.extend("It is **sun") == []
    assert reply.extend("ny** today. Tomor") == ["It is sunny today."]
    assert reply.finish("It is **sunny** today. Tomorrow it rains.") == ["Tomorrow it rains."]


def test_an_answer_that_replaces_its_pieces_is_read():
    reply = Reply()
    assert reply.extend("Let me look. ") == ["Let me look."]
    assert reply.finish("The search failed.") == ["The search failed."]


@given(st.lists(st.integers(0, 200)))
def test_however_it_is_streamed_each_sentence_is_read_once(cuts):
    text = "**Yes. It is** 3.5 km.\n\n1. Turn `left` here.\n2. 然后右转。到了！\n\n"
    text += "```\ncode. more\n```\nSee [it](http://a.b/c). Bye"
    reply, edges = Reply(), [0, *sorted(cuts), len(text)]
    read = [sentence for start, end in pairwise(edges) for sentence in reply.extend(text[start:end])]
    assert read + reply.finish(text) == sentences(text)


@given(st.text(st.sampled_from("ab .。*_`[]()|#>-\n\0\ud800") | st.characters(), min_size=1), st.integers(1, 3000))
def test_any_text_gives_a_bounded_amount_of_short_sentences(text, repeats):
    spoken = sentences(text * repeats)
    assert all(0 < len(sentence) <= 300 and "[[" not in sentence for sentence in spoken)
    assert sum(map(len, spoken)) <= MAX_SPOKEN_CHARACTERS


def test_a_wrong_voice_is_explained(tmp_path):
    with pytest.raises(AssistantError, match="Did you mean 'piper-en'"):
        load_voice("piper_en")
    (tmp_path / "empty.onnx").touch()
    with pytest.raises(AssistantError, match="must be a Piper"):
        load_voice(str(tmp_path / "empty.onnx"))
