"""Weather readings as sentences."""

from collections.abc import Iterable, Sequence
from typing import Literal

from assistant.tools.builtin.open_meteo import Readings
from assistant.tools.context import Context

Topic = Literal["general", "temperature", "rain", "wind", "humidity", "uv", "air"]
Scale = Sequence[tuple[float, str, str]]

# Each scale gives the highest value that its words cover. Conditions are WMO weather codes.
_CONDITIONS: Scale = (
    (0, "clear", "晴"), (1, "mainly clear", "晴间多云"), (2, "partly cloudy", "多云"), (3, "overcast", "阴"),
    (48, "fog", "雾"), (55, "drizzle", "毛毛雨"), (57, "freezing drizzle", "冻毛毛雨"), (61, "light rain", "小雨"),
    (63, "rain", "中雨"), (65, "heavy rain", "大雨"), (67, "freezing rain", "冻雨"), (71, "light snow", "小雪"),
    (73, "snow", "中雪"), (75, "heavy snow", "大雪"), (77, "snow grains", "米雪"), (81, "rain showers", "阵雨"),
    (82, "violent rain showers", "强阵雨"), (86, "snow showers", "阵雪"), (95, "thunderstorms", "雷雨"),
    # These codes mean hail only in Central Europe; elsewhere the service gives them to any strong storm.
    (99, "severe thunderstorms", "强雷雨"),
)  # fmt: skip
_UV: Scale = (
    (2, "low", "弱"),
    (5, "moderate", "中等"),
    (7, "high", "强"),
    (10, "very high", "很强"),
    (11, "extreme", "极强"),
)
_AIR: Scale = (
    (50, "good", "优"), (100, "moderate", "良"), (150, "unhealthy for sensitive groups", "轻度污染"),
    (200, "unhealthy", "中度污染"), (300, "very unhealthy", "重度污染"), (500, "hazardous", "严重污染"),
)  # fmt: skip
_SHOWN: dict[Topic, tuple[str, ...]] = {
    "general": ("code", "temperature", "feels_like", "high", "rain_chance", "humidity", "wind", "uv", "aqi"),
    "temperature": ("temperature", "feels_like", "high"),
    "rain": ("code", "rain_chance", "rain"),
    "wind": ("wind",),
    "humidity": ("humidity",),
    "uv": ("uv",),
    "air": ("aqi", "pm2_5"),
}
# The readings that a comparison may go by, and its words for the first place.
_COMPARED: dict[Topic, tuple[tuple[str, ...], str, str]] = {
    "temperature": (("temperature", "high"), "is the warmest", "最暖和"),
    "rain": (("rain_chance", "rain"), "is the likeliest to get rain", "最可能下雨"),
    "wind": (("wind",), "is the windiest", "风最大"),
    "humidity": (("humidity",), "is the most humid", "湿度最高"),
    "uv": (("uv",), "has the strongest sun", "紫外线最强"),
    "air": (("aqi",), "has the worst air", "空气最差"),
}


class WeatherWording:
    def __init__(self, context: Context, topic: Topic, *, imperial: bool) -> None:
        self._say = context.say
        self._topic = topic
        self._imperial = imperial

    def readings(self, values: Readings, *, daily: bool, leave_out: Iterable[str] = ()) -> str:
        """Those that belong to the topic; empty if there are none."""
        names = [name for name in _SHOWN[self._topic] if name in values and name not in leave_out]
        if "feels_like" in names and abs(values["feels_like"] - values.get("temperature", 0)) < 2:
            names.remove("feels_like")
        return self._say(", ", "，").join(self._reading(name, values, daily) for name in names)

    def comparison(self, places: dict[str, Readings]) -> str:
        names, english, chinese = _COMPARED.get(self._topic, _COMPARED["temperature"])
        name = next((name for name in names if all(name in values for values in places.values())), None)
        if len(places) < 2 or name is None:
            return ""
        first, second, *_ = sorted(places, key=lambda place: -places[place][name])
        is_temperature = name in _COMPARED["temperature"][0]
        top, next_best = (
            self._degrees(places[place][name]) if is_temperature else round(places[place][name])
            for place in (first, second)
        )
        if top == next_best:
            return self._say(f"{first} and {second} are about the same.", f"{first}和{second}差不多。")
        if is_temperature:
            gap = f"{top - next_best}{self._scale}"
            return self._say(f"{first} is {gap} warmer than {second}.", f"{first}比{second}高{gap}。")
        return self._say(f"{first} {english}.", f"{first}{chinese}。")

    def _reading(self, name: str, values: Readings, daily: bool) -> str:
        say, value = self._say, values[name]
        match name:
            case "code":
                return self._graded(value, _CONDITIONS)
            case "temperature" | "feels_like":
                return (
                    say("feels like ", "体感") if name == "feels_like" else ""
                ) + f"{self._degrees(value)}{self._scale}"
            case "high":
                low = f"{self._degrees(values['low'])}{say(' to ', '到')}" if "low" in values else say("up to ", "最高")
                return f"{low}{self._degrees(value)}{self._scale}"
            case "rain_chance":
                return say(f"{value:.0f}% chance of precipitation", f"降水概率{value:.0f}%")
            case "rain":
                amount = (
                    f"{value / 25.4:.2f}{say(' in', '英寸')}" if self._imperial else f"{value:g}{say(' mm', '毫米')}"
                )
                return say(f"{amount} in all", f"降水量{amount}")
            case "wind":
                speed = f"{value / 1.609344:.0f} mph" if self._imperial else f"{value:.0f} km/h"
                return say(f"wind up to {speed}", f"最大风速{speed}") if daily else say(f"wind {speed}", f"风速{speed}")
            case "humidity":
                return say(f"humidity {value:.0f}%", f"湿度{value:.0f}%")
            case "uv":
                grade = self._graded(value, _UV)
                return say(f"UV index {value:.0f} ({grade})", f"紫外线指数{value:.0f}（{grade}）")
            case "aqi":
                grade = self._graded(value, _AIR)
                return say(f"air quality {grade} (US AQI {value:.0f})", f"空气质量{grade}（美国AQI {value:.0f}）")
        return f"PM2.5 {value:.0f} µg/m³"

    @property
    def _scale(self) -> str:
        return "°F" if self._imperial else "°C"

    def _degrees(self, celsius: float) -> int:
        return round(celsius * 1.8 + 32 if self._imperial else celsius)

    def _graded(self, value: float, scale: Scale) -> str:
        return self._say(*next((step for step in scale if round(value) <= step[0]), scale[-1])[1:])
