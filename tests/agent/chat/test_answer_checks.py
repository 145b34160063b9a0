import pytest

from assistant import Result, tool
from support.chat_server import call

TASK = "please sort out the usual business"


@pytest.mark.parametrize(
    "claim",
    [
        "I've set a timer for five minutes.",
        "Sure! Your reminder is set.",
        "Timer started.",
        "Milk is now on your shopping list.",
        "OK, I’ll remind you at noon.",
        "好的，已为您设置了闹钟。",
        "我已经把牛奶加到清单了。",
        "提醒设置好了。",
    ],
)
async def test_an_action_that_never_ran_is_neither_streamed_nor_answered(chat, start, claim):
    chat.will(f"{claim} Enjoy.", f"{claim} Really.")
    driver = await start()
    assert "Nothing was done" in await driver.say(TASK)
    assert claim[-8:] not in "".join(each.text for each in driver.all("delta"))
    assert driver.outcome == "done"


@pytest.mark.parametrize(
    "answer",
    [
        "Python was created in 1991. It was published under an open licence.",
        "The bridge has been closed since 1980.",
        "I can't send email, sorry.",
        "To set a timer, say how long.",
        "Put the usage in README.md.",
        "Set the oven to 200 degrees.",
        "Sorry, I made a mistake.",
        "I've made a list of five ideas.",
        "I stopped short of the full story; note that it is long.",
        "When the timer is set, the oven beeps.",
        "If your alarm is set too early, you will be tired.",
        "I have not set a timer, as you gave no time.",
        "She said, “I've set a timer.”",
        "Shall I set a reminder?",
        "I turned to the second volume of her memoirs.",
        "I've put together a shopping list for you: eggs, milk.",
        "I've created a list of reminders that you might want.",
        "Your alarm is set off by smoke or steam.",
        "I'll remind you that Paris is the capital.",
        "I started with the alarm example because it is simplest.",
        "我已经为你创建了一份清单：鸡蛋、牛奶。",
        "I've removed the third item from the list.",
        "A timer set for ten minutes is enough for soft eggs.",
        "闹钟已经有几百年的历史。",
        "长城已经有两千多年的历史。",
    ],
)
async def test_ordinary_answers_pass(chat, start, answer):
    chat.will(answer)
    assert await (await start()).say(TASK) == answer


@pytest.mark.parametrize(
    ("asked", "answer", "accepted"),
    [
        ("how does git commit work", "The file is added to the index. Then the command is run.", True),
        ("How do I know when pasta is cooked?", "Your pasta is finished when it bends.", True),
        ("write a short story in the first person", "I opened the door and I ran into the night.", True),
        ("tell me about saved games", "Saved games are snapshots.", True),
        ("how do I pin dependencies", "Run pip freeze (it writes pins.txt). See README.md for more.", True),
        ("把 I have sent the email 翻译成中文", "我已经发送了邮件。", True),
        ("write a short story in the first person", "I set the alarm and went to bed.", True),
        ("who handles my invoices", "I have set a timer.", False),
        ("how much leave do I get", "25 days (policy.docx).", False),
        ("年假为什么这么少", "根据合同.pdf，只有五天。", False),
    ],
)
async def test_what_counts_as_a_claim_depends_on_what_was_asked(chat, start, asked, answer, accepted):
    chat.will(answer, answer)
    assert (await (await start()).say(asked) == answer) == accepted


@pytest.mark.parametrize(
    ("step", "answer", "accepted"),
    [
        (call("clock"), "Done. I ran the numbers.", True),
        (call("clock"), "I saved a note.", False),
        (call("timer_start", seconds=60), "I've added milk to your shopping list.", False),
        (call("list_add", items=["eggs"]), "I added eggs to your list.", True),
        (call("list_add", items=["eggs"]), "I added eggs and saved a note with the recipe.", False),
        (call("list_show"), "Your shopping list has been cleared.", False),
    ],
)
async def test_a_step_covers_only_claims_of_its_own_kind(chat, start, step, answer, accepted):
    chat.will(step, answer, answer)
    assert (await (await start()).say(TASK) == answer) == accepted


@pytest.mark.parametrize(
    ("asked", "accepted"), [("thanks, you are great", True), ("could you set the same for Kim's dough?", False)]
)
async def test_an_earlier_action_may_be_recalled_but_serves_no_new_request(chat, start, asked, accepted):
    chat.will(call("timer_start", seconds=60), *["Your timer is running."] * 3)
    driver = await start()
    await driver.say(TASK)
    assert (await driver.say(asked) == "Your timer is running.") == accepted


async def test_a_change_that_worked_does_not_hide_another_that_failed(chat, start):
    past, future = ({"text": "pay", "at": f"{year}-01-01T10:00"} for year in (2001, 2100))
    chat.will(call("reminder_add", **past), call("reminder_add", **future), "I set both. That is a Friday.")
    driver = await start()
    answer = await driver.say(TASK)
    assert ("both" in answer, "That is a Friday." in answer, driver.outcome) == (False, True, "partial")
    assert "Not done (reminder_add)" in answer


async def test_one_corrected_call_makes_up_for_one_bad_call(chat, start):
    bad = [call("timer_start", secs=5), call("timer_start", secs=6)]
    chat.will(bad, call("timer_start", seconds=5), "Both are ticking away.")
    answer = await (await start()).say(TASK)
    assert "no argument 'secs'" in chat.requests[1]["messages"][-1]["content"]
    assert ("ticking" in answer, "Not done (timer_start)" in answer) == (False, True)


async def test_a_tool_that_does_not_exist_did_nothing(chat, start):
    chat.will(call("send_email", to="Kim"), "Off it goes!", call("clok"), call("clock"), "It is late.")
    driver = await start()
    assert await driver.say("email Kim the agenda") == "Not done (send_email): Unknown tool 'send_email'."
    assert (await driver.say(TASK), driver.outcome) == ("It is late.", "done")


async def test_a_nod_before_a_question_leaves_it_a_question(chat, start):
    chat.will("Sure. Which address?")
    driver = await start()
    await driver.say(TASK)
    assert driver.outcome == "question"


async def test_a_sum_is_no_invented_phone_number(chat, start):
    chat.will(call("calculate", expression="12000 - 3500"), "That leaves 8500.")
    assert await (await start()).say(TASK) == "That leaves 8500."


async def test_one_success_does_not_cover_another_claim(chat, start):
    chat.will(call("timer_start", seconds=60), "I set the timer and added tea to your list.", "I set the timer.")
    assert await (await start()).say(TASK) == "I set the timer."
    assert "No tool did this" in chat.requests[2]["messages"][-1]["content"]


async def test_a_model_told_of_its_false_claim_may_still_act(chat, start):
    chat.will("I've set the timer.", call("timer_start", seconds=60), "I've set the timer.")
    driver = await start()
    assert (await driver.say(TASK), driver.results) == ("I've set the timer.", [("timer_start", "success")])


async def test_after_a_failed_change_only_admissions_are_kept(chat, start):
    chat.will(call("timer_cancel", name="tea"), "It is out of the way. Sorry, I could not find a second one.")
    driver = await start()
    answer = await driver.say(TASK)
    assert answer.startswith("Sorry, I could not find a second one.\n\nNot done (timer_cancel)")
    assert [each.text for each in driver.all("delta")] == [answer]


@pytest.mark.parametrize(
    ("answer", "accepted"),
    [
        ("Leave is 25 days (handbook.pdf, page 3).", True),
        ("I could not find that in your documents.", True),
        ("According to the Handbook, leave is 25 days.", True),
        ("Leave is 25 days.", False),
        ("Leave is 25 days (contract.pdf).", False),
        ("Leave is 25 days (handbook.pdf, page 9).", False),
    ],
)
async def test_an_answer_from_documents_cites_what_was_read(chat, start, answer, accepted):
    @tool(effect="read")
    def docs_handbook():
        return Result("Staff have 25 days of leave.", sources=["/docs/handbook.pdf # page 3"])

    chat.will(call("docs_handbook"), answer, answer)
    driver = await start(docs_handbook)
    given = await driver.say(TASK)
    assert (given == answer) == accepted
    assert accepted or ("Staff have 25 days" in given and not driver.all("delta"))
    assert driver.all("answer")[0].sources == ([] if "not find" in answer else ["/docs/handbook.pdf # page 3"])


async def test_a_source_that_nothing_read_is_rejected(chat, start):
    chat.will(*["According to policy.docx, you may."] * 2)
    assert "policy.docx" not in await (await start()).say(TASK)
