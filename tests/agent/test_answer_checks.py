import pytest

from assistant import Result, tool
from support.chat_server import call

TASK = "please sort out the usual business"


@pytest.mark.parametrize(
    "claim",
    [
        "I've set a timer for five minutes.",
        "Sure! Your reminder is set.",
        "Done.",
        "Timer started.",
        "The email has been sent to the office.",
        "OK, I’ll remind you at noon.",
        "I have successfully deleted the file.",
        "好的，已为您设置了闹钟。",
        "我已经把邮件发送出去了。",
        "提醒设置好了。",
    ],
)
async def test_an_action_that_never_ran_is_neither_streamed_nor_answered(chat, start, claim):
    chat.will(f"{claim} Enjoy.", f"{claim} Really.")
    driver = await start()
    assert "Nothing was done" in await driver.say(TASK)
    assert claim[-8:] not in "".join(each.text for each in driver.all("delta"))
    assert driver.outcome == "failed"


@pytest.mark.parametrize(
    "answer",
    [
        "Python was created in 1991. It was published under an open licence.",
        "The bridge has been closed since 1980.",
        "I can't send email, sorry.",
        "To set a timer, say how long.",
        "Put the usage in README.md.",
        "Set the oven to 200 degrees.",
        "长城已经有两千多年的历史。",
    ],
)
async def test_ordinary_answers_pass(chat, start, answer):
    chat.will(answer)
    assert await (await start()).say(TASK) == answer


async def test_one_success_does_not_cover_another_claim(chat, start):
    chat.will(call("timer_start", seconds=60), "I set the timer and sent the email.", "I set the timer.")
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
