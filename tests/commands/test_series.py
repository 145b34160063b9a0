"""Several reminders or timers in one sentence, and sums that are told as a story, with values drawn at random."""

import random

import pytest

from assistant.tools.builtin.arithmetic import evaluate

TASKS = ["call the bank", "water the plants", "send the invoice", "feed the cat", "book the train"]
DISHES = ["pasta", "rice", "eggs", "salmon", "potatoes"]


@pytest.mark.parametrize("seed", range(15))
def test_each_reminder_of_a_series_keeps_its_own_time_and_text(parser, now, seed):
    draw = random.Random(seed)
    tasks = draw.sample(TASKS, draw.randint(2, 5))
    hours = sorted(draw.sample(range(8, 19), len(tasks)))
    *members, last = (f"at {hour % 12 or 12} to {task}" for hour, task in zip(hours, tasks, strict=True))
    calls = parser.parse(f"remind me on Friday {', '.join(members)} and {last}", now)
    assert [call.args for call in calls] == [
        {"text": task, "at": f"2027-03-12T{hour:02}:00:00"} for hour, task in zip(hours, tasks, strict=True)
    ]


@pytest.mark.parametrize("seed", range(10))
def test_each_timer_of_a_series_keeps_its_own_name_and_length(parser, now, seed):
    draw = random.Random(seed)
    minutes = {dish: draw.randint(2, 90) for dish in draw.sample(DISHES, draw.randint(2, 5))}
    calls = parser.parse("set timers: " + ", ".join(f"{dish} {count} minutes" for dish, count in minutes.items()), now)
    assert [call.args for call in calls] == [{"name": dish, "seconds": count * 60} for dish, count in minutes.items()]


@pytest.mark.parametrize("seed", range(10))
def test_every_number_of_a_story_is_worked_in(parser, now, seed):
    count, price, fee = random.Random(seed).sample(range(2, 60), 3)
    (call,) = parser.parse(f"{count} tickets at {price} each plus {fee} booking fee", now)
    assert evaluate(call.args["expression"]) == count * price + fee
