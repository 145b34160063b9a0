"""The weather in one city or several, and the last saved forecast when the service is out of reach."""

import asyncio
import contextlib
import json
from dataclasses import asdict
from datetime import date, datetime, timedelta

from assistant import wording
from assistant.errors import AssistantError, CannotWrite, TemporaryError
from assistant.threads import in_thread
from assistant.tools.builtin.arguments import local_day, tidy
from assistant.tools.builtin.open_meteo import FORECAST_DAYS, SOURCE, Forecast, OpenMeteo, Readings
from assistant.tools.builtin.places import zones_of
from assistant.tools.builtin.weather_wording import Topic, WeatherWording
from assistant.tools.context import Context
from assistant.tools.definition import Result, tool

MAX_CITIES = 10

_DAY_SECONDS = 86_400
# An older reading says nothing about "now".
_CURRENT_SECONDS = 3 * 3600


def _saved_weather(
    context: Context,
    cities: list[str] = [],  # noqa: B006
    day: str = "",
    days: int = 1,
    topic: Topic = "general",
) -> Result:
    request = _WeatherQuery(context, cities, day, days, topic)
    unreachable = TemporaryError(context.reply("weather.nothing_saved"))
    return request.answer(dict.fromkeys(request.cities, unreachable), alone_if_saved=True)


# A city's name goes to the weather service, so in a follow-up it must be one that is known here.
@tool(effect="read", timeout_seconds=15, fallback=_saved_weather, follow_up_checks={"cities": zones_of})
async def weather(
    context: Context,
    cities: list[str] = [],  # noqa: B006
    day: str = "",
    days: int = 1,
    topic: Topic = "general",
) -> Result:
    """The weather now, or for `days` days from an ISO date. Several cities are compared; none means home."""
    request = await in_thread(_WeatherQuery, context, cities, day, days, topic)
    async with contextlib.aclosing(await in_thread(OpenMeteo, context)) as service:
        outcomes = await asyncio.gather(*(_fetch(context, service, city, topic) for city in request.cities))
    return await in_thread(request.answer, dict(zip(request.cities, outcomes, strict=True)))


async def _fetch(context: Context, service: OpenMeteo, city: str, topic: Topic) -> Forecast | AssistantError:
    try:
        saved = await in_thread(_load, context, city)
        # A place with no "region" was found by an earlier version, which may have taken a namesake.
        place = saved.place if saved and "region" in saved.place else await service.locate(city)
        forecast = await service.forecast(place, needs_air=topic == "air")
    except AssistantError as error:
        return error
    with contextlib.suppress(CannotWrite):
        await in_thread(_save, context, city, forecast)
    return forecast


class _WeatherQuery:
    """What was asked, checked; it words the answer from the forecasts."""

    def __init__(self, context: Context, cities: list[str], day: str, days: int, topic: Topic) -> None:
        self._context = context
        self._today = context.now().date()
        self._first_day = local_day(context, day) if day else self._today
        self._topic = topic
        self._days = min(max(days, 1), FORECAST_DAYS)
        settings, profile = context.settings, context.memory.profile()
        units = profile.units if settings.units == "auto" else settings.units
        self._wording = WeatherWording(context, topic, imperial=units == "imperial")
        named = {city.casefold(): city for city in (tidy(context, city) for city in cities) if city}
        self.cities = list(named.values()) or list(filter(None, [settings.home_city or profile.home_city]))
        self._check()

    def _check(self) -> None:
        if not self.cities:
            raise AssistantError(self._context.reply("weather.no_home"))
        if len(self.cities) > MAX_CITIES:
            raise AssistantError(self._context.reply("weather.too_many", limit=MAX_CITIES))
        if not 0 <= (self._first_day - self._today).days < FORECAST_DAYS:
            raise AssistantError(self._context.reply("weather.too_far", days=FORECAST_DAYS))

    def answer(self, outcomes: dict[str, Forecast | AssistantError], *, alone_if_saved: bool = False) -> Result:
        """Saved forecasts fill gaps beside live ones. They stand alone only once retrying has failed."""
        failures = {city: outcome for city, outcome in outcomes.items() if isinstance(outcome, AssistantError)}
        may_use_saved = alone_if_saved or len(failures) < len(outcomes)
        lines, compared = [], {}
        for city, outcome in outcomes.items():
            forecast = outcome if isinstance(outcome, Forecast) else may_use_saved and _load(self._context, city)
            if forecast and (described := self._describe(forecast, saved=city in failures)):
                lines += described
                if city not in failures and self._days == 1:
                    compared[wording.capitalised(city)] = self._readings_to_compare(forecast)
            elif city not in failures:
                failures[city] = AssistantError(self._context.reply("weather.no_forecast"))
        if not lines:
            raise max(failures.values(), key=lambda error: isinstance(error, TemporaryError))
        lines.append(self._wording.comparison(compared))
        if not alone_if_saved or len(outcomes) > 1:
            lines += [
                self._context.reply("weather.failure", city=city, problem=error) for city, error in failures.items()
            ]
        return Result("\n".join(filter(None, lines)), sources=[SOURCE], partial=bool(failures))

    def _describe(self, forecast: Forecast, *, saved: bool) -> list[str]:
        reply, now = self._context.reply, self._context.now()
        spans, current = [], ""
        is_current = self._first_day == self._today and now.timestamp() - forecast.fetched_at < _CURRENT_SECONDS
        if is_current and (current := self._wording.readings(forecast.now, daily=False)):
            spans.append((reply("weather.then" if saved else "weather.now"), current))
        for offset in range(self._days):
            # The details were just given for now.
            repeated = ("humidity", "wind", "aqi") if current and offset == 0 and self._topic == "general" else ()
            if text := self._wording.readings(self._on(forecast, offset), daily=True, leave_out=repeated):
                day = self._first_day + timedelta(offset)
                spans.append((wording.on_day(day, self._today, self._context.language), text))
        if not spans:
            return []
        name, *within = dict.fromkeys(filter(None, map(forecast.place.get, ("name", "region", "country"))))
        place = reply("weather.place", name=name, within=reply("weather.comma").join(within)) if within else name
        lines = [reply("weather.first_line", place=place, when=spans[0][0], readings=spans[0][1])]
        for when, text in spans[1:]:
            lines.append(reply("weather.line", when=when, capitalised_when=wording.capitalised(when), readings=text))
        if saved:
            when = wording.moment(datetime.fromtimestamp(forecast.fetched_at, now.tzinfo), now, self._context.language)
            lines.insert(0, reply("weather.saved", when=when))
        return lines

    def _on(self, forecast: Forecast, offset: int) -> Readings:
        """Today is the city's own today, even across the date line; any other day goes by its date."""
        first = self._first_day
        fetched_on = datetime.fromtimestamp(forecast.fetched_at, self._context.now().tzinfo).date()
        if first == self._today == fetched_on:
            first = date.fromisoformat(forecast.today)
        return forecast.days.get((first + timedelta(offset)).isoformat(), {})

    def _readings_to_compare(self, forecast: Forecast) -> Readings:
        return self._on(forecast, 0) | (forecast.now if self._first_day == self._today else {})


def _load(context: Context, city: str) -> Forecast | None:
    with context.database.read() as connection:
        rows = connection.execute("SELECT forecast FROM forecasts WHERE city = ?", [_key(context, city)]).fetchall()
    return Forecast(**json.loads(rows[0][0])) if rows else None


def _save(context: Context, city: str, forecast: Forecast) -> None:
    with context.database.write(durable=False) as connection:
        expired_at = forecast.fetched_at - FORECAST_DAYS * _DAY_SECONDS
        connection.execute("DELETE FROM forecasts WHERE fetched_at < ?", [expired_at])
        row = [_key(context, city), forecast.fetched_at, json.dumps(asdict(forecast))]
        connection.execute("INSERT OR REPLACE INTO forecasts VALUES (?, ?, ?)", row)


def _key(context: Context, city: str) -> str:
    """Place names come back in the language of the question."""
    return f"{context.language} {city.casefold()}"
