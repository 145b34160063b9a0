"""Forecasts from Open-Meteo, always fetched in metric units. Any value may be missing."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

from assistant.errors import AssistantError, TemporaryError
from assistant.locales import DEFAULT, Language, language_of
from assistant.network import is_loopback
from assistant.tools.builtin.geocoding import locate
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound

FORECAST_DAYS = 16
# The licence asks for this link beside the data.
SOURCE = "https://open-meteo.com/"

# The host of each path.
_HOSTS = {"search": "geocoding-api", "forecast": "api", "air-quality": "air-quality-api"}
# Open-Meteo's name of each variable, and ours.
_CURRENT = {
    "weather_code": "code",
    "temperature_2m": "temperature",
    "apparent_temperature": "feels_like",
    "relative_humidity_2m": "humidity",
    "wind_speed_10m": "wind",
}
_DAILY = {
    "weather_code": "code",
    "temperature_2m_min": "low",
    "temperature_2m_max": "high",
    "precipitation_probability_max": "rain_chance",
    "precipitation_sum": "rain",
    "wind_speed_10m_max": "wind",
    "uv_index_max": "uv",
}
_AIR = {"us_aqi": "aqi", "pm2_5": "pm2_5"}
_TIMEOUT_SECONDS = 4
# Air quality that was not asked about does not hold up the answer for long.
_EXTRA_AIR_SECONDS = 1.5

Readings = dict[str, float]


@dataclass
class Forecast:
    place: dict[str, Any]
    fetched_at: float
    # The date at that place when it was fetched.
    today: str
    now: Readings
    days: dict[str, Readings]


class OpenMeteo:
    def __init__(self, context: Context) -> None:
        import httpx2

        self._context = context
        use_proxy = not is_loopback(context.settings.weather_url)
        self._client = httpx2.AsyncClient(follow_redirects=True, timeout=_TIMEOUT_SECONDS, trust_env=use_proxy)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def locate(self, city: str) -> dict[str, Any]:
        # The language decides which names are searched, as well as those that come back.
        language = language_of(city) if language_of(city) != DEFAULT else self._context.language
        if not (place := await locate(city, partial(self._search, language))):
            raise NothingFound(self._context.reply("weather.no_place", city=city))
        return place

    async def forecast(self, place: dict[str, Any], *, needs_air: bool) -> Forecast:
        where = {"latitude": place["latitude"], "longitude": place["longitude"], "timezone": "auto"}
        variables = {"current": ",".join(_CURRENT), "daily": ",".join(_DAILY), "hourly": "relative_humidity_2m"}
        weather, quality = await asyncio.gather(
            self._get("forecast", **where, **variables, forecast_days=FORECAST_DAYS), self._air(where, needs_air)
        )
        try:
            return self._read(place, weather, quality)
        except (AttributeError, TypeError, ValueError):
            raise self._unreadable() from None

    def _read(self, place: dict[str, Any], weather: dict[str, Any], quality: dict[str, Any]) -> Forecast:
        current, fetched = weather.get("current") or {}, self._context.now()
        days: dict[str, Readings] = defaultdict(dict)
        for series, names, summary in (
            (weather.get("daily"), _DAILY, max),
            (weather.get("hourly"), {"relative_humidity_2m": "humidity"}, _mean),
            (quality.get("hourly"), _AIR, max),
        ):
            _add_by_day(days, series or {}, names, summary)
        now = _numbers(current, _CURRENT) | _numbers(quality.get("current") or {}, _AIR)
        if not current and not weather.get("daily"):
            raise self._unreadable()
        today = date.fromisoformat((current.get("time") or min(days, default=str(fetched.date())))[:10]).isoformat()
        return Forecast(place, fetched.timestamp(), today, now, dict(days))

    async def _air(self, where: dict[str, Any], needed: bool) -> dict[str, Any]:
        variables = where | dict.fromkeys(("current", "hourly"), ",".join(_AIR))
        if needed:
            return await self._get("air-quality", **variables)
        with contextlib.suppress(AssistantError, TimeoutError):
            async with asyncio.timeout(_EXTRA_AIR_SECONDS):
                return await self._get("air-quality", **variables)
        return {}

    async def _search(self, language: Language, name: str, count: int) -> list[dict[str, Any]]:
        results = (await self._get("search", name=name, count=count, language=language)).get("results") or []
        if not isinstance(results, list) or not all(isinstance(each, dict) for each in results):
            raise self._unreadable()
        return results

    async def _get(self, path: str, **query: Any) -> dict[str, Any]:
        import httpx2

        base = self._context.settings.weather_url.rstrip("/") or f"https://{_HOSTS[path]}.open-meteo.com"
        try:
            response = await self._client.get(f"{base}/v1/{path}", params=query)
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol):
            raise AssistantError(self._context.reply("weather.bad_url", url=base)) from None
        except httpx2.RequestError:
            raise TemporaryError(self._context.reply("weather.unreachable")) from None
        if not response.is_success:
            status = response.status_code
            kind = TemporaryError if status == 429 or status >= 500 else AssistantError
            raise kind(self._context.reply("weather.refused", status=status))
        with contextlib.suppress(ValueError):
            if isinstance(body := response.json(), dict):
                return body
        raise self._unreadable()

    def _unreadable(self) -> AssistantError:
        return TemporaryError(self._context.reply("weather.unreadable"))


def _numbers(values: dict[str, Any], names: dict[str, str]) -> Readings:
    return {ours: values[theirs] for theirs, ours in names.items() if _is_number(values.get(theirs))}


def _add_by_day(
    days: dict[str, Readings], series: dict[str, Any], names: dict[str, str], summary: Callable[[list[float]], float]
) -> None:
    for theirs, ours in names.items():
        by_day = defaultdict(list)
        for time, value in zip(series.get("time") or [], series.get(theirs) or [], strict=False):
            if _is_number(value):
                by_day[time[:10]].append(value)
        for day, values in by_day.items():
            days[day][ours] = summary(values)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e6


def _mean(values: list[float]) -> float:
    return sum(values) / len(values)
