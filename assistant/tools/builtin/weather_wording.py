"""Weather readings as sentences."""

from collections.abc import Iterable
from typing import Literal

from assistant.locales import word_lists
from assistant.tools.builtin.open_meteo import Readings
from assistant.tools.context import Context

Topic = Literal["general", "temperature", "rain", "wind", "humidity", "uv", "air"]

_SHOWN: dict[Topic, tuple[str, ...]] = {
    "general": ("code", "temperature", "feels_like", "high", "rain_chance", "humidity", "wind", "uv", "aqi"),
    "temperature": ("temperature", "feels_like", "high"),
    "rain": ("code", "rain_chance", "rain"),
    "wind": ("wind",),
    "humidity": ("humidity",),
    "uv": ("uv",),
    "air": ("aqi", "pm2_5"),
}
# The readings that a comparison may go by.
_COMPARED: dict[Topic, tuple[str, ...]] = {
    "temperature": ("temperature", "high"),
    "rain": ("rain_chance", "rain"),
    "wind": ("wind",),
    "humidity": ("humidity",),
    "uv": ("uv",),
    "air": ("aqi",),
}


class WeatherWording:
    def __init__(self, context: Context, topic: Topic, *, imperial: bool) -> None:
        self._context = context
        self._topic = topic
        self._imperial = imperial

    def readings(self, values: Readings, *, daily: bool, leave_out: Iterable[str] = ()) -> str:
        """Those that belong to the topic; empty if there are none."""
        names = [name for name in _SHOWN[self._topic] if name in values and name not in leave_out]
        if "feels_like" in names and abs(values["feels_like"] - values.get("temperature", 0)) < 2:
            names.remove("feels_like")
        return self._context.reply("weather.comma").join(self._reading(name, values, daily) for name in names)

    def comparison(self, places: dict[str, Readings]) -> str:
        topic = self._topic if self._topic in _COMPARED else "temperature"
        name = next((name for name in _COMPARED[topic] if all(name in values for values in places.values())), None)
        if len(places) < 2 or name is None:
            return ""
        first, second, *_ = sorted(places, key=lambda place: -places[place][name])
        is_temperature = topic == "temperature"
        top, next_best = (
            self._degrees(places[place][name]) if is_temperature else round(places[place][name])
            for place in (first, second)
        )
        reply = "weather.same" if top == next_best else f"weather.most_{topic}"
        return self._context.reply(reply, first=first, second=second, gap=f"{top - next_best}{self._scale}")

    def _reading(self, name: str, values: Readings, daily: bool) -> str:
        value = values[name]
        variants = {
            "high": "low" in values and "range",
            "rain": self._imperial and "rain_inches",
            "wind": daily and "wind_daily",
        }
        return self._context.reply(
            f"weather.{variants.get(name) or name}",
            value=value,
            degrees=f"{self._degrees(value)}{self._scale}",
            low=self._degrees(values.get("low", 0)),
            inches=value / 25.4,
            speed=f"{value / 1.609344:.0f} mph" if self._imperial else f"{value:.0f} km/h",
            grade=self._graded(name, value),
        )

    @property
    def _scale(self) -> str:
        return "°F" if self._imperial else "°C"

    def _degrees(self, celsius: float) -> int:
        return round(celsius * 1.8 + 32 if self._imperial else celsius)

    def _graded(self, name: str, value: float) -> str:
        """The word for it, if the reading has a scale."""
        scale = word_lists(self._context.language, "weather").get(name, {"0": ""})
        return str(next((word for top, word in scale.items() if round(value) <= int(top)), [*scale.values()][-1]))
