import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.listening.barge_in import has_other_stop_word, interruption
from assistant.listening.sentences import is_stop, is_unfinished, spoken_length

WAKE_WORDS = ("assistant", "助手")

UNFINISHED = """
Remind me to | Remind me too. | Remind me tomorrow too. | Remind me 2. | Set a timer for. | Set a timer for, um
Set a timer 4. | Set a timer for five | Set a timer for twenty-five. | Add milk and | Add eggs to the
Put butter on | Turn on. | Turn off the | What time is it in? | What's the weather in | What is 15% of
What is 12 times | What is 5 + | Remember that | Remember that my sister's name is | Can you | Set | Wake me up at
What's | I want to | Set a timer... | Assistant. | Hey, assistant! | Assistant, add | 助手 | 帮我把 | 提醒我
明天早上八点提醒我 | 帮我设一个 | 把音量调到 | 三加 | 记住我的生日是 | 买牛奶和 | 设一个五分钟的 | 打开
查一下那个 | 十分钟后 | 定个闹钟，嗯 | Actually. | No, wait. | Sorry, I meant | 不对，我是说
"""
FINISHED = """
Turn it on. | Turn the sound back on | Is the oven on? | What is it for? | What is my alarm set to?
Where are you from? | What's going on? | Tell me what time it is | Do you know where my passport is?
Set a timer for five minutes. | Set an alarm for seven. | Add milk too. | What is 2 plus 2? | Undo that.
Forget that | Turn it up | Stop. | Yes | Go on | Assistant, what time is it? | Pause | Um. | 现在几点了
打开 Chrome | 下一个 | 是的 | 好 | 停 | 今天暖和 | 取消这个 | 提醒我明天买牛奶 | 把结果告诉我 | 三加五等于几
Tomorrow, actually. | No. | Sorry?
"""


def sentences(block):
    return [each.strip() for line in block.strip().splitlines() for each in line.split("|")]


@pytest.mark.parametrize("text", sentences(UNFINISHED))
def test_unfinished(text):
    assert is_unfinished(text, WAKE_WORDS)


@pytest.mark.parametrize("text", sentences(FINISHED))
def test_finished(text):
    assert not is_unfinished(text, WAKE_WORDS)


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("Next.", 4),
        ("Um, uh... hmm", 0),
        ("Uh, go!", 2),
        ("暂停。", 4),
        ("嗯，好", 2),
        ("♪ ...", 0),
        ("It's 5", 4),
        ("Ahem. Haha!", 0),
    ],
)
def test_length_counts_letters_without_fillers(text, length):
    assert spoken_length(text) == length


def test_stop_words_stand_alone():
    assert all(is_stop(text, WAKE_WORDS) for text in ("Stop!", "Assistant, stop.", "Um, stop it", "停", "助手，别说了"))
    assert not any(is_stop(text, WAKE_WORDS) for text in ("Stop the timer", "the bus stop", "Assistant"))


@pytest.mark.parametrize(
    ("heard", "said", "stops"),
    [
        ("and tomorrow stop will be", "Today is dry and tomorrow will be wet.", True),
        ("明天别说了下雨", "明天会下雨", True),
        ("tomorrow will be wet", "Tomorrow will be wet.", False),
        ("the timer is stop", "The timer is stopped.", False),
        ("just stop it", "The bus stop is near.", False),
        ("已暂停", "计时器已暂停", False),
    ],
)
def test_a_stop_word_counts_unless_the_assistant_said_it(heard, said, stops):
    assert has_other_stop_word(heard, said) == stops


@pytest.mark.parametrize(
    ("heard", "said", "passes"),
    [
        ("Assistant, what time is it?", "It is dry today.", "Assistant, what time is it?"),
        ("dry today. Hey assistant, pause", "It is dry today.", "Hey assistant, pause"),
        ("明天，助手，几点了", "明天会下雨", "助手，几点了"),
        (
            "Assistant, what is the weather in Paris?",
            "The weather in London is dry.",
            "Assistant, what is the weather in Paris?",
        ),
        (
            "Assistant, pause. It is dry today. Rain comes later.",
            "It is dry today. Rain comes later.",
            "Assistant, pause.",
        ),
        ("助手，几点了？明天会下雨。", "今天晴。明天会下雨。", "助手，几点了？"),
        ("Assistant, a timer. Ten minutes.", "It takes ten minutes.", "Assistant, a timer. Ten minutes."),
        ("Assistant, pause. Then dim the screen.", "It is dry today.", "Assistant, pause. Then dim the screen."),
        ("Snooze for five minutes.", "Your tea is ready.", "Snooze for five minutes."),
        ("十分钟后再提醒我", "该喝水了", "十分钟后再提醒我"),
        ("Set a timer for five minutes.", "It is dry today.", ""),
        ("My assistant will call.", "It is dry today.", ""),
        ("Assistant, yes.", "Forget: I like tea. Say 'Assistant, yes' to approve.", ""),
        ("Assistant, do it.", "To approve, say 'Assistant, yes'.", ""),
        ("Assistant programs are listed below", "Assistance programs are listed below.", ""),
        ("Snooze in an hour", "Reminder: snooze the alarm.", ""),
    ],
)
def test_what_gets_through_while_the_assistant_speaks(heard, said, passes):
    assert interruption(heard, said, WAKE_WORDS) == passes


@given(
    st.lists(st.sampled_from([*sentences(FINISHED), "Snooze.", "助手，好"]), min_size=1), st.integers(0), st.integers(0)
)
def test_no_stretch_of_its_own_words_gets_through(said, start, count):
    own = " ".join(said).split()
    heard = " ".join(own[start % len(own) :][: count + 1])
    assert not interruption(heard, " ".join(own), WAKE_WORDS)
    assert not has_other_stop_word(heard, " ".join(own))


@given(st.text() | st.lists(st.sampled_from(sentences(UNFINISHED + FINISHED))).map(" ".join))
def test_any_text_is_judged_and_a_filler_adds_no_length(text):
    assert spoken_length(f"{text} um") == spoken_length(text)
    assert not (is_stop(text, WAKE_WORDS) and is_unfinished(text, WAKE_WORDS))
