import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assistant.errors import AssistantError
from assistant.memory.facts import Memory, Profile
from assistant.memory.transfer import import_text
from assistant.store.database import Database
from assistant.store.journal import undo_last
from assistant.threads import no_progress
from support.search import forget

FACTS = [
    "the spare key is with the neighbour",
    "Anna's birthday is on 3 May",
    "the car insurance renews on 1 February",
    "my sister lives in Lisbon",
    "I'm allergic to penicillin",
    "妈妈的生日是八月十五号",
    "公司的 VPN 账号是 lwang02",
    "吉他借给小刘了",
    "王老师的办公室在三楼",
]


def texts(facts):
    return [fact.text for fact in facts]


def import_lines(database, lines):
    return import_text(database, "test", "\n".join(json.dumps({"text": line}) for line in lines), no_progress)


@pytest.fixture
def filled(memory, database):
    import_lines(database, FACTS)
    return memory


@pytest.mark.parametrize(
    ("question", "answer"),
    [("who has my spare key?", 0), ("备用钥匙在谁那里？", 0), ("do I have any allergies", 4), ("Anna 的生日是哪天", 1),
     ("when is my mother's birthday?", 5), ("VPN 账号", 6), ("生日 妈妈", 5), ("吉他", 7), ("who has my guitar?", 7)],
)  # fmt: skip
def test_a_question_finds_its_fact_alone(filled, question, answer):
    assert texts(filled.relevant(question)) == [FACTS[answer]]


@pytest.mark.parametrize(
    "question",
    ["when is Carl's birthday?", "when is my birthday", "where do I live?", "when does the home insurance renew?",
     "where does my brother live", "what is the capital of France?", "爸爸的生日是哪天",
     "李老师的办公室在哪", "我的眼镜在哪", "?"],
)  # fmt: skip
def test_the_nearest_row_is_no_answer(filled, question):
    assert filled.relevant(question) == []


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("the guest wifi is called Heron", "what's the guest wifi password?"),
        ("房租每月五号交", "房租多少钱"),
        ("Marcus lives on Elm Street", "where does Marcus work?"),
        ("Marcus owes me ten pounds", "how much do I owe Marcus?"),
        ("I borrowed a ladder from Ivy", "what did Ivy borrow from me?"),
        ("Ivy's daughter is called Poppy", "how old is Ivy's daughter?"),
        ("my glasses prescription is minus 2.5", "where are my glasses?"),
        ("小陈欠我五百块", "我欠小陈多少钱"),
        ("小陈的老家在成都", "小陈在哪里工作"),
        ("下周三要交 Q3 report", "Q4 report 什么时候交"),
        ("小李喜欢喝乌龙茶", "how do I take my tea?"),
        ("I take my coffee black with no sugar", "how do I take my tea?"),
    ],
)
def test_a_fact_beside_the_point_is_no_answer(memory, fact, question):
    memory.add(fact)
    assert memory.relevant(question) == []


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("the gate code is 5520", "how do I open the gate?"),
        ("Marcus owes me ten pounds", "who owes me money?"),
        ("I owe Marcus a beer", "how much do I owe Marcus?"),
        ("Anna has my passport", "where is my passport?"),
        ("I stopped smoking in 2019", "when did I quit smoking?"),
        ("物业电话是 010-6555 0199", "怎么联系物业"),
    ],
)
def test_a_fact_in_other_words_is_an_answer(memory, fact, question):
    memory.add(fact)
    assert texts(memory.relevant(question)) == [fact]


def test_a_question_about_time_prefers_a_turn_that_tells_one(no_models, memory, database):
    told = ["Al: We sold the boat last week.", "Al: We sold the boat, and I miss it."]
    import_lines(database, [told[0], *(f"Bo: {said}" for said in TALK), told[1], "Bo: Oh!"])
    assert texts(memory.search("When did Al sell the boat?", 1)) == told[:1]
    assert texts(memory.search("Did Al sell the boat?", 1)) == told[1:]


def test_without_models_words_still_work(no_models, memory):
    for fact in FACTS:
        memory.add(fact)
    assert texts(memory.relevant("who has my spare keys?")) == [FACTS[0]]
    assert texts(memory.relevant("when is the car insurance due")) == [FACTS[2]]
    assert texts(memory.search("生日")) == [FACTS[5]]
    assert memory.relevant("when does the home insurance renew?") == []
    assert "Cannot download" in memory.index.embed_pending()


def test_an_empty_memory_loads_no_index(memory):
    memory.warm()
    assert (memory.search("key"), memory.relevant("key"), memory.profile()) == ([], [], Profile())
    assert "index" not in vars(memory)


@pytest.mark.parametrize(
    "query", ['"spare', "spare*", "NEAR(spare key)", "spare NOT key", "terms:spare", "^spare -(key"]
)
def test_query_syntax_stays_text(no_models, filled, query):
    assert texts(filled.search(query, 1)) == [FACTS[0]]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(text=st.text(st.characters(), min_size=1).filter(str.strip))
def test_any_text_can_be_stored_and_asked_for(no_models, memory, text):
    fact = memory.add(text).fact
    assert memory.add(text).known
    assert set(memory.relevant(text, 500)) <= set(memory.search(text, 500))
    assert memory.get(fact.id) == fact


def test_superseding_hides_the_old_fact_until_it_is_restored(memory):
    old = memory.add("the spare key is with the neighbour").fact
    assert memory.search("spare key") == [old]
    added = memory.add("the spare key is under the mat")
    assert (added.replaced, memory.search("spare key")) == (old, [added.fact])
    memory.restore(old.id)
    assert set(memory.search("spare key")) == {old, added.fact}
    assert memory.add("the spare key is in the shed").replaced is None


def test_undo_takes_back_a_fact_and_its_superseding(memory, database):
    old = memory.add("I live in Leeds").fact
    memory.add("I moved to York")
    assert memory.add("i moved to York.").known
    assert "York" in undo_last(database)
    assert (memory.recent(superseded=True), memory.search("York, where I live")) == ([old], [old])


def test_an_edit_keeps_the_old_wording_as_a_version(memory):
    old = memory.add("bins go out on Tusday").fact
    new = memory.edit(old.id, "bins go out on Tuesday").fact
    assert memory.recent() == [new]
    assert texts(memory.with_versions([new.id])) == [new.text, old.text]


@pytest.mark.parametrize(
    ("facts", "profile"),
    [
        (["I live in Leeds with my wife", "I prefer Fahrenheit", "I live in a flat"], Profile("Leeds", "imperial")),
        (["我住在北京", "我搬到上海了", "我习惯用摄氏度"], Profile("上海", "metric")),
        (["The user lives in Oslo.", "my sister lives in Rome"], Profile("Oslo")),
        (["I live in Leeds", "I no longer live in Leeds"], Profile()),
    ],
)
def test_the_profile_follows_the_newest_facts(memory, facts, profile):
    for fact in facts:
        memory.add(fact)
    assert memory.profile() == profile


def test_a_warm_index_sees_what_another_process_writes(no_models, filled, database):
    assert filled.search("tortoise") == []
    other = Memory(Database(database.path))
    fact = other.add("the tortoise sleeps in the shed").fact
    assert filled.search("tortoise") == [fact]
    forget(Database(database.path), [fact.id])
    assert filled.search("tortoise") == []


TALK = ["Hi! What is your cat called?", "Saffron, I think.", "Nice! I cycle.", "Do you?", "Yes!", "Ok.", "Bye.", "Bye."]


@pytest.mark.parametrize(
    "form",
    ["{}: {}", "[8 May 2023] {}: {}", "(D1:3) {}: {}", "D1:3 {}: {}", "1:56 pm on 8 May, 2023 - {}: {}", "**{}:** {}",
     "2023-05-08: {}: {}", "[D1:3] [8 May] {}: {}", "{} (8 May): {}", '{} said, "{}"', "5月8日 {}：{}"],
)  # fmt: skip
def test_an_answer_is_found_by_the_question_before_it(no_models, memory, database, form):
    lines = [form.format(["Al", "Bo"][place % 2], said) for place, said in enumerate(TALK)]
    import_lines(database, lines)
    assert texts(memory.search("What is Bo's cat called?", 1)) == [lines[1]]


def test_talk_without_names_is_a_conversation_too(no_models, memory, database):
    assert import_lines(database, TALK).added == len(TALK)
    assert TALK[1] in texts(memory.search("what is the cat called?", 2))


def test_who_speaks_follows_from_whom_they_greet(memory, database):
    import_lines(database, ["Hi Bo! Are you well?", *TALK[1:], "Hey Al!", "Hi Bo! And you?", "Fine, Al."])
    assert [fact.speaker for fact in memory.recent()[::-1]] == ["Al", "Bo"] * 4 + ["Bo", "Al", "Bo"]


def test_a_name_said_later_mends_the_speakers_back_to_the_greeting(memory, database):
    first = ["Hi Bo! Are you well?", "Hey Al! And you?", "Fine, Bo. Take care!"]
    import_lines(database, [*first, "I got a cat!", "Did you?", "Yes.", "Lovely, Al."])
    assert [fact.speaker for fact in memory.recent()[::-1]] == ["Al", "Bo", "Al", "Al", "Bo", "Al", "Bo"]


def test_a_turn_is_found_by_its_speaker_and_date_fields(no_models, memory, database):
    turns = [("Al", "2024-05-08"), ("Bo", "2024-05-08"), ("Al", "9 June 2024"), ("Bo", "9 June 2024")]
    records = [{"text": "We went hiking.", "speaker": name, "date": day} for name, day in turns]
    import_text(database, "test", json.dumps(records), no_progress)
    assert [fact.id for fact in memory.search("Where did Al go in May 2024?", 1)] == [1]


@pytest.mark.parametrize("label", ["", "Note: ", "{}: "])
def test_unrelated_facts_lend_each_other_nothing(no_models, memory, database, label):
    facts = ["the boiler is new", "the cat is called Saffron", "bins go out on Tuesday", "tyres are in the shed"]
    lines = [label.format(["Home", "Misc"][place % 2]) + fact for place, fact in enumerate(facts)]
    import_lines(database, lines)
    assert texts(memory.search("what is the cat called")) == [lines[1]]


@pytest.mark.parametrize("text", [" ", "x" * 20_001])
def test_empty_and_endless_text_is_refused(memory, text):
    with pytest.raises(AssistantError):
        memory.add(text)
