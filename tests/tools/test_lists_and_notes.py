import random
import re
from dataclasses import replace

import pytest

from assistant.commands.parser import Parser
from assistant.errors import AssistantError
from assistant.locales import word_lists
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
        assert line == word_lists(language, "help")[call.tool]


TASKS = ["review PR 412", "write the design doc", "email Sarah and Tom about the launch", "修复登录的bug"]


@pytest.mark.parametrize(
    ("said", "index"),
    [("the design doc", 1), ("wrote the design doc", 1), ("the first one", 0), ("emailed Sarah", 2), ("2", 1),
     ("登录那个", 3), ("最后一个", 3), ("the PR thing", 0)],
)  # fmt: skip
def test_an_item_is_ticked_off_as_people_name_it(tools, said, index):
    tools.list_add(items=TASKS, list="to-do")
    assert tools.list_check(items=[said]) == f"Ticked off {TASKS[index]} on the to-do list."
    assert TASKS[index] not in tools.list_show()
    assert tools.list_show(done=True, day="2030-03-04") == f"Done today, on the to-do list: {TASKS[index]}."


def test_what_is_done_is_kept_by_its_day_and_can_be_opened_again(tools):
    tools.list_add(items=["a1", "b2", "c3"], list="to-do")
    tools.list_check(items=["b2"])
    tools.wait(86_400)
    assert tools.list_show(done=True, day="2030-03-05") == "Nothing was ticked off today."
    assert tools.list_check(items=["b2"]) == "Already ticked off: b2."
    assert tools.list_show(item="b2").startswith("Already ticked off")
    tools.list_check(items=["b2"], done=False)
    assert tools.list_show() == "The to-do list has a1, b2 and c3."
    tools.list_check(items=["all"])
    assert tools.list_remove(done=True) == "Removed a1, b2 and c3 from the to-do list."


def test_what_a_reminder_was_for_can_be_done_early(tools):
    tools.reminder_add(text="call the dentist", at="2030-03-05T14:00")
    tools.reminder_add(text="take the pills", at="2030-03-04T12:00", repeat="FREQ=DAILY")
    tools.list_check(items=["called the dentist"])
    for _ in range(2):
        tools.list_check(items=["took my pills"])
    assert tools.reminder_list() == "Reminder at 12:00 tomorrow (every day): take the pills"


def test_items_that_differ_in_a_symbol_are_two(tools):
    assert tools.list_add(items=["learn C++", "learn C#"]) == "Added learn C++ and learn C# to the shopping list."
    assert tools.list_remove(items=["learn C#"]) == "Removed learn C# from the shopping list."


def test_replacing_moving_renaming_and_keeping(tools):
    tools.list_add(items=["oat milk", "passport", "charger"])
    assert tools.list_edit(item="oat milk", to="soy milk") == "Replaced oat milk with soy milk on the shopping list."
    tools.list_edit(item="passport", to_list="packing")
    tools.list_edit(item="charger", to_list="packing", position="before:passport")
    tools.list_rename(to="trip", list="packing")
    assert tools.result("list_show").data == {"trip": ["charger", "passport"], "shopping": ["soy milk"]}
    with pytest.raises(NothingFound):
        tools.list_remove(all=True, keep=["tickets"])
    assert tools.list_remove(all=True, keep=["the passport"]) == "Removed charger from the trip list."


def test_that_is_the_item_that_was_moved(tools):
    tools.list_add(items=["tea", "rice", "milk"])
    tools.list_edit(item="milk", position="top")
    assert tools.list_check(items=["that"]) == "Ticked off milk on the shopping list."


def test_any_moves_give_the_order_that_a_plain_list_would_and_are_undone(tools):
    chance, line = random.Random(1), [f"item{number}" for number in range(4)]
    tools.list_add(items=line)
    before = []
    for number in range(4, 12):
        before.append(list(line))
        item, place = chance.choice(line), chance.randrange(len(line))
        line.remove(item)
        line.insert(place, item)
        tools.list_edit(item=item, position=str(place + 1))
        line.append(f"item{number}")
        tools.list_add(items=line[-1:])
        assert tools.result("list_show").data == {"shopping": line}
    for earlier in reversed(before):
        tools.undo(), tools.undo()
        assert tools.result("list_show").data == {"shopping": earlier}


def test_a_note_is_added_to_and_found_by_its_day(tools):
    tools.note_add(text="ask Priya about headcount")
    tools.wait(86_400)
    tools.note_add(text="cache bug")
    tools.note_append(text="and the contractor budget", query="Priya")
    assert "headcount" in tools.note_search(query="contractor", day="2030-03-04")
    assert tools.note_search(limit=1) == "2030-03-05: cache bug"
    tools.undo()
    with pytest.raises(NothingFound):
        tools.note_search(query="contractor")
