"""Spoken durations, times and dates. The spoken forms here are built independently of the phrase files."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given
from hypothesis import strategies as st

SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
SMALL += " seventeen eighteen nineteen"
TENS = {2: "twenty", 3: "thirty", 4: "forty", 5: "fifty"}
HAN_DIGITS = "零一二三四五六七八九"


def english(number):
    tens, ones = divmod(number, 10)
    return SMALL.split()[number] if number < 20 else TENS[tens] + f" {english(ones)}" * bool(ones)


def chinese(number):
    tens, ones = divmod(number, 10)
    return "两" if number == 2 else (HAN_DIGITS[tens] * (tens > 1) + "十") * bool(tens) + HAN_DIGITS[ones] * bool(ones)


def only_call(parser, now, text):
    (call,) = parser.parse(text, now)
    return call


@pytest.mark.parametrize(
    ("said", "seconds"),
    {
        "half an hour": 1800,
        "a half hour": 1800,
        "1/2 hour": 1800,
        "½ hour": 1800,
        "3 hours and a half": 12600,
        "three and a half hours": 12600,
        "1 1/2 hours": 5400,
        "an hour and a quarter": 4500,
        "an hour and half a minute": 3630,
        "three quarters of an hour": 2700,
        "a minute and a half": 90,
        "2.5 minutes": 150,
        "a couple of minutes": 120,
        "a hundred and twenty seconds": 120,
        "one minute thirty": 90,
        "1h 15m": 4500,
        "90s": 90,
    }.items(),
)
def test_english_durations(parser, now, said, seconds):
    assert only_call(parser, now, f"set a timer for {said}").args == {"seconds": seconds}


@pytest.mark.parametrize(
    ("said", "seconds"),
    {
        "半小时": 1800,
        "半个钟头": 1800,
        "三个半小时": 12600,
        "一小时半": 5400,
        "一刻钟": 900,
        "两分半": 150,
        "一小时零五分": 3900,
        "1.5小时": 5400,
        "一百二十秒": 120,
        "１０分钟": 600,
    }.items(),
)
def test_chinese_durations(parser, now, said, seconds):
    assert only_call(parser, now, f"计时{said}").args == {"seconds": seconds}


@pytest.mark.parametrize(
    ("said", "at"),
    {
        "at one PM": "03-10T13:00",
        "at 1 p.m.": "03-10T13:00",
        "at 12 am": "03-11T00:00",
        "at 12 pm": "03-10T12:00",
        "at midnight tonight": "03-11T00:00",
        "tonight at 1 am": "03-11T01:00",
        "at 9": "03-10T21:00",
        "at 09:00": "03-11T09:00",
        "at 17:45": "03-10T17:45",
        "at 3.30pm": "03-10T15:30",
        "at five oh five": "03-10T17:05",
        "at quarter to one": "03-10T12:45",
        "at ten past eleven": "03-10T11:10",
        "today at 8 am": "03-10T08:00",
        "on Wednesday at 9 am": "03-17T09:00",
        "next Friday at noon": "03-19T12:00",
        "on the twenty first of May at 8 in the evening": "05-21T20:00",
        "on 2027-04-02 at 14:00": "04-02T14:00",
        "on 25/12 at 9": "12-25T09:00",
        "in three days at 4": "03-13T16:00",
        "in 24 hours": "03-11T10:00",
    }.items(),
)
def test_english_times(parser, now, said, at):
    assert only_call(parser, now, f"remind me {said} to go").args == {"text": "go", "at": f"2027-{at}:00"}


@pytest.mark.parametrize(
    ("said", "at"),
    {
        "下午一点": "03-10T13:00",
        "中午一点": "03-10T13:00",
        "今晚十二点": "03-11T00:00",
        "明天凌晨两点零五分": "03-11T02:05",
        "差一刻三点": "03-10T14:45",
        "周五十点": "03-12T10:00",
        "下周三上午9:30": "03-17T09:30",
        "四月二号晚上八点": "04-02T20:00",
        "半小时后": "03-10T10:30",
    }.items(),
)
def test_chinese_times(parser, now, said, at):
    assert only_call(parser, now, f"{said}提醒我出门").args == {"text": "出门", "at": f"2027-{at}:00"}


@pytest.mark.parametrize(
    "text",
    [
        *(f"remind me to go {said}" for said in ("", "tomorrow", "tonight", "in 3 days", "every day", "next week")),
        *(f"set an alarm for {said}" for said in ("the morning", "25:00", "7:75", "February 30 at 9", "13 am")),
        *(f"{said}提醒我出门" for said in ("", "明天", "明天早上", "每天", "三天后", "二十五点")),
    ],
)
def test_no_time_is_invented(parser, now, text):
    assert not any("at" in call.args for call in parser.parse(text, now))


def test_elapsed_time_crosses_daylight_saving_and_clock_time_does_not(understand):
    eve = datetime(2027, 3, 14, 1, 30, tzinfo=ZoneInfo("America/New_York"))
    assert understand("remind me in an hour to go", now=eve) == "reminder_add at=03-14T03:30:00; text=go"
    assert understand("remind me at 7 am to go", now=eve) == "reminder_add at=03-14T07:00:00; text=go"


AMOUNTS = st.tuples(st.integers(0, 23), st.integers(0, 59), st.integers(0, 59)).filter(any)
NOWS = st.datetimes(datetime(2026, 1, 1), datetime(2036, 1, 1))


@given(AMOUNTS, st.sampled_from([str, english]), st.sampled_from([" ", " and ", ", "]))
def test_any_english_duration(parser, now, amounts, spell, joint):
    units = zip(amounts, ("hour", "minute", "second"), strict=True)
    said = joint.join(f"{spell(count)} {unit}{'s' * (count > 1)}" for count, unit in units if count)
    seconds = amounts[0] * 3600 + amounts[1] * 60 + amounts[2]
    assert only_call(parser, now, f"start a timer for {said}").args == {"seconds": seconds}


@given(AMOUNTS, st.sampled_from([str, chinese]), st.sampled_from(["小时 分钟 秒", "个小时 分 秒钟"]))
def test_any_chinese_duration(parser, now, amounts, spell, units):
    said = "".join(f"{spell(count)}{unit}" for count, unit in zip(amounts, units.split(), strict=True) if count)
    seconds = amounts[0] * 3600 + amounts[1] * 60 + amounts[2]
    assert only_call(parser, now, f"设置一个{said}的计时器").args == {"seconds": seconds}


def spoken_times(hour, minute):
    """Ways to say a time of tomorrow."""
    short, half = hour % 12 or 12, "am" if hour < 12 else "pm"
    minutes = f"{'oh ' * (minute < 10)}{english(minute)}" if minute else ""
    times = [f"{hour:02}:{minute:02}", f"{short}:{minute:02}{half}", f"{english(short)} {minutes} {half.upper()}"]
    times += [f"{english(minute)} minutes past {english(short)} {half}"] * bool(minute)
    period = "凌晨" if hour < 6 else "上午" if hour < 12 else "中午" if hour < 13 else "下午" if hour < 19 else "晚上"
    han_minutes = f"{'零' * (minute < 10)}{chinese(minute).replace('两', '二')}分" if minute else ""
    han_times = [f"{hour:02}:{minute:02}", f"{period}{chinese(short)}点{han_minutes}", f"{period}{short}点{minute}分"]
    return [f"remind me to go tomorrow at {each}" for each in times] + [f"明天{each}提醒我出门" for each in han_times]


@given(NOWS, st.integers(0, 23), st.integers(0, 59))
def test_any_time_of_day(parser, moment, hour, minute):
    expected = (moment + timedelta(days=1)).replace(hour=hour, minute=minute, second=0, microsecond=0)
    for text in spoken_times(hour, minute):
        assert only_call(parser, moment, text).args["at"] == expected.isoformat(), text


@given(NOWS, st.dates(date(2028, 1, 1), date(2028, 12, 31)))
def test_a_date_without_a_year_is_the_next_such_date(parser, moment, day):
    for text in (f"remind me on {day:%B} {day.day} at 3pm to go", f"{day.month}月{day.day}号下午三点提醒我出门"):
        at = datetime.fromisoformat(only_call(parser, moment, text).args["at"])
        yearly = f"FREQ=YEARLY;BYMONTH={day.month};BYMONTHDAY={day.day};BYHOUR=15;BYMINUTE=0;BYSECOND=0"
        assert at == rrulestr(yearly, dtstart=moment).after(moment), text


@given(NOWS, st.sets(st.integers(0, 6), min_size=1, max_size=4))
def test_a_weekly_reminder_starts_on_its_first_occurrence(parser, moment, weekdays):
    names = " and ".join(f"{date(2024, 1, 1 + day):%A}" for day in weekdays)
    han_names = "和".join(f"周{'一二三四五六日'[day]}" for day in weekdays)
    for text in (f"remind me every {names} at 8 am to go", f"每{han_names}早上八点提醒我出门"):
        args = only_call(parser, moment, text).args
        rule = rrulestr(args["repeat"], dtstart=moment.replace(hour=8, minute=0, second=0, microsecond=0))
        assert datetime.fromisoformat(args["at"]) == rule.after(moment)
        assert {each.weekday() for each in rule[:7]} == weekdays


def test_tomorrow_in_the_small_hours_is_the_coming_morning_for_an_alarm(understand):
    night = datetime(2027, 3, 10, 0, 30)
    assert understand("wake me tomorrow at 7", now=night) == "reminder_add at=03-10T07:00:00; text=alarm"
