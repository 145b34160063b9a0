import pytest


@pytest.mark.parametrize(
    "said",
    ["Make this shorter", "make this a bit more formal", "Translate this into French", "translate this",
     "fix the grammar in the selected text", "把这段改短一点", "把这段翻译成英文"],
)  # fmt: skip
def test_the_whole_sentence_is_the_instruction_for_a_rewrite(parser, now, said):
    assert [(call.tool, call.args) for call in parser.parse(said, now)] == [
        ("selection_rewrite", {"instruction": said})
    ]


@pytest.mark.parametrize("said", ["Paste that again.", "type that again", "paste my last dictation", "再粘贴一次"])
def test_the_last_dictation_again(parser, now, said):
    assert [call.tool for call in parser.parse(said, now)] == ["dictation_repeat"]


@pytest.mark.parametrize("said", ["translate good morning into French", "make the timer two minutes shorter"])
def test_other_things_are_not_the_selection(parser, now, said):
    assert "selection_rewrite" not in [call.tool for call in parser.parse(said, now)]
