import re
from dataclasses import replace

import pytest

from assistant.commands.parser import Parser
from assistant.errors import AssistantError
from assistant.tools.builtin.general import _EXAMPLES
from assistant.tools.definition import NothingFound
from support.everyday import Tools


def test_a_list_is_the_same_however_it_is_named(tools):
    assert tools.list_add(items=["milk", "eggs"]) == "Added milk and eggs to the shopping list."
    assert tools.list_add(list="my Grocery list", items=["Egg", "tea"]) == (
        "Added tea to the shopping list. Already on the shopping list: Egg."
    )
    assert tools.change(language="zh").list_show(list="购物清单") == "购物清单：milk、eggs、tea。"


def test_no_name_means_the_list_used_last(tools):
    tools.list_add(list="shopping", items=["milk"])
    tools.wait(1)
    tools.list_add(list="to-do", items=["dishes"])
    tools.list_add(items=["tax return"])
    assert tools.list_show(list="todo") == "The to-do list has dishes and tax return."
    assert len(tools.list_show().splitlines()) == 2


def test_a_longer_name_is_another_list(tools):
    tools.list_add(list="christmas shopping", items=["scarf"])
    tools.list_add(list="shopping", items=["milk"])
    assert tools.list_show(list="shopping") == "The shopping list has milk."


def test_removing_never_guesses(tools):
    tools.list_add(items=["oat milk", "soy milk", "pineapple", "tomatoes", "牛奶"])
    with pytest.raises(AssistantError, match=r"oat milk or soy milk"):
        tools.list_remove(items=["tomato", "milk"])
    for absent in ("apple", "goat milk", "奶牛"):
        with pytest.raises(NothingFound):
            tools.list_remove(items=[absent])
    with pytest.raises(AssistantError, match="Name an item"):
        tools.list_remove()
    result = tools.result("list_remove", items=["the tomato", "rice"])
    assert result.partial
    assert result.text == "Removed tomatoes from the shopping list. Not on the shopping list: rice."
    assert tools.list_remove(items=["3"]) == "Removed pineapple from the shopping list."


def test_undo_goes_back_a_change_at_a_time(tools):
    tools.list_add(items=["milk", "tea"])
    tools.list_remove(all=True)
    assert tools.list_show() == "The shopping list is empty."
    assert tools.undo() == "Undid this: Cleared the shopping list (2 items)."
    assert tools.list_show() == "The shopping list has milk and tea."
    tools.undo()
    with pytest.raises(NothingFound, match="no lists"):
        tools.list_show()
    with pytest.raises(NothingFound, match="nothing to undo"):
        tools.undo()


@pytest.mark.parametrize(
    ("query", "found"),
    [("车位", "我的车位在地下二层"), ("车", "我的车位在地下二层"), ("meters", "The meter reads 4821"),
     ("cafe", "Café opens at nine"), ('meter" OR * NEAR(', "The meter reads 4821")],
)  # fmt: skip
def test_notes_are_found_by_their_words(tools, query, found):
    for text in ("我的车位在地下二层", "The meter reads 4821", "Café opens at nine"):
        tools.note_add(text=text)
    assert tools.note_search(query=query) == f"2030-03-04: {found}"


def test_a_deleted_note_comes_back_with_undo(tools):
    tools.note_add(text="gate code 1234")
    tools.note_add(text="door code 9876")
    with pytest.raises(AssistantError, match="Which one"):
        tools.note_remove(query="code")
    with pytest.raises(NothingFound):
        tools.note_remove(query="garage code")
    tools.note_remove(query="gate code")
    assert tools.note_search() == "2030-03-04: door code 9876"
    tools.undo()
    assert "1234" in tools.note_search(query="gate")


def test_help_offers_only_what_is_enabled(tools, settings, database):
    assert "Weather" in tools.help()
    assert "Weather" not in Tools(replace(settings, disabled_tools=("weather",)), database).help()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_example_in_the_help_is_understood(tools, settings, language):
    parser = Parser(settings, tools.context.registry)
    examples = {
        re.split("[:：]", line)[1].strip(): line for line in tools.change(language=language).help().splitlines()[1:]
    }
    for sentence, line in examples.items():
        (call,) = parser.parse(sentence, tools.now)
        assert line in _EXAMPLES[call.tool]
