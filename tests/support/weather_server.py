"""Stands in for Open-Meteo, after its OpenAPI files. Like the service, it refuses variables that it does not know."""

import json
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from support.loopback import LoopbackServer

# A place's latitude is also its temperature.
PLACES = {
    "paris": {"name": "Paris", "country": "France", "latitude": 12.0, "longitude": 2.3},
    "paris, texas": {
        "name": "Paris",
        "country": "United States",
        "admin1": "Texas",
        "latitude": 25.0,
        "longitude": -95,
    },
    "oslo": {"name": "Oslo", "country": "Norway", "latitude": 3.0, "longitude": 10.7},
    "北京": {"name": "北京", "country": "中国", "latitude": 30.0, "longitude": 108.6},
    "北京市": {"name": "北京市", "country": "中国", "latitude": 8.0, "longitude": 116.4, "population": 18_000_000},
}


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
            place = PLACES.get(query["name"].lower())
            return {"generationtime_ms": 0.5} | ({"results": [place]} if place else {})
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
