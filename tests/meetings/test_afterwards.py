import json

import pytest

from support.chat_server import call
from support.meetings import LAUNCH, write_meeting

NOTES = {
    "summary": "The launch moves.",
    "decisions": [{"text": "Launch on 1 April", "quote": "moved the launch date"}],
    "actions": [{"text": "Send the contract", "quote": "send the contract to the printers", "owner": "Me"}],
}


@pytest.fixture
def transcript(home):
    return write_meeting(home)


@pytest.fixture
async def with_model(start, chat, transcript):
    driver = await start(llm_url=chat.url, enabled_packs="writer")
    driver.assistant.documents.folders.add(transcript.parent)
    return driver


async def test_a_question_is_answered_with_the_speaker_and_the_time(start, transcript):
    user = await start()

    answer = await user.say("what did we say about the launch date?")
    assert "Speaker 2, at 00:12:03: “We have moved the launch date" in answer and "weekend" not in answer
    assert user.all("answer")[0].sources == [str(transcript)]
    assert "four thousand pounds" in await user.say("what did we say about the budget")
    assert "found nothing" in await user.say("what did we say about dinosaurs")
    assert "found nothing" in await user.say("what did speaker 1 say about the launch date")


async def test_what_no_meeting_holds_is_looked_for_in_past_conversations(start):
    user = await start()
    await user.say("add dinosaur stickers to my shopping list")
    assert "stickers" in await user.say("what did we say about dinosaurs")


async def test_it_is_searched_with_the_documents(start, transcript):
    user = await start()
    user.assistant.documents.folders.add(transcript.parent)
    assert "April" in await user.say("search my documents for the launch date")


async def test_a_speaker_is_renamed(start, transcript):
    user = await start()

    assert "Speaker 2 is now Priya" in await user.say("Speaker 2 is Priya")
    assert transcript.read_text() == LAUNCH.replace("Speaker 2", "Priya")
    assert "Priya, at 00:12:03" in await user.say("what did we say about the launch date?")
    assert "no such speaker" in await user.say("speaker five is Tom")
    user.assistant.run_tool("speaker_rename", {"speaker": "1", "name": "a: b"})
    assert "no colon" in await user.reply()
    user.assistant.run_tool("speaker_rename", {"speaker": "1", "name": "n" * 41})
    assert "40" in await user.reply() and "n" * 41 not in transcript.read_text()


async def test_in_chinese(start, home):
    path = write_meeting(
        home, "# 会议\n\n[00:01:05] 说话人 1: 发布日期改到四月一号了。\n\n[00:02:00] 我: 我来给印刷厂发合同。\n"
    )
    user = await start()

    await user.say("说话人1是小王")
    assert "小王: 发布" in path.read_text(encoding="utf-8")
    assert "小王（00:01:05）" in await user.say("我们会上关于发布日期说了什么")
    assert "提到要做的事：\n- 我（00:02:00）" in await user.say("总结一下上次会议")


async def test_a_summary_without_a_model_quotes(start, transcript):
    user = await start()

    summary = await user.say("summarise my last meeting")
    assert "lasted 31 minutes" in summary and "Me 40%" in summary
    actions, dates = summary.split("Other sentences")
    assert "“I will send the contract" in actions and "first of April" in dates
    assert "plants" not in summary and "Good morning" not in summary
    await user.say("add the actions to my to-do list")
    assert "send the contract" in await user.say("what is on my to-do list")


async def test_with_no_meeting_it_says_so(start):
    user = await start()
    assert "No meeting has been taken down" in await user.say("summarise my last meeting")
    assert "needs the microphone" in await user.say("take notes for this call")


async def test_a_model_writes_minutes_though_the_pack_is_off(start, chat, transcript, home):
    user = await start(llm_url=chat.url)
    chat.will(json.dumps(NOTES))

    assert "The launch moves." in await user.say("summarise my last meeting")
    assert "[00:12:03] Launch on 1 April" in next((home / "writing").iterdir()).read_text()
    await user.say("add the actions to my to-do list")
    assert "Send the contract (Me)" in await user.say("what is on my to-do list")
    assert len(chat.requests) == 1
    assert "meeting_minutes" not in [tool.name for tool in user.assistant.registry]


async def test_a_model_that_fails_leaves_the_quotations(start, chat, transcript):
    user = await start(llm_url=chat.url)
    chat.will(*["no"] * 5)
    summary = await user.say("summarise my last meeting")
    assert "I will send the contract" in summary and "wrote no minutes" in summary


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("docs_search", {"query": "What is the budget for the stand?"}),
        ("docs_read", {"source": "2026-03-02 10.00.md"}),
        ("meeting_search", {"topic": "budget"}),
        ("meeting_summary", {}),
        ("meeting_minutes", {"file": "{path}"}),
        ("history_search", {"query": "budget"}),
    ],
)
async def test_no_other_request_takes_a_transcript_to_a_model(with_model, chat, transcript, tool, args):
    assert "zebra" in await with_model.say("what did we say about the budget")
    assert "zebra" in await with_model.say("say that again")
    chat.will(call(tool, **{name: each.format(path=transcript) for name, each in args.items()}), *["Sorry."] * 3)

    await with_model.say("write me a poem about money")
    for approval in with_model.all("approval"):
        await with_model.assistant.approve(approval.id, True)
    await with_model.reply()

    assert with_model.results[0][0] == tool
    sent = json.dumps(chat.requests)
    assert len(chat.requests) > 1 and not any(word in sent for word in ("zebra", "printers", "for the stand?\\u201d"))


@pytest.mark.parametrize(
    "request_text", ["write a poem on the budget in our last meeting", "was Priya rude when she said it"]
)
async def test_a_request_about_a_meeting_does(with_model, chat, transcript, request_text):
    transcript.write_text(LAUNCH.replace("Speaker 2", "Priya"))
    chat.will(call("meeting_search", topic="budget"), *["It is in 2026-03-02 10.00.md."] * 3)
    await with_model.say(request_text)
    assert "zebra" in json.dumps(chat.requests)
