"""Stands in for Open-Meteo, after its OpenAPI files. Like the service, it refuses variables that it does not know."""

import json
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from support.loopback import LoopbackServer

# A place's latitude is also its temperature.
# Like the service, it has one name for each, and the likeliest comes first.
PLACES = [
    dict(zip(("name", "admin1", "country", "latitude", "population"), row, strict=True), longitude=1.5)
    for row in [
        ("Paris", "Île-de-France", "France", 12.0, 2_000_000), ("Paris", "Texas", "United States", 25.0, 25_000),
        ("Oslo", "Oslo", "Norway", 3.0, 600_000), ("York", "England", "United Kingdom", 6.0, 150_000),
        ("Albany", "Georgia", "United States", 21.0, 99_000), ("Albany", "New York", "United States", 2.0, 98_000),
        ("北京", "重庆市", "中国", 30.0, 0), ("北京市", "北京市", "中国", 8.0, 18_000_000),
        ("东京", "江苏", "中国", 31.0, 0), ("東京", "東京都", "日本", 9.0, 9_000_000),
        ("深圳", "江西省", "中国", 15.0, 0), ("深圳", "广东省", "中国", 22.0, 17_000_000),
    ]
]  # fmt: skip


def _variables(path, degrees):
    if path == "/v1/air-quality":
        return {"current": {"us_aqi": 42, "pm2_5": 9.1}, "hourly": {"us_aqi": 120, "pm2_5": 44.0}}
    return {
        "current": {"temperature_2m": degrees, "apparent_temperature": degrees - 3, "relative_humidity_2m": 71,
                    "weather_code": 2, "wind_speed_10m": 16.1},
        "hourly": {"relative_humidity_2m": 64},
        "daily": {"weather_code": 61, "temperature_2m_max": degrees + 2, "temperature_2m_min": degrees - 5,
                  "precipitation_probability_max": 80, "precipitation_sum": 2.5, "wind_speed_10m_max": 32.2,
                  "uv_index_max": 3.2},
    }  # fmt: skip


class WeatherServer(LoopbackServer):
    def __init__(self, today=None):
        super().__init__(_Handler)
        self.today = today or date.today()
        # Given the path, the query and the body, returns the status and the body to send.
        self.tamper = lambda path, query, body: (200, body)

    def body(self, path, query):
        if path == "/v1/search":
            name, _, region = query["name"].lower().partition(", ")
            found = [each for each in PLACES if each["name"].lower() == name]
            found = [each for each in found if region in ("", each["admin1"].lower(), each["country"].lower())]
            return {"generationtime_ms": 0.5} | ({"results": found[: int(query["count"])]} if found else {})
        known = _variables(path, float(query["latitude"]))
        day_count = int(query.get("forecast_days", 7 if path == "/v1/forecast" else 5))
        days = [str(self.today + timedelta(offset)) for offset in range(day_count)]
        times = {"daily": days, "hourly": [f"{day}T{hour:02}:00" for day in days for hour in range(24)]}
        body = {"latitude": float(query["latitude"]), "longitude": float(query["longitude"]), "utc_offset_seconds": 0}
        for block in known.keys() & query.keys():
            values = {name: known[block][name] for name in query[block].split(",")}
            if block == "current":
                body[block] = {"time": f"{self.today}T10:00", "interval": 900} | values
            else:
                body[block] = {"time": times[block]} | {
                    name: [each] * len(times[block]) for name, each in values.items()
                }
        return body


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        try:
            status, body = self.server.tamper(address.path, query, self.server.body(address.path, query))
        except KeyError as unknown:
            status, body = 400, {"error": True, "reason": f"Invalid value {unknown}"}
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
