import asyncio
import threading
from datetime import timedelta

import pytest

from assistant.errors import AssistantError, TemporaryError
from assistant.tools.builtin.weather import weather
from assistant.tools.definition import NothingFound
from support.weather_server import WeatherServer


@pytest.fixture(autouse=True)
def server(tools, monkeypatch):
    # The stand-in shares a loaded machine with the test.
    monkeypatch.setattr("assistant.tools.builtin.open_meteo._TIMEOUT_SECONDS", 120)
    monkeypatch.setattr("assistant.tools.builtin.open_meteo._EXTRA_AIR_SECONDS", 120)
    with WeatherServer(tools.now.date()) as server:
        tools.configure(weather_url=server.url)
        yield server


def saved(tools, **args):
    return asyncio.run(weather.invoke(weather.fallback, tools.context, args))


def test_now_and_today(tools):
    assert tools.weather(cities=["paris"]) == (
        "Paris, France now: partly cloudy, 12°C, feels like 9°C, humidity 71%, wind 16 km/h, "
        "air quality good (US AQI 42).\n"
        "Today: light rain, 7 to 14°C, 80% chance of precipitation, UV index 3 (moderate)."
    )


@pytest.mark.parametrize(
    ("topic", "words"),
    [("rain", "light rain, 80% chance of precipitation, 2.5 mm in all"), ("humidity", "humidity 64%"),
     ("uv", "UV index 3 (moderate)"), ("wind", "wind up to 32 km/h"),
     ("air", "air quality unhealthy for sensitive groups (US AQI 120), PM2.5 44 µg/m³")],
)  # fmt: skip
def test_one_topic_on_later_days(tools, topic, words):
    answer = tools.weather(cities=["Oslo"], day="2030-03-05", days=2, topic=topic)
    assert answer == f"Oslo, Norway tomorrow: {words}.\nOn Wednesday 6 March: {words}."


def test_beijing_is_the_capital_and_not_the_village(tools):
    answer = tools.change(language="zh").weather(cities=["北京"], day="2030-03-05", topic="temperature")
    assert answer == "北京市（中国）明天：3到10°C。"


@pytest.mark.parametrize(
    ("language", "city", "answer"),
    [("zh", "东京", "东京（日本）明天：4到11°C。"), ("zh", "日本东京", "东京（东京都，日本）明天：4到11°C。"),
     ("zh", "广东深圳", "深圳（广东省，中国）明天：17到24°C。"),
     ("zh", "广东省深圳市", "深圳（广东省，中国）明天：17到24°C。"),
     ("en", "Albany New York", "Albany, New York, United States tomorrow: -3 to 4°C."),
     ("en", "albany, new york state", "Albany, New York, United States tomorrow: -3 to 4°C.")],
)  # fmt: skip
def test_places_as_people_name_them_and_the_source_beside_them(tools, language, city, answer):
    result = tools.change(language=language).result("weather", cities=[city], day="2030-03-05", topic="temperature")
    assert (result.text, result.sources) == (answer, ["https://open-meteo.com/"])


def test_a_town_in_another_region_is_not_taken(tools):
    with pytest.raises(NothingFound):
        tools.weather(cities=["Albany Oregon"])


def test_home_and_units_come_from_settings_else_memory(tools):
    with pytest.raises(AssistantError, match="remember that I live in"):
        tools.weather()
    tools.context.memory.add("I live in Oslo")
    tools.context.memory.add("I prefer Fahrenheit")
    assert "Oslo, Norway now: partly cloudy, 37°F" in tools.weather()
    assert "Paris, France now: partly cloudy, 12°C" in tools.configure(home_city="Paris", units="metric").weather()


def test_cities_are_fetched_at_once_and_compared(tools, server):
    both_asked = threading.Barrier(2, timeout=100)

    def meet(path, query, body):
        if path == "/v1/forecast":
            both_asked.wait()
        return 200, body

    server.tamper = meet
    assert tools.weather(cities=["Oslo", "Paris"]).endswith("Paris is 9°C warmer than Oslo.")


def test_cities_of_one_name_are_told_apart(tools):
    assert tools.weather(cities=["Paris", "Paris Texas"]).endswith("Paris Texas is 13°C warmer than Paris.")


def test_one_failed_city_leaves_the_others(tools):
    result = tools.result("weather", cities=["Oslo", "Atlantis"])
    assert result.partial
    assert "3°C" in result.text
    assert "no place called Atlantis" in result.text
    with pytest.raises(NothingFound):
        tools.weather(cities=["Atlantis"])


def test_missing_values_are_left_out(tools, server):
    sparse = {"current": {"temperature_2m": 4}, "daily": {"time": ["2030-03-04"], "uv_index_max": [None]}}
    replies = {"/v1/forecast": (200, sparse), "/v1/air-quality": (404, {})}
    server.tamper = lambda path, query, body: replies.get(path, (200, body))
    assert tools.weather(cities=["Oslo"]) == "Oslo, Norway now: 4°C."
    with pytest.raises(AssistantError, match="404"):
        tools.weather(cities=["Oslo"], topic="air")


@pytest.mark.parametrize("reply", [(503, {}), (200, b"<html>Sign in"), (200, {}), (200, {"current": [1], "daily": 3})])
def test_a_broken_reply_may_be_retried(tools, server, reply):
    server.tamper = lambda path, query, body: reply if path == "/v1/forecast" else (200, body)
    with pytest.raises(TemporaryError):
        tools.weather(cities=["Oslo"])


def test_offline_the_saved_forecast_is_dated_and_never_called_current(tools, server):
    tools.weather(cities=["Oslo"])
    server.__exit__()
    tools.wait(86_400)
    with pytest.raises(TemporaryError, match="Cannot reach"):
        tools.weather(cities=["Oslo"])
    answer = saved(tools, cities=["oslo"], topic="temperature").text
    assert answer == "Offline, so this is the forecast saved at 10:00 yesterday.\nOslo, Norway today: -2 to 5°C."
    with pytest.raises(TemporaryError):
        saved(tools, cities=["Paris"])


def test_today_is_the_citys_own(tools, server):
    server.today += timedelta(1)
    assert "Today: -2 to 5°C" in tools.weather(cities=["Oslo"], topic="temperature")


@pytest.mark.parametrize("day", ["2030-03-03", "2030-04-01"])
def test_a_day_beyond_the_forecast_is_refused(tools, day):
    with pytest.raises(AssistantError, match="16 days"):
        tools.weather(cities=["Oslo"], day=day)
