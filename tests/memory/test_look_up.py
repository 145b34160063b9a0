"""Questions as the user asks them, with the real models."""

from dataclasses import replace

import pytest

from assistant.tools.definition import NothingFound
from support.everyday import Tools
from support.extending import talking

DAY_SECONDS = 86_400


@pytest.fixture
def tools(settings, database, documents):
    return Tools(settings, database).change(documents=documents)


def test_one_question_reaches_every_store(tools, folder):
    tools.remember(text="the spare key is under the mat")
    tools.note_add(text="the VPN gateway is vpn2.internal")
    tools.note_add(
        text="Boiler\n" + "It was a long and rather dull visit. " * 10 + "\nThe engineer's number is 555-0134."
    )
    tools.list_add(items=["pay the window cleaner 18 pounds"], list="chores")
    tools.event_add(title="design review", at="2030-03-06T14:00")
    (folder / "flat.md").write_text("# Bins\nGlass is collected on Thursdays.")
    answers = {
        "who has the spare key": "under the mat",
        "what's the VPN gateway": "vpn2.internal",
        "what is the boiler engineer's number": "555-0134",
        "how much do I pay the window cleaner": "18 pounds",
        "when is the design review": "14:00",
        "when is glass collected": "Thursdays",
    }
    for question, expected in answers.items():
        answer = tools.look_up(query=question)
        assert [each for each in answers.values() if each in answer] == [expected] and len(answer) < 200


def test_keywords_are_answered_like_the_question_that_they_stand_for(tools):
    tools.remember(text="the code for the bike lock is 4471")
    tools.remember(text="my passport expires in June 2031")
    tools.note_add(text="the wifi password is otter42")
    assert "4471" in tools.look_up(query="bike lock combination")
    assert "otter42" in tools.look_up(query="the wifi password, quickly")
    with pytest.raises(NothingFound):
        tools.look_up(query="passport number, quickly")


def test_a_store_whose_tool_is_off_is_not_searched(no_models, settings, database, documents):
    tools = Tools(replace(settings, disabled_tools=("note_search",)), database).change(documents=documents)
    tools.note_add(text="the VPN gateway is vpn2.internal")
    with pytest.raises(NothingFound):
        tools.look_up(query="VPN gateway")


def test_a_note_is_found_after_it_was_changed_or_brought_back(tools):
    for text in ("the meter reads 4821", "ask about the raise"):
        tools.note_add(text=text)
    tools.note_append(text="it is behind the shed", query="meter")
    assert "shed" in tools.look_up(query="where is the meter")
    tools.note_remove(query="meter")
    with pytest.raises(NothingFound):
        tools.look_up(query="what does the meter read")
    tools.undo()
    assert "4821" in tools.look_up(query="what does the meter read")


def test_the_answer_is_the_command_with_its_heading(tools, folder):
    (folder / "tool.md").write_text(
        "# Cache\nThe cache speeds up later builds, and is safe to share between projects.\n\n"
        "On macOS it is in ~/Library/Caches/tool.\n\nOn Linux it is in ~/.cache/tool.\n\n"
        "To empty it, run:\n\n    tool cache clean\n\nOld entries expire by themselves after ninety days."
    )
    source = f"{folder / 'tool.md'} # Cache"
    assert tools.look_up(query="how do I empty the cache") == f"To empty it, run:\ntool cache clean\nSource: {source}"
    found = tools.result("look_up", query="where is the cache on Linux")
    assert "~/.cache/tool" in found.text and "Library" not in found.text
    assert found.sources == [source] and "ninety days" in found.data[0]["text"]


@pytest.mark.parametrize("question", ["who's my doctor", "when is my birthday", "when is my sister's birthday"])
def test_a_lookalike_is_no_answer(tools, question):
    facts = ["my dentist is Dr. Ray", "our anniversary is on 22 June", "my wife is Ines", "Ines's birthday is 4 May"]
    for fact in facts:
        tools.remember(text=fact)
    with pytest.raises(NothingFound):
        tools.look_up(query=question)


@pytest.mark.parametrize(
    ("link", "fact", "question"),
    [
        ("my wife's name is Ines", "Ines's birthday is 4 May", "when is my wife's birthday"),
        ("Omar is my brother", "my brother works at the harbour", "where does Omar work"),
        ("our dog is called Biscuit", "Biscuit was born in 2021", "when was the dog born"),
        ("我老婆叫林悦", "林悦的生日是五月四号", "我太太的生日是哪天"),
    ],
)
def test_one_link_is_followed(tools, link, fact, question):
    for text in (link, fact, "Ben's birthday is 9 June"):
        tools.remember(text=text)
    assert [each["text"] for each in tools.result("look_up", query=question).data] == [fact]


@pytest.mark.parametrize(
    ("facts", "question", "follow_up", "unknown"),
    [
        (["the office printer is called Gutenberg", "the home printer is called Inky"],
         "what's the printer at the office called", "and at home?", "and at the gym?"),
        (["Anna's birthday is on 3 May", "Ben's birthday is on 9 June"],
         "when is Anna's birthday", "what about Ben's?", "and Carl's?"),
        (["公司的门牌号是 802", "家里的门牌号是 15"], "公司的门牌号是多少", "那家里呢？", "那学校呢？"),
    ],
)  # fmt: skip
async def test_a_follow_up_asks_again_about_something_else(facts, question, follow_up, unknown):
    async with talking() as talk:
        for fact in facts:
            await talk.run("remember", text=fact)
        for text, expected in {question: facts[:1], follow_up: facts[1:], unknown: []}.items():
            answer = (await talk.say(text)).text
            assert [fact for fact in facts if fact in answer] == expected


def test_tomorrow_is_a_date_later_on_and_news_again(tools):
    tools.remember(text="the dentist is tomorrow at 3")
    assert "tomorrow" in tools.recall(query="when is the dentist")
    tools.wait(21 * DAY_SECONDS)
    assert tools.recall(query="when is the dentist") == "You told me: the dentist is on Tuesday 5 March 2030 at 3"
    assert "Remembered" in tools.remember(text="the dentist is tomorrow at 3")


@pytest.mark.parametrize(
    ("old", "new", "question"),
    [("我喜欢香菜", "我讨厌香菜", "我喜欢香菜吗"), ("I love olives", "I hate olives", "do I love olives?")],
)
def test_facts_that_conflict_come_newest_first_with_their_dates(tools, old, new, question):
    tools.remember(text=old)
    tools.wait(DAY_SECONDS)
    tools.remember(text=new)
    tools.remember(text="I hate queues")
    lines = tools.look_up(query=question).splitlines()
    assert lines[1:] == [f"- {new} (Tuesday 5 March 2030)", f"- {old} (Monday 4 March 2030)"]


def test_a_reminder_can_go_by_a_remembered_date(tools):
    tools.remember(text="our anniversary is on the 22nd of June")
    assert "21 June" in tools.reminder_add(text="buy flowers", at="event:our anniversary", early_seconds=DAY_SECONDS)
    with pytest.raises(NothingFound):
        tools.reminder_add(text="buy a cake", at="event:my birthday", early_seconds=DAY_SECONDS)


@pytest.mark.parametrize(
    ("link", "fact", "question"),
    [
        ("Mirela is our new architect", "Mirela speaks Romanian", "which languages does our architect speak"),
        ("my piano teacher is Professor Holm", "Professor Holm lives in Derby", "where does my teacher live"),
        ("家里的兔子叫团团", "团团每天吃两根胡萝卜", "我家的兔子每天吃什么"),
    ],
)
def test_a_link_may_have_a_title_or_a_longer_role(tools, link, fact, question):
    for text in (link, fact):
        tools.remember(text=text)
    assert [each["text"] for each in tools.result("look_up", query=question).data] == [fact]


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("the course fee is due by January 15", "how much is the course fee"),
        ("the reunion is on 4 May", "where is the reunion"),
        ("the cat weighs 5 kilos", "how old is the cat"),
        ("张姐喜欢喝绿茶", "刘姐喜欢喝什么"),
        ("家里的兔子叫团团", "我家的兔子怕什么"),
    ],
)
def test_a_fact_with_another_kind_of_value_or_name_is_no_answer(tools, fact, question):
    tools.remember(text=fact)
    with pytest.raises(NothingFound):
        tools.look_up(query=question)


def test_a_question_in_other_words_finds_its_option(tools, folder):
    options = {
        "--bwlimit": "Restricts the bandwidth that a transfer may use, in kilobytes a second.",
        "--dry-run": "Lists the files that would be copied, and changes nothing.",
        "--exclude": "Skips the files whose names match a pattern.",
        "--checksum": "Compares the contents of files rather than their sizes and dates.",
    }
    (folder / "sync.md").write_text("\n\n".join(f"## {name}\n{text}" for name, text in options.items()))
    found = tools.result("look_up", query="The transfer is hogging my connection, can I limit its speed?")
    assert found.sources == [f"{folder / 'sync.md'} # --bwlimit"]
