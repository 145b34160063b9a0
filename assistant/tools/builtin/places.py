"""Time zones by the name of a city, a region or a country, without the network."""

import functools
import tomllib
import unicodedata
from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from zoneinfo import ZoneInfo

from assistant.text import words

_FILLERS = ("the", "city", "time", "zone", "timezone", "standard", "市")


def zones_of(place: str) -> list[ZoneInfo]:
    """Every zone that the place may lie in. "Paris, France" needs both of its parts to agree."""
    if whole := _zones().get(_key(place)):
        return [ZoneInfo(name) for name in whole]
    key = _key(place)
    for cut in range(1, len(key)):
        first, second = _zones().get(key[:cut], []), _zones().get(key[cut:], [])
        if shared := [name for name in first if name in second]:
            return [ZoneInfo(name) for name in shared]
    return []


def _key(name: str) -> str:
    plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    said = ["st" if word == "saint" else word for word in words(plain.replace("_", " ").replace("&", " and "))]
    return "".join(word for word in said if word not in _FILLERS).replace("'", "")


@functools.cache
def _zones() -> dict[str, list[str]]:
    countries = {row[0]: row[1] for row in _rows("iso3166.tab")}
    zones: dict[str, list[str]] = defaultdict(list)
    for code, _, zone, *_ in _rows("zone.tab"):
        for name in (zone, zone.rpartition("/")[2], countries[code].partition(" (")[0]):
            zones[_key(name)].append(zone)
    ours: dict[str, list[str]] = defaultdict(list)
    for zone, names in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items():
        for name in names.split(","):
            ours[_key(name)].append(zone)
    return {**zones, **ours}


def _rows(table: str) -> list[list[str]]:
    lines = (files("tzdata") / "zoneinfo" / table).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]
